import { randomInt } from 'node:crypto';
import { FieldValue } from '@google-cloud/firestore';
import type { CaseRecord } from '../monitors/record.js';
import { rollupChanges } from '../monitors/rollup.js';
import { chunk } from '../support/batches.js';
import { digest } from '../support/hash.js';
import { withCappedCategories } from './categories.js';
import type { Database, Write } from './database.js';
import { ROLLUP_FORMAT, rollupCollection } from './rollups.js';

/** Each instance keeps to one of a few documents a key, so that they rarely contend. Readers add up any number. */
const INSTANCE_SHARD = randomInt(8);

/** Firestore's limit for one document in one commit. Further counters go to another document of the key. */
const MAX_TRANSFORMS = 500;

/** The increments that replace the cases `removed` by those `added`. They are safe only beside a precondition. */
export async function rollupWrites(
  db: Database,
  removed: CaseRecord[],
  added: CaseRecord[],
): Promise<Write[]> {
  const changes = rollupChanges(
    await withCappedCategories(db, removed),
    await withCappedCategories(db, added),
  );
  return changes.flatMap(({ key, counts }) =>
    chunk(counts, MAX_TRANSFORMS).map((group, part): Write => {
      const ref = rollupCollection(db).doc(digest(JSON.stringify([key, INSTANCE_SHARD, part])));
      const named = group.map(([counter, amount]) => ({ field: `c${digest(counter, 12)}`, counter, amount }));
      const fields = {
        ...key,
        format: ROLLUP_FORMAT,
        counters: Object.fromEntries(named.map(({ field, counter }) => [field, counter])),
        counts: Object.fromEntries(named.map(({ field, amount }) => [field, FieldValue.increment(amount)])),
      };
      return { apply: (batch) => batch.set(ref, fields, { merge: true }) };
    }),
  );
}
