import { z } from 'zod';
import { datasetSchema } from '../../../core/datasets/dataset.js';
import { datasetParams } from '../../../core/datasets/requests.js';
import { THUMBS } from '../../../core/scores/feedback.js';
import { reviewSchema } from '../../../core/scores/review.js';
import { ANONYMOUS, reviewerOf } from '../../../core/scores/reviewer.js';
import { MAX_COMMENT_LENGTH } from '../../../core/support/field-limits.js';
import { route } from '../../../platform/http/route.js';
import { traceFilterSchema } from '../../traces/filter.js';
import { traceIdSchema, traceParams } from '../../traces/record.js';
import { saveLabelledDataset } from '../labelled-dataset.js';
import { deleteReview, saveFeedback, saveReview } from '../save.js';

const name = z.string().trim().min(1).max(200);
const spanId = z
  .string()
  .regex(/^[0-9a-f]{16}$/i, 'expected 16 hex digits')
  .toLowerCase()
  .optional();
const verdict = {
  value: z.union(
    [z.boolean(), z.number(), name],
    'expected a boolean, a number or a category of up to 200 characters',
  ),
  comment: z.string().max(MAX_COMMENT_LENGTH).optional(),
  spanId,
};
/** `by` is for people who share a key. */
const reviewId = z.strictObject({ metric: name, spanId, by: name.optional() });
const traceReviews = z.object({ reviews: z.array(reviewSchema) });

export const reviewBodySchema = reviewId.extend({
  ...verdict,
  comment: verdict.comment.describe('Without it, the earlier comment stays. An empty one removes that.'),
});
export const savedReviewSchema = traceReviews.extend({
  earlier: reviewSchema.optional().describe("The same person's review as it was before, if there was one."),
});

/** How people give their scores. */
export const reviewWriteRoutes = [
  route({
    endpoint: 'POST /api/v1/traces/:traceId/reviews',
    summary: "Saves a person's score on a case, in place of their earlier one",
    role: 'write',
    params: traceParams,
    body: reviewBodySchema,
    response: savedReviewSchema,
    handle({ params, body, caller }, services) {
      const review = { ...body, source: 'review', ...reviewerOf(body.by, caller), at: Date.now() } as const;
      return saveReview(services, params.traceId, review);
    },
  }),
  route({
    endpoint: 'DELETE /api/v1/traces/:traceId/reviews',
    summary: 'Takes a review back',
    role: 'write',
    params: traceParams,
    query: reviewId,
    response: traceReviews,
    async handle({ params, query, caller }, services) {
      const id = { ...query, source: 'review', ...reviewerOf(query.by, caller) } as const;
      return { reviews: await deleteReview(services, params.traceId, id) };
    },
  }),
  route({
    endpoint: 'POST /api/v1/datasets/:datasetId/reviews',
    summary: 'Saves the reviewed cases as rows with their labels, and creates the dataset if need be',
    role: 'write',
    params: datasetParams,
    body: traceFilterSchema
      .pick({ flow: true, release: true, from: true, to: true })
      .extend({ metric: name.optional() }),
    response: z.object({
      dataset: datasetSchema,
      cases: z.number(),
      leftOut: z.number().describe('Reviews of whole sessions, and of cases whose spans have expired.'),
    }),
    handle: ({ params, body, caller }, services) =>
      saveLabelledDataset(services, params.datasetId, body, caller?.name),
  }),
  route({
    endpoint: 'POST /api/v1/feedback',
    summary: "Saves a user's thumbs up or down, even before the trace arrives",
    role: 'ingest',
    body: z.strictObject({
      traceId: traceIdSchema,
      metric: name.default(THUMBS),
      ...verdict,
      userId: name.optional(),
    }),
    response: z.object({ traceId: z.string() }),
    async handle({ body: { traceId, userId = ANONYMOUS, ...given } }, services) {
      await saveFeedback(services, traceId, { ...given, source: 'feedback', by: userId, at: Date.now() });
      return { traceId };
    },
  }),
] as const;
