import { z } from 'zod';
import { scoreValueSchema } from './score.js';

/** What the queue drew from. Whatever is absent did not narrow the draw. */
export const drawSchema = z.object({
  metric: z.string().optional(),
  flow: z.string().optional(),
  release: z.string().optional(),
  from: z.number().optional(),
  to: z.number().optional(),
});
export type Draw = z.infer<typeof drawSchema>;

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
  /** The key or account that `by` is the name of. Absent if the person gave a name, or version 0.1.0 stored it. */
  byId: z.string().optional(),
  /** Present if the queue drew the case at random. Only such reviews correct a metric's mean. */
  drawn: drawSchema.optional(),
  /** When it was given, in epoch milliseconds. */
  at: z.number(),
});
export type Review = z.infer<typeof reviewSchema>;

/** The reviews of one of a trace's cases, which are listed outermost first. */
export function reviewsOfCase(
  trace: { cases: { spanId: string }[]; reviews?: Review[] },
  spanId: string,
): Review[] {
  return (trace.reviews ?? []).filter((review) => (review.spanId ?? trace.cases[0]?.spanId) === spanId);
}
