// Which sessions the cases of a trace are turns of.
import { capName, type CaseRecord } from '../../core/cases/record.js';
import { idleOf, type Monitor } from '../../core/monitors/monitor.js';
import { isSampled } from '../../core/monitors/select.js';
import { isTurnOf, recordIdOf } from '../../core/sessions/session.js';
import type { TraceRecord } from '../traces/record.js';

/**
 * The sessions that these monitors sample. Their other conditions are left for later: a session is covered if any of its
 * turns meets those, and it is then scored with all of them.
 */
export function monitoredSessions(cases: CaseRecord[], monitors: Monitor[]): TraceRecord['turnOf'] {
  const sessions = new Map<string, NonNullable<TraceRecord['turnOf']>[number]>();
  for (const monitor of monitors) {
    if (monitor.per !== 'session') continue;
    for (const each of cases) {
      const key = { scope: monitor.flow, sessionId: each.sessionId ?? '' };
      if (key.sessionId && isTurnOf(key, each) && isSampled(monitor, '', key.sessionId))
        sessions.set(recordIdOf(key), { ...key, idle: idleOf(monitors, key.scope) });
    }
  }
  return sessions.size > 0 ? [...sessions.values()] : undefined;
}

/** The ids of all records of sessions that could rest on these cases, under whatever config they were made. */
export function possibleSessions(cases: CaseRecord[]): string[] {
  const ids = cases.flatMap(({ flow, sessionId }) =>
    sessionId === undefined
      ? []
      : [flow, '*'].map((scope) => recordIdOf({ scope, sessionId: capName(sessionId) })),
  );
  return [...new Set(ids)];
}
