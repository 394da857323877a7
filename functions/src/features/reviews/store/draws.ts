// The queue notes what it draws, so that a review can later be told from one of a case that somebody picked.
import { randomUUID } from 'node:crypto';
import type { Timestamp } from '@google-cloud/firestore';
import { withoutAlias } from '../../../core/scores/keys.js';
import type { Draw } from '../../../core/scores/review.js';
import { PERIOD_MS } from '../../../core/support/time.js';
import { checkFormat, commit, type Database } from '../../../platform/firestore/database.js';

const FORMAT = 1;
const COLLECTION = 'reviewDraws';
/** After a while, a case that was once drawn is more likely to have been picked. */
const VALID_MS = 3 * PERIOD_MS.day;
const MAX_READ = 50;

/** `keys` name the cases. */
export async function saveDraw(db: Database, keys: string[], draw: Draw): Promise<void> {
  if (keys.length === 0) return;
  const fields = {
    format: FORMAT,
    keys,
    json: JSON.stringify(draw),
    expireAt: new Date(Date.now() + VALID_MS),
  };
  const ref = db.collection(COLLECTION).doc(randomUUID());
  await commit(db, [{ apply: (batch) => batch.set(ref, fields) }]);
}

/** The widest draw that gave this case. One for the metric under review comes before one for another. */
export async function findDraw(db: Database, key: string, metric: string): Promise<Draw | undefined> {
  const { docs } = await db.collection(COLLECTION).where('keys', 'array-contains', key).limit(MAX_READ).get();
  const draws = docs.flatMap((document) => {
    checkFormat(document, FORMAT);
    const { json, expireAt } = document.data() as { json: string; expireAt: Timestamp };
    return expireAt.toMillis() > Date.now() ? (JSON.parse(json) as Draw) : [];
  });
  const narrowness = (draw: Draw): number =>
    Object.keys(draw).length + (withoutAlias(draw.metric ?? metric) === withoutAlias(metric) ? 0 : 10);
  return draws.sort((a, b) => narrowness(a) - narrowness(b))[0];
}
