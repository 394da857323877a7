// The rows of a run are reviewed as cases are.
import { z } from 'zod';
import { forLabels, labelledSchema, measureLabelled } from '../../../core/reviews/labelled.js';
import { requireDone, type Run, runParams, type RunRow, runRowSchema } from '../../../core/runs/run.js';
import { belongsTo, scoreKey, withoutAlias } from '../../../core/scores/keys.js';
import { type Review, reviewSchema } from '../../../core/scores/review.js';
import { reviewerOf } from '../../../core/scores/reviewer.js';
import { groupBy } from '../../../core/support/collections.js';
import { InputError } from '../../../core/support/errors.js';
import { cap, plural } from '../../../core/support/text.js';
import type { Database } from '../../../platform/firestore/database.js';
import { route } from '../../../platform/http/route.js';
import { findRun } from '../../runs/store/runs.js';
import { readRunRows } from '../../runs/store/shards.js';
import { awaitsReview, mayReview, shuffled } from '../queue.js';
import { type ChangeReviews, putReview, removeReview } from '../save.js';
import { findDraw, saveDraw } from '../store/draws.js';
import {
  changeRowReviews,
  keyOfRow,
  MAX_REVIEWED_ROWS,
  readRowReviews,
  reviewedRowSchema,
  type RowId,
} from '../store/row-reviews.js';
import { reviewBodySchema, savedReviewSchema } from './write.js';

const rowId = {
  rowId: z.string().min(1).max(1500),
  repetition: z.coerce.number<number>().int().min(1).optional(),
};
const rowReviewSchema = reviewBodySchema.omit({ spanId: true }).extend(rowId);

const drawKey = (run: Run, row: RowId): string => `${run.id}/${keyOfRow(row)}`;

/** Only what `keep` gives of each row stays in memory. */
async function readRows<T>(db: Database, run: Run, keep: (row: RunRow) => T[]): Promise<T[]> {
  const kept: T[] = [];
  for await (const page of readRunRows(db, run.id)) for (const row of page) kept.push(...keep(row));
  return kept;
}

async function openRow(
  db: Database,
  runId: string,
  wanted: RowId,
): Promise<{ key: string; change: ChangeReviews }> {
  const run = requireDone(await findRun(db, runId));
  const [row] = await readRows(db, run, ({ id, repetition }) =>
    id === wanted.id && (repetition ?? 1) === (wanted.repetition ?? 1) ? [{ id, repetition }] : [],
  );
  if (!row)
    throw new InputError(
      `Run ${run.id} has no row "${cap(wanted.id, 80)}"${wanted.repetition ? ` in repetition ${wanted.repetition}` : ''}.`,
      404,
    );
  return { key: drawKey(run, row), change: (change) => changeRowReviews(db, run.id, row, change) };
}

export const rowReviewRoutes = [
  route({
    endpoint: 'GET /api/v1/runs/:runId/reviews',
    summary: "The reviews of a run's rows, and how its scores agree with them",
    role: 'read',
    params: runParams,
    query: z.strictObject({ reviewThreshold: z.coerce.number<number>().optional() }),
    response: z.object({ rows: z.array(reviewedRowSchema), labelled: z.array(labelledSchema) }),
    async handle({ params, query }, { db }) {
      const run = await findRun(db, params.runId);
      const reviewed = await readRowReviews(db, run.id);
      if (reviewed.length === 0 || run.state !== 'done') return { rows: reviewed, labelled: [] };
      const byId = groupBy(reviewed, ({ id }) => id);
      const reviewsOf = ({ id }: { id: string }, key: string): Review[] =>
        (byId.get(id) ?? []).flatMap(({ reviews }) =>
          reviews.filter(({ metric }) => withoutAlias(metric) === withoutAlias(key)),
        );
      const rows = await readRows(db, run, ({ id, scores }) => [{ id, scores: scores.map(forLabels) }]);
      const labelled = measureLabelled(rows, run.metricVersions, {
        ...query,
        noun: 'random review',
        valuesOf: (row, key) => reviewsOf(row, key).map(({ value }) => value),
        isRandom: (row, key) => reviewsOf(row, key).some(({ drawn }) => drawn),
      }).filter(({ labels }) => labels > 0);
      if (reviewed.length === MAX_REVIEWED_ROWS)
        for (const { warnings } of labelled)
          warnings.push(`Only ${plural(MAX_REVIEWED_ROWS, 'reviewed row')} were read.`);
      return { rows: reviewed, labelled };
    },
  }),
  route({
    endpoint: 'GET /api/v1/runs/:runId/reviews/queue',
    summary: "Draws a random sample of a run's rows that await a review",
    role: 'read',
    params: runParams,
    query: z.strictObject({
      metric: z.string().min(1).optional(),
      limit: z.coerce.number<number>().int().min(1).max(100).default(20),
    }),
    response: z.object({ rows: z.array(runRowSchema) }),
    async handle({ params, query: { metric, limit }, caller }, { db }) {
      const run = requireDone(await findRun(db, params.runId));
      if (metric !== undefined && !run.aggregates.some((each) => belongsTo(each.metric, metric)))
        throw new InputError(`metric: the run has no score "${cap(metric, 80)}".`);
      const reviews = new Map((await readRowReviews(db, run.id)).map((row) => [keyOfRow(row), row.reviews]));
      // A row that the metric could not score is drawn too, since the corrected mean is of all rows.
      const awaits = (row: RunRow): boolean => {
        const scores = row.scores
          .filter((score) => belongsTo(scoreKey(score), metric ?? ''))
          .map((score) => ({ ...score, state: 'scored' as const }));
        return awaitsReview(scores, reviews.get(keyOfRow(row)) ?? [], { metric });
      };
      const drawn = shuffled(await readRows(db, run, (row) => (awaits(row) ? [keyOfRow(row)] : []))).slice(
        0,
        limit,
      );
      const rows = shuffled(await readRows(db, run, (row) => (drawn.includes(keyOfRow(row)) ? [row] : [])));
      if (mayReview(caller))
        await saveDraw(
          db,
          rows.map((row) => drawKey(run, row)),
          { metric },
        );
      return { rows };
    },
  }),
  route({
    endpoint: 'POST /api/v1/runs/:runId/reviews',
    summary: "Saves a person's score on a row of a run, in place of their earlier one",
    role: 'write',
    params: runParams,
    body: rowReviewSchema,
    response: savedReviewSchema,
    async handle({ params, body: { rowId: id, repetition, ...body }, caller }, { db }) {
      const { key, change } = await openRow(db, params.runId, { id, repetition });
      const drawn = await findDraw(db, key, body.metric);
      return putReview(change, {
        ...body,
        source: 'review',
        ...reviewerOf(body.by, caller),
        drawn,
        at: Date.now(),
      });
    },
  }),
  route({
    endpoint: 'DELETE /api/v1/runs/:runId/reviews',
    summary: 'Takes such a review back',
    role: 'write',
    params: runParams,
    query: rowReviewSchema.omit({ value: true, comment: true }),
    response: z.object({ reviews: z.array(reviewSchema) }),
    async handle({ params, query: { rowId: id, repetition, ...query }, caller }, { db }) {
      const { change } = await openRow(db, params.runId, { id, repetition });
      return {
        reviews: await removeReview(change, { ...query, source: 'review', ...reviewerOf(query.by, caller) }),
      };
    },
  }),
] as const;
