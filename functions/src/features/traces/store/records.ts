import { FieldPath } from '@google-cloud/firestore';
import { InputError } from '../../../core/support/errors.js';
import { plural } from '../../../core/support/text.js';
import { checkRange } from '../../../core/support/time.js';
import { acrossPartitions, type Database, microsOf } from '../../../platform/firestore/database.js';
import { findJobs, PARKED } from '../../../platform/jobs/store.js';
import { PARKED_ADVICE } from '../../../platform/jobs/sweep.js';
import { formatCursor, parseCursor } from '../cursor.js';
import { createMatcher, lookupTag, matchRecord, type TraceFilter } from '../filter.js';
import { bytesOfSpans, type TraceRecord } from '../record.js';
import { decodeRecord, recordRef } from './record-codec.js';

/** Bounds what one page costs when its filters are rarely met together. */
const MAX_SCANNED = 2000;
/** Half of the 32 MB that a function may answer with. */
export const MAX_SPAN_BYTES = 16_000_000;
const MAX_PARKED = 10_000;

export interface RecordPage {
  records: TraceRecord[];
  /** When each was last committed, in microseconds. */
  changedAt: number[];
  /** Absent on the last page. A page may be short, or even empty, and still have one. */
  nextCursor?: string;
}

/** The records that exist and have not expired, in the order asked for. */
export async function readRecords(db: Database, traceIds: string[]): Promise<TraceRecord[]> {
  if (traceIds.length === 0) return [];
  const documents = await db.getAll(...traceIds.map((traceId) => recordRef(db, traceId)));
  return documents.flatMap((document) => decodeRecord(document) ?? []).filter(isLive);
}

function isLive(record: TraceRecord): boolean {
  return record.expireAt > Date.now();
}

/** Newest first, as Firestore finds them by one tag. With `withSpans`, a page also ends before its traces' spans would overfill a response. */
export async function listRecords(
  db: Database,
  filter: TraceFilter,
  { limit, cursor, withSpans }: { limit: number; cursor?: string; withSpans?: boolean },
): Promise<RecordPage> {
  checkRange(filter);
  let query = acrossPartitions(db.collection('traces')).where('tags', 'array-contains', lookupTag(filter));
  if (filter.from !== undefined) query = query.where('start', '>=', filter.from);
  if (filter.to !== undefined) query = query.where('start', '<', filter.to);
  query = query.orderBy('start', 'desc').orderBy(FieldPath.documentId(), 'desc');

  const records: TraceRecord[] = [];
  const changedAt: number[] = [];
  const match = createMatcher(filter);
  let position = cursor;
  let spanBytes = 0;
  for (let scanned = 0; scanned < MAX_SCANNED;) {
    const last = parseCursor(position);
    // One more than is wanted shows whether another page follows.
    const size = Math.max(limit + 1, scanned);
    const { docs } = await (last ? query.startAfter(last.time, last.traceId) : query).limit(size).get();
    for (const document of docs) {
      const record = decodeRecord(document);
      if (record && isLive(record) && matchRecord(record, match)) {
        if (withSpans) spanBytes += bytesOfSpans(record);
        if (records.length === limit || (records.length > 0 && spanBytes > MAX_SPAN_BYTES))
          return { records, changedAt, nextCursor: position };
        records.push(record);
        changedAt.push(microsOf(document.updateTime));
      }
      position = formatCursor({ time: document.get('start') as number, traceId: document.id });
    }
    if (docs.length < size) return { records, changedAt };
    scanned += size;
  }
  return { records, changedAt, nextCursor: position };
}

/** How many records have the filter's tag, up to `limit`. Firestore bills one read for each thousand. */
export async function countRecords(db: Database, filter: TraceFilter, limit: number): Promise<number> {
  const tagged = acrossPartitions(db.collection('traces')).where('tags', 'array-contains', lookupTag(filter));
  return (await tagged.orderBy('start', 'desc').limit(limit).count().get()).data().count;
}

/** One read each. Parking is for the few traces that keep failing. */
export async function listParkedIds(db: Database): Promise<string[]> {
  const jobs = await findJobs(
    db,
    { collection: 'traces', partitioned: true },
    [PARKED, PARKED],
    MAX_PARKED + 1,
  );
  if (jobs.length <= MAX_PARKED) return jobs.map(({ id }) => id);
  throw new InputError(
    `Over ${plural(MAX_PARKED, 'trace')} are parked, too many to filter by. ${PARKED_ADVICE}`,
    413,
  );
}
