import { z } from 'zod';
import { caseRecordSchema, type TraceRecord } from '../../monitors/record.js';
import { matchingCases, type TraceFilter } from '../../monitors/trace-filter.js';
import { reviewSchema, reviewsOfCase, type Review } from '../../stats/review.js';
import type { Database } from '../../store/database.js';
import { listRecords } from '../../store/records.js';

const MAX_TRACES = 5000;
const TRACES_PER_PAGE = 500;

export const reviewedCaseSchema = caseRecordSchema.extend({
  traceId: z.string(),
  reviews: z.array(reviewSchema),
});
type ReviewedCase = z.infer<typeof reviewedCaseSchema>;

export type ReviewFilter = Pick<TraceFilter, 'flow' | 'release' | 'from' | 'to'> & Pick<Review, 'source'>;

/** One page of the cases that people have scored, newest first. */
export async function listReviewedCases(
  db: Database,
  { source, flow, release, from, to }: ReviewFilter,
  page: { limit: number; cursor?: string },
): Promise<{ cases: ReviewedCase[]; nextCursor?: string }> {
  const filter: TraceFilter = { flow, release, from, to, has: source === 'review' ? 'reviewed' : 'feedback' };
  const { records, nextCursor } = await listRecords(db, filter, page);
  const casesOf = (record: TraceRecord): ReviewedCase[] =>
    matchingCases(record, filter).map((found) => ({
      traceId: record.traceId,
      ...found,
      reviews: reviewsOfCase(record, found.spanId).filter((review) => review.source === source),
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
