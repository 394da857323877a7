import { groupBy } from '../support/batches.js';
import { aggregateRows, type Aggregate } from './aggregate.js';
import type { Review } from './review.js';

/** One aggregate for each name that people scored under. Several people on one case are one observation. */
export function aggregateReviews(cases: { reviews: Review[] }[]): Aggregate[] {
  const rows = cases.flatMap(({ reviews }, index) =>
    reviews.map(({ metric, value, source }) => ({
      id: String(index),
      scores: [{ metric, state: 'scored' as const, value, version: source }],
    })),
  );
  return [...groupBy(rows, ({ scores }) => scores[0]?.metric).values()].flatMap(aggregateRows);
}
