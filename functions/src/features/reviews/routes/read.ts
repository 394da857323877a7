import { z } from 'zod';
import { correctionSchema } from '../../../core/reviews/corrected.js';
import { isExampleCase } from '../../../core/reviews/examples.js';
import { aggregateSchema } from '../../../core/scores/aggregate.js';
import { scoreKey, withoutAlias } from '../../../core/scores/keys.js';
import { reviewSchema } from '../../../core/scores/review.js';
import { reviewerOf } from '../../../core/scores/reviewer.js';
import { scoreSchema, scoreValueSchema } from '../../../core/scores/score.js';
import { InputError } from '../../../core/support/errors.js';
import { plural, suggest } from '../../../core/support/text.js';
import { route } from '../../../platform/http/route.js';
import { checkFilter, lookUpNames } from '../../traces/check-filter.js';
import { cursorSchema } from '../../traces/cursor.js';
import { traceFilterSchema } from '../../traces/filter.js';
import { agreementSchema, describeOutdated, measureAgreement } from '../../../core/reviews/agreement.js';
import { correctProduction } from '../corrections.js';
import { saveDraw } from '../store/draws.js';
import { drawOf, drawReviewQueue, mayReview, reviewQueueSchema } from '../queue.js';
import {
  aggregateReviews,
  listReviewedCases,
  readReviewedCases,
  reviewedCaseSchema,
} from '../reviewed-cases.js';

const MAX_LISTED = 200;

const range = traceFilterSchema.pick({ flow: true, release: true, from: true, to: true });
const filter = range.extend({ source: reviewSchema.shape.source.default('review') });
/** The name that people score under, if it is not the metric's. */
const reviewMetric = z.string().min(1).optional();
const scoredCase = reviewedCaseSchema.extend({ score: scoreSchema });
const threshold = z.coerce.number().optional();
/** Only the newest 5,000 traces with such scores were read. */
const truncated = z.boolean();

/** How people's scores are read. */
export const reviewReadRoutes = [
  route({
    endpoint: 'GET /api/v1/reviews',
    summary: 'Lists the cases that have reviews, or feedback, newest first',
    role: 'read',
    query: filter.extend({
      limit: z.coerce.number().int().min(1).max(200).default(50),
      cursor: cursorSchema.optional(),
    }),
    response: z.object({ cases: z.array(reviewedCaseSchema), nextCursor: z.string().optional() }),
    handle: ({ query }, { db }) => listReviewedCases(db, query, query),
  }),
  route({
    endpoint: 'GET /api/v1/reviews/summary',
    summary: 'Aggregates of reviews, or of feedback',
    role: 'read',
    query: filter,
    response: z.object({ metrics: z.array(aggregateSchema), truncated }),
    async handle({ query }, { db }) {
      const { cases, truncated } = await readReviewedCases(db, query);
      return { metrics: aggregateReviews(cases), truncated };
    },
  }),
  route({
    endpoint: 'GET /api/v1/reviews/queue',
    summary: 'Draws a random sample of production cases that await a review',
    role: 'read',
    query: traceFilterSchema.omit({ q: true, origin: true }).extend({
      metric: z.string().optional(),
      reviewMetric,
      /** `second`: cases that one other person has reviewed, or on which the others are tied. */
      opinion: z.enum(['first', 'second']).default('first'),
      /** Whose second opinion it would be, if not the caller's. */
      by: z.string().trim().min(1).optional(),
      limit: z.coerce.number().int().min(1).max(100).default(20),
    }),
    response: reviewQueueSchema,
    async handle({ query: { opinion, by, metric, reviewMetric, limit, ...given }, caller }, services) {
      const second = opinion === 'second' ? reviewerOf(by, caller) : undefined;
      const wanted = { metric, reviewMetric, second, limit };
      const filter = await checkFilter(services, given, lookUpNames(services, { withSessions: true }));
      const queue = await drawReviewQueue(services.db, filter, wanted);
      const draw = !second && mayReview(caller) && drawOf(given, metric);
      if (draw)
        await saveDraw(
          services.db,
          queue.cases.map(({ traceId, spanId }) => `${traceId}/${spanId}`),
          draw,
        );
      return queue;
    },
  }),
  route({
    endpoint: 'GET /api/v1/reviews/corrected',
    summary:
      "What people would have said of all of production's cases, from a metric's scores and the random reviews",
    role: 'read',
    query: range.extend({
      metric: z.string().min(1).optional().describe('Without it, each metric that has random reviews.'),
      reviewMetric,
      reviewThreshold: threshold,
    }),
    response: z.object({ metrics: z.array(correctionSchema) }),
    async handle({ query }, services) {
      if (query.metric !== undefined)
        await lookUpNames(services, { withSessions: true }).find(query.metric, 'metric');
      else if (query.reviewMetric !== undefined) throw new InputError('`reviewMetric` needs a `metric`.');
      return { metrics: await correctProduction(services, query) };
    },
  }),
  route({
    endpoint: 'GET /api/v1/reviews/agreement',
    summary: "How well a metric's scores agree with people's",
    role: 'read',
    query: filter.extend({
      metric: z.string().min(1),
      reviewMetric,
      threshold,
      reviewThreshold: threshold,
    }),
    response: agreementSchema.extend({
      /** The newest 200. `review` is the median or the majority of `reviews`. */
      disagreements: z.array(scoredCase.extend({ review: scoreValueSchema })),
      /** The newest 200 of those that `tied` counts. */
      ties: z.array(scoredCase),
      truncated,
    }),
    async handle({ query }, { config, db }) {
      const { metric, reviewMetric = metric } = query;
      const { cases, truncated } = await readReviewedCases(db, query);
      const rated = cases.flatMap((caseRecord) => {
        const reviews = caseRecord.reviews.filter(
          (review) => withoutAlias(review.metric) === withoutAlias(reviewMetric),
        );
        const score = caseRecord.scores.find((each) => withoutAlias(scoreKey(each)) === withoutAlias(metric));
        const values = reviews.map(({ value }) => value);
        return values.length > 0 ? { caseRecord: { ...caseRecord, reviews }, score, values } : [];
      });
      const known = config.catalogue.findByKey(metric);
      const names = [...new Set(cases.flatMap(({ reviews }) => reviews.map((review) => review.metric)))];
      if (rated.length === 0 && names.length > 0 && (query.reviewMetric !== undefined || !known)) {
        throw new InputError(
          `Nobody has scored a case under the name "${reviewMetric}". ${suggest(reviewMetric, names)}`,
          404,
        );
      }
      const direction = known?.direction ?? 'higher';
      const counted = rated.filter(({ caseRecord }) => !isExampleCase(known?.rated?.examples, caseRecord));
      const { disagreements, ties, ...agreement } = measureAgreement(counted, { ...query, direction });
      if (counted.length < rated.length)
        agreement.warnings.push(
          `Left out: ${plural(rated.length - counted.length, 'case')} that the judge has as examples.`,
        );
      if (known && agreement.versions.some((version) => version !== known.version))
        agreement.warnings.push(describeOutdated(metric));
      return {
        ...agreement,
        disagreements: disagreements
          .slice(0, MAX_LISTED)
          .map(({ item, score, review }) => ({ ...item.caseRecord, score, review })),
        ties: ties.slice(0, MAX_LISTED).map(({ item, score }) => ({ ...item.caseRecord, score })),
        truncated,
      };
    },
  }),
] as const;
