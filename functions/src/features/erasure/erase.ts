import { setTimeout as sleep } from 'node:timers/promises';
import pMap from 'p-map';
import { groupBy } from '../../core/support/collections.js';
import type { Services } from '../../platform/services.js';
import { eraseReplies } from '../budget/store/replies.js';
import { mergeChanges } from '../case-index/merge.js';
import { eraseFromSessions } from '../sessions/erase.js';
import { possibleSessions } from '../sessions/membership.js';
import { emptyRecord, type TraceRecord } from '../traces/record.js';
import { removeFromBlock } from '../traces/store/blocks.js';
import { listRecords } from '../traces/store/records.js';
import { updateEachRecord } from '../traces/store/update-records.js';

/** Bounds one request. Whoever erases a user calls again while `more` is true. */
const TRACES_PER_CALL = 500;
/** What is not merged by then is left to the sweep. */
const MERGE_MS = 30_000;

/** Removes the traces from their blocks, the judges' cache, their sessions and the case index. Doing it twice does no harm. */
async function purge({ db }: Services, tombstones: TraceRecord[]): Promise<void> {
  const refs = tombstones.flatMap(({ traceId, blocks }) => blocks.map(([blockId]) => ({ blockId, traceId })));
  await pMap(
    groupBy(refs, ({ blockId }) => blockId),
    ([blockId, within]) => removeFromBlock(db, blockId, new Set(within.map(({ traceId }) => traceId))),
    { concurrency: 16 },
  );
  await eraseReplies(
    db,
    tombstones.map(({ traceId }) => traceId),
  );
  await eraseFromSessions(db, tombstones);
  // The commit of a tombstone outdates the trace's entries, but only a merge deletes them.
  await mergeChanges(db, Date.now() + MERGE_MS);
}

/**
 * The tombstone comes first, so that nothing new is derived. It keeps the list of blocks and a due time, so that
 * the sweep has the purge made again: this call may die, and a judge that is under way may still cache a reply.
 * For the same reason, it need not wait for the purge past `deadline`.
 */
export async function eraseTraces(services: Services, traceIds: string[], deadline: number): Promise<void> {
  const { config, db, pace } = services;
  const now = Date.now();
  const tombstones = await updateEachRecord(db, traceIds, ({ traceId, record }) =>
    // A session is erased through its turns.
    record?.erased || record?.session
      ? undefined
      : {
          ...emptyRecord(traceId, Math.max(record?.expireAt ?? 0, now + config.retention)),
          erased: true,
          blocks: record?.blocks ?? [],
          erasedFrom: possibleSessions(record?.cases ?? []),
          extractAt: Math.max(now, record?.judging?.leaseUntil ?? 0) + pace.overdueMs,
        },
  );
  await Promise.race([
    purge(
      services,
      tombstones.filter(({ erased }) => erased),
    ),
    sleep(Math.max(0, deadline - Date.now()), undefined, { ref: false }),
  ]);
}

/** Makes the second purge for those among `records` that are tombstones and have come due. */
export async function finishErasures(services: Services, records: TraceRecord[]): Promise<void> {
  const due = records.filter(({ erased, extractAt = Infinity }) => erased && extractAt <= Date.now());
  if (due.length === 0) return;
  await purge(services, due);
  await updateEachRecord(
    services.db,
    due.map(({ traceId }) => traceId),
    ({ record }) => record && { ...record, blocks: [], erasedFrom: undefined, extractAt: undefined },
  );
}

export async function findUserTraces(
  { db }: Services,
  userId: string,
): Promise<{ traceIds: string[]; more: boolean }> {
  const { records, nextCursor } = await listRecords(db, { userId }, { limit: TRACES_PER_CALL });
  return { traceIds: records.map(({ traceId }) => traceId), more: nextCursor !== undefined };
}
