import { z } from 'zod';
import { scoreValueSchema } from '../metrics/score.js';
import { InputError } from '../support/errors.js';

/** A person's score on a case: a `review` by the team, or `feedback` from a user of the app. */
export const reviewSchema = z.object({
  source: z.enum(['review', 'feedback']),
  /** What was scored. Under a metric's name, a review is compared with that metric's score. */
  metric: z.string(),
  value: scoreValueSchema,
  comment: z.string().optional(),
  /** The case's flow span. Without it, the trace's outermost case is meant. */
  spanId: z.string().optional(),
  by: z.string(),
  /** When it was given, in epoch milliseconds. */
  at: z.number(),
});
export type Review = z.infer<typeof reviewSchema>;

/** For each source, so that an app's users cannot use up the team's room on a trace's record. */
const MAX_PER_TRACE = 100;
const MAX_BYTES_PER_TRACE = 50_000;

export type ReviewId = Pick<Review, 'source' | 'metric' | 'spanId' | 'by'>;

export function withoutReview(reviews: Review[], id: ReviewId): Review[] {
  const fields = ['source', 'metric', 'spanId', 'by'] as const;
  return reviews.filter((review) => fields.some((field) => review[field] !== id[field]));
}

/** Replaces what the same person said before of the same thing. */
export function withReview(reviews: Review[], review: Review): Review[] {
  const all = [...withoutReview(reviews, review), review];
  const alike = all.filter(({ source }) => source === review.source);
  if (alike.length <= MAX_PER_TRACE && Buffer.byteLength(JSON.stringify(alike)) <= MAX_BYTES_PER_TRACE)
    return all;
  throw new InputError(
    `This trace has no room for more of this kind: it keeps ${MAX_PER_TRACE} scores from people, or ${MAX_BYTES_PER_TRACE / 1000} kB of them.`,
    413,
  );
}

/** The reviews of one of a trace's cases, which are listed outermost first. */
export function reviewsOfCase(
  trace: { cases: { spanId: string }[]; reviews?: Review[] },
  spanId: string,
): Review[] {
  return (trace.reviews ?? []).filter((review) => (review.spanId ?? trace.cases[0]?.spanId) === spanId);
}
