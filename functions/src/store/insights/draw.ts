import type { TraceRecord } from '../../monitors/record.js';
import { lookupTag, type TraceFilter } from '../../monitors/trace-filter.js';
import type { Database } from '../database.js';
import { decodeRecord } from '../record-codec.js';

const RECORDS_PER_READ = 100;

/**
 * Records in the order of their `draw`, a hash of the trace id, from a random point and round to it again. That
 * order has nothing to do with time or content, so any stretch of it is a random sample.
 * The filter only narrows the lookup: the caller still has to apply it.
 */
export async function* drawRecords(db: Database, filter: TraceFilter): AsyncGenerator<TraceRecord[]> {
  const point = Math.random();
  const tagged = db.collection('traces').where('tags', 'array-contains', lookupTag(filter));
  for (const side of ['>=', '<'] as const) {
    const first = tagged.where('draw', side, point).orderBy('draw').limit(RECORDS_PER_READ);
    for (let query = first; ;) {
      const { docs } = await query.get();
      yield docs.flatMap((document) => decodeRecord(document) ?? []);
      if (docs.length < RECORDS_PER_READ) break;
      query = first.startAfter(docs.at(-1));
    }
  }
}
