// What becomes of a session's record when its job is due, or when a backfill reaches it.
import { toCaseRecord } from '../../core/cases/record.js';
import { idleOf, type Monitor } from '../../core/monitors/monitor.js';
import type { RunJobs } from '../../core/monitors/score-traces.js';
import type { ScoreState } from '../../core/scores/score.js';
import { scoreSession } from '../../core/sessions/session.js';
import { MAX_SESSION_TURNS } from '../../core/support/field-limits.js';
import type { Services } from '../../platform/services.js';
import type { RecordedSession, TraceRecord } from '../traces/record.js';
import { lastArrival, loadSession, readSessionRecords, type SessionRecords, turnRecords } from './load.js';

export type SessionRecord = TraceRecord & { session: RecordedSession };

export function isSessionRecord(record: TraceRecord | undefined): record is SessionRecord {
  return record?.session !== undefined;
}

/** Without turns a session has no scores, and keeps nothing of its id. */
export function withoutTurns({ session: { erasedAt }, ...record }: SessionRecord): SessionRecord {
  const empty = {
    cases: [],
    summary: undefined,
    reviews: undefined,
    judging: undefined,
    extractAt: undefined,
  };
  return { ...record, ...empty, session: { scope: '', sessionId: '', erasedAt }, attempts: 0 };
}

interface SessionScoring {
  monitors: Monitor[];
  run: RunJobs;
  redo?: ScoreState;
  /** Its turns' records, if they have just been read. */
  found?: SessionRecords;
}

/** The record with its one case cut and scored afresh. One that is not idle yet only gets the time at which it will be. */
export async function rescoreSession(
  services: Services,
  record: SessionRecord,
  { monitors, run, redo, ...given }: SessionScoring,
): Promise<TraceRecord> {
  const found = given.found ?? (await readSessionRecords(services.db, record.session.sessionId));
  const turns = turnRecords(found, record.session);
  const idleAt = lastArrival(turns) + idleOf(monitors, record.session.scope);
  if (idleAt > Date.now() && !found.isOverfull) return { ...record, extractAt: idleAt, attempts: 0 };

  const { extractors } = services.config;
  const session = await loadSession(services, record.session, found, { extractors, monitors });
  const known = new Set(record.session.traceIds);
  const unchanged = { ...record, extractAt: undefined, attempts: 0 };
  // Scores that were made while all its turns were there stay true when some expire.
  if (session.fault?.code === 'turns-missing' && turns.every(({ traceId }) => known.has(traceId)))
    return unchanged;
  const scored = await scoreSession(session, run, { earlier: record.cases[0]?.scores, redo });
  if (!scored) return record.cases.length > 0 ? unchanged : withoutTurns(record);

  const { traceCase, selections, scores } = scored;
  const monitored = selections.some(({ outcome }) => outcome !== 'ignored');
  const traceIds = session.turns.map(({ traceId }) => traceId);
  return {
    ...unchanged,
    expireAt: turns.reduce((last, { expireAt }) => Math.max(last, expireAt), 0),
    summary: { name: traceCase.flow, start: traceCase.start, spanCount: 0, status: 'complete', llm: true },
    cases: [{ ...toCaseRecord(traceCase, monitored, scores), turns: session.turns.length }],
    session: {
      ...record.session,
      // An expired turn stays on the list, so that no later score forgets it.
      traceIds:
        session.fault?.code === 'turns-missing'
          ? [...new Set([...known, ...traceIds])].slice(0, 2 * MAX_SESSION_TURNS)
          : traceIds,
    },
  };
}
