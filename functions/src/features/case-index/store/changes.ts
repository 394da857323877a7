// Each commit that changes records also stores their entries, in a document of its own. The sweep merges those into pages.
import { sum } from '../../../core/stats/intervals.js';
import {
  checkFormat,
  type Database,
  deleteWrite,
  microsOf,
  type Write,
} from '../../../platform/firestore/database.js';
import type { IndexEntry } from '../entry.js';
import { decodeEntries, encodeToFit, FORMAT, lastExpiry, weightOf } from './codec.js';

const COLLECTION = 'indexChanges';

export function changeWrites(db: Database, changed: IndexEntry[]): Write[] {
  if (changed.length === 0) return [];
  return encodeToFit(changed).map(({ entries, data }) => {
    const ref = db.collection(COLLECTION).doc();
    const weight = sum(entries.map(weightOf));
    const fields = { format: FORMAT, weight, expireAt: new Date(lastExpiry(entries)), data };
    return { bytes: data.length, apply: (batch) => batch.create(ref, fields) };
  });
}

export interface StoredChange {
  weight: number;
  entries: () => IndexEntry[];
  remove: Write;
}

/** Up to `limit` changes, in no order. If there are fewer, none that was committed by `readAt` is left unmerged beside them. */
export async function readChanges(
  db: Database,
  limit: number,
): Promise<{ changes: StoredChange[]; readAt: number }> {
  const { docs, readTime } = await db.collection(COLLECTION).limit(limit).get();
  const changes = docs.map((document) => {
    checkFormat(document, FORMAT);
    const { weight, data } = document.data() as { weight: number; data: Buffer };
    return {
      weight,
      entries: () => decodeEntries(data, microsOf(document.createTime)),
      remove: deleteWrite(document.ref, data.length + 1000),
    };
  });
  return { changes, readAt: microsOf(readTime) };
}
