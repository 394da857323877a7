import { z } from 'zod';
import { compareRuns, otherOutputs } from '../../core/comparisons/compare.js';
import {
  metricComparisonSchema,
  type RowChange,
  rowChangeSchema,
} from '../../core/comparisons/comparison.js';
import { runRowSchema, runSchema } from '../../core/runs/run.js';
import { chunk } from '../../core/support/collections.js';
import { route } from '../../platform/http/route.js';
import { readComparedRun, readRowsById } from './read-runs.js';

const MAX_PAGE_BYTES = 8_000_000;

const listSchema = z.enum(['worse', 'better', 'scoredInOne', 'otherOutput', 'onlyBaseline', 'onlyCandidate']);

export const compareRoute = route({
  endpoint: 'GET /api/v1/compare',
  summary: 'Compares two runs row by row',
  role: 'read',
  query: z.strictObject({
    baseline: z.string().min(1).max(200),
    candidate: z.string().min(1).max(200),
    /** Which rows to list. `metric` narrows the first three, and orders them by its own change. */
    list: listSchema.default('worse'),
    metric: z.string().optional(),
    offset: z.coerce.number().int().min(0).default(0),
    limit: z.coerce.number().int().min(0).max(200).default(50),
  }),
  response: z.object({
    baseline: runSchema,
    candidate: runSchema,
    metrics: z.array(metricComparisonSchema),
    cost: metricComparisonSchema.optional().describe('Dollars a row, where both runs have costs.'),
    warnings: z.array(z.string()),
    /** The length of each list. */
    counts: z.record(listSchema, z.number()),
    rows: z.array(
      rowChangeSchema.extend({ baseline: runRowSchema.optional(), candidate: runRowSchema.optional() }),
    ),
    nextOffset: z.number().optional(),
  }),
  async handle({ query }, { db }) {
    const [baseline, candidate] = await Promise.all([
      readComparedRun(db, query.baseline),
      readComparedRun(db, query.candidate),
    ]);
    const { metrics, cost, warnings, worse, better, scoredInOne, onlyBaseline, onlyCandidate } = compareRuns(
      baseline,
      candidate,
      query.metric,
    );
    const plain = (ids: string[]): RowChange[] => ids.map((id) => ({ id, changes: [] }));
    const lists = {
      worse,
      better,
      scoredInOne,
      otherOutput: plain(otherOutputs(baseline, candidate)),
      onlyBaseline: plain(onlyBaseline),
      onlyCandidate: plain(onlyCandidate),
    };
    const listed = lists[query.list].slice(query.offset, query.offset + query.limit);
    const ids = listed.map(({ id }) => id);
    const [before, after] = await Promise.all([
      readRowsById(db, baseline.run.id, ids),
      readRowsById(db, candidate.run.id, ids),
    ]);
    const whole = listed.map((row) => ({
      ...row,
      baseline: before.get(row.id),
      candidate: after.get(row.id),
    }));
    const [rows = []] = chunk(whole, MAX_PAGE_BYTES, (row) => Buffer.byteLength(JSON.stringify(row)));
    const end = query.offset + rows.length;
    return {
      baseline: baseline.run,
      candidate: candidate.run,
      metrics,
      cost,
      warnings,
      counts: {
        worse: worse.length,
        better: better.length,
        scoredInOne: scoredInOne.length,
        otherOutput: lists.otherOutput.length,
        onlyBaseline: onlyBaseline.length,
        onlyCandidate: onlyCandidate.length,
      },
      rows,
      nextOffset: end < lists[query.list].length ? end : undefined,
    };
  },
});
