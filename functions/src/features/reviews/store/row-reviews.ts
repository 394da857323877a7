// The reviews of a run's rows lie under the run, in one document a row, and are deleted with it.
import { z } from 'zod';
import { type Review, reviewSchema } from '../../../core/scores/review.js';
import { digest } from '../../../core/support/hash.js';
import {
  checkFormat,
  type Database,
  readJsonDocument,
  retryOnConflict,
} from '../../../platform/firestore/database.js';
import { runRef } from '../../runs/store/runs.js';

const FORMAT = 1;
export const MAX_REVIEWED_ROWS = 5000;

export const reviewedRowSchema = z.object({
  id: z.string(),
  repetition: z.number().optional(),
  reviews: z.array(reviewSchema),
});
export type ReviewedRow = z.infer<typeof reviewedRowSchema>;
export type RowId = Pick<ReviewedRow, 'id' | 'repetition'>;

/** Short, and safe as a document's id whatever the row's is. */
export function keyOfRow({ id, repetition = 1 }: RowId): string {
  return digest(JSON.stringify([id, repetition]));
}

export function changeRowReviews(
  db: Database,
  runId: string,
  row: RowId,
  change: (reviews: Review[]) => Review[],
): Promise<Review[]> {
  return retryOnConflict(async () => {
    const ref = runRef(db, runId).collection('reviews').doc(keyOfRow(row));
    const { value, save } = await readJsonDocument<ReviewedRow>(ref, FORMAT, { ...row, reviews: [] });
    const reviews = change(value.reviews);
    if (reviews !== value.reviews) await save({ ...value, reviews });
    return reviews;
  });
}

export async function readRowReviews(db: Database, runId: string): Promise<ReviewedRow[]> {
  const { docs } = await runRef(db, runId).collection('reviews').limit(MAX_REVIEWED_ROWS).get();
  return docs
    .map((document) => {
      checkFormat(document, FORMAT);
      return JSON.parse(document.get('json') as string) as ReviewedRow;
    })
    .filter(({ reviews }) => reviews.length > 0);
}
