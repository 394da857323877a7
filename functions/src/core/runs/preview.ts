import { z } from 'zod';
import { estimateJudging, estimateSchema } from '../metrics/estimate.js';
import type { ScoreJob } from '../metrics/scoring.js';
import type { Prices } from '../prices/prices.js';
import { metricsOwed, type Work } from './evaluation.js';
import { resetFailed } from './infer.js';
import { inputWarnings, skipsEveryRow } from './input-warnings.js';
import { parseMapping } from './mapping.js';
import type { RunRequest, RunRow } from './run.js';
import { lacksGroundTruth, mixedFlows, unreadAnswers, unsentHistory } from './target-warnings.js';
import type { RunTarget } from './targets/target.js';

export const previewSchema = z.object({
  rows: z.number(),
  targetCalls: z.number(),
  estimate: estimateSchema,
  scoresNothing: z.boolean().describe('Every metric would skip every row. The warnings say why.'),
  warnings: z.array(z.string()),
});
export type RunPreview = z.infer<typeof previewSchema>;

/** Stand in for what a target has yet to make: an answer of 200 tokens, drawn from 1,000. */
const TYPICAL = { output: 'word '.repeat(160), context: ['word '.repeat(800)] };

/** What evaluating these rows would take, and what is doubtful about it. Calls nothing. */
export function previewRun(
  { target, map = [] }: RunRequest,
  given: RunRow[],
  work: Work,
  callee?: Pick<RunTarget, 'sendsHistory'>,
  prices?: Prices,
): RunPreview {
  const rows = work.retry && target !== undefined ? given.map(resetFailed) : given;
  const mapping = parseMapping(map);
  const toCome = Object.fromEntries([...mapping.keys()].map((name) => [name, TYPICAL.output]));
  const fields = rows.map((row) =>
    row.awaitsTarget ? { ...toCome, ...TYPICAL, ...work.fieldsOf(row) } : work.fieldsOf(row),
  );
  const paid = { ...work, metrics: work.metrics.filter(({ metric }) => metric.paid) };
  function* jobs(): Generator<ScoreJob> {
    for (const [index, row] of rows.entries()) {
      for (const { metric } of metricsOwed(row, paid)) yield { metric, fields: fields[index] ?? {} };
    }
  }
  const metrics = work.metrics.map(({ metric }) => metric);
  const isAhead = rows.some((row) => row.awaitsTarget);
  const skipping = isAhead ? [] : metrics.flatMap((metric) => skipsEveryRow(metric, fields));
  const warnings = metrics.length > 0 ? [...skipping, ...inputWarnings(metrics, fields, mapping)] : [];
  if (isAhead) warnings.push(...lacksGroundTruth(metrics, fields));
  if (target !== undefined) {
    const called = rows.filter((row) => row.awaitsTarget);
    warnings.push(
      ...metrics.flatMap((metric) => unreadAnswers(target, metric, mapping)),
      ...mixedFlows(target, called),
      ...(callee && !callee.sendsHistory ? unsentHistory(target, called) : []),
    );
  }
  return {
    rows: rows.length,
    targetCalls: rows.filter((row) => row.awaitsTarget).length,
    estimate: estimateJudging(jobs(), prices),
    scoresNothing: metrics.length > 0 && skipping.length === metrics.length,
    warnings,
  };
}
