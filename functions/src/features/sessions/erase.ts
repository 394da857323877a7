// A session's scores and their reasons may quote any of its turns, so they go when one turn is erased.
import pMap from 'p-map';
import type { Database } from '../../platform/firestore/database.js';
import { eraseReplies } from '../budget/store/replies.js';
import type { TraceRecord } from '../traces/record.js';
import { updateRecords } from '../traces/store/update-records.js';
import { readSessionRecords, turnRecords } from './load.js';
import { isSessionRecord, type SessionRecord, withoutTurns } from './score.js';

/** No function runs for longer, so by then no judge that was shown the erased turn can still store its reply. */
const JUDGING_MS = 600_000;

export function wasJustErasedFrom({ session }: TraceRecord): boolean {
  return (session?.erasedAt ?? 0) > Date.now() - JUDGING_MS;
}

async function withoutErased(
  db: Database,
  record: SessionRecord,
  erased: Set<string>,
): Promise<TraceRecord | undefined> {
  const { scope, sessionId, traceIds } = record.session;
  // One that has been scored without them is left alone. One that has no scores yet may be getting them just now.
  if (!sessionId || (traceIds && record.extractAt === undefined && !traceIds.some((id) => erased.has(id))))
    return undefined;
  const now = Date.now();
  const emptied = withoutTurns({ ...record, session: { scope, sessionId, erasedAt: now } });
  const hasTurns = turnRecords(await readSessionRecords(db, sessionId), record.session).length > 0;
  return hasTurns ? { ...emptied, session: { scope, sessionId, erasedAt: now }, extractAt: now } : emptied;
}

/** Takes the scores and reviews off the sessions of these tombstones. What is left of each is then scored anew. */
export async function eraseFromSessions(db: Database, tombstones: TraceRecord[]): Promise<void> {
  const erased = new Set(tombstones.map(({ traceId }) => traceId));
  const records = await updateRecords(
    db,
    tombstones.flatMap(({ erasedFrom = [] }) => erasedFrom),
    (found) =>
      pMap(found, ({ record }) => (isSessionRecord(record) ? withoutErased(db, record, erased) : undefined), {
        concurrency: 8,
      }),
  );
  await eraseReplies(
    db,
    records.filter(wasJustErasedFrom).map(({ traceId }) => traceId),
  );
}
