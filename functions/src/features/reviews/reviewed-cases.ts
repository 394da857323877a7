import { z } from 'zod';
import { caseRecordSchema, withoutSteps } from '../../core/cases/record.js';
import { type Aggregate, aggregateRows } from '../../core/scores/aggregate.js';
import { type Review, reviewSchema, reviewsOfCase } from '../../core/scores/review.js';
import { groupBy } from '../../core/support/collections.js';
import type { Database } from '../../platform/firestore/database.js';
import { createMatcher, matchRecord, type TraceFilter } from '../traces/filter.js';
import type { TraceRecord } from '../traces/record.js';
import { listRecords } from '../traces/store/records.js';

const MAX_TRACES = 5000;
const TRACES_PER_PAGE = 500;

export const reviewedCaseSchema = caseRecordSchema.extend({
  traceId: z.string(),
  reviews: z.array(reviewSchema),
});
export type ReviewedCase = z.infer<typeof reviewedCaseSchema>;

export type ReviewFilter = Pick<TraceFilter, 'flow' | 'release' | 'from' | 'to'> & Pick<Review, 'source'>;

/** One page of the cases that people have scored, newest first. */
export async function listReviewedCases(
  db: Database,
  { source, flow, release, from, to }: ReviewFilter,
  page: { limit: number; cursor?: string },
): Promise<{ cases: ReviewedCase[]; nextCursor?: string }> {
  const filter: TraceFilter = {
    flow,
    release,
    from,
    to,
    has: source === 'review' ? 'reviewed' : 'feedback',
    withSessions: true,
  };
  const { records, nextCursor } = await listRecords(db, filter, page);
  const match = createMatcher(filter);
  const casesOf = (record: TraceRecord): ReviewedCase[] =>
    (matchRecord(record, match) ?? []).map((caseRecord) => ({
      traceId: record.traceId,
      ...withoutSteps(caseRecord),
      reviews: reviewsOfCase(record, caseRecord.spanId).filter((review) => review.source === source),
    }));
  return { cases: records.flatMap(casesOf).filter(({ reviews }) => reviews.length > 0), nextCursor };
}

/** As many as one request may read. `truncated` says that older ones were left out. */
export async function readReviewedCases(
  db: Database,
  filter: ReviewFilter,
): Promise<{ cases: ReviewedCase[]; truncated: boolean }> {
  const pages: ReviewedCase[][] = [];
  let cursor: string | undefined;
  do {
    const page = await listReviewedCases(db, filter, { limit: TRACES_PER_PAGE, cursor });
    pages.push(page.cases);
    cursor = page.nextCursor;
  } while (cursor && pages.length < MAX_TRACES / TRACES_PER_PAGE);
  return { cases: pages.flat(), truncated: cursor !== undefined };
}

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
