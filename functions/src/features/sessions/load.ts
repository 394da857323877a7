import type { MonitorSettings } from '../../core/monitors/score-traces.js';
import {
  cutSession,
  isTurnOf,
  type Session,
  type SessionKey,
  TOO_MANY_TURNS,
} from '../../core/sessions/session.js';
import { chunk } from '../../core/support/collections.js';
import { plural } from '../../core/support/text.js';
import type { Database } from '../../platform/firestore/database.js';
import type { Services } from '../../platform/services.js';
import { loadTraces, type RecordedTrace } from '../traces/load.js';
import { bytesOfSpans, type RecordedSession, type TraceRecord } from '../traces/record.js';
import { MAX_SESSION_TRACES } from '../traces/store/due-sessions.js';
import { listRecords, MAX_SPAN_BYTES } from '../traces/store/records.js';

/** The records of the traces that carry a session's id, newest first. */
export interface SessionRecords {
  records: TraceRecord[];
  /** There are more of them than a session may have. */
  isOverfull: boolean;
}

export async function readSessionRecords(db: Database, sessionId: string): Promise<SessionRecords> {
  const { records, nextCursor } = await listRecords(db, { sessionId }, { limit: MAX_SESSION_TRACES });
  return { records, isOverfull: nextCursor !== undefined };
}

export function turnRecords({ records }: SessionRecords, key: SessionKey): TraceRecord[] {
  return records.filter(({ cases }) => cases.some((each) => isTurnOf(key, each)));
}

export function lastArrival(records: TraceRecord[]): number {
  return records.reduce((last, { blocks }) => Math.max(last, blocks.at(-1)?.[1] ?? 0), 0);
}

/** Cuts a session's turns from their spans. If a turn that it had has expired since, the session is faulty. */
export async function loadSession(
  services: Services,
  { scope, sessionId, traceIds = [] }: RecordedSession,
  found: SessionRecords,
  settings: MonitorSettings = services.config,
): Promise<Session> {
  const key = { scope, sessionId };
  const records = turnRecords(found, key);
  const unread = new Set([...traceIds, ...records.map(({ traceId }) => traceId)]);
  async function* pages(): AsyncGenerator<RecordedTrace[]> {
    for (const some of chunk(records, MAX_SPAN_BYTES, bytesOfSpans)) {
      const traces = await loadTraces(services, some);
      for (const { record } of traces) unread.delete(record.traceId);
      yield traces;
    }
  }
  const session = await cutSession(key, pages(), settings);
  if (found.isOverfull) return { ...session, fault: TOO_MANY_TURNS };
  // A trace that is still there, and is no turn any longer, is not missing.
  const turns = new Set(records);
  for (const record of found.records) if (!turns.has(record)) unread.delete(record.traceId);
  if (session.fault || unread.size === 0) return session;
  const reason = `${plural(unread.size, 'turn')} of the session expired before its last came.`;
  return { ...session, fault: { code: 'turns-missing', reason } };
}
