// All that a breakdown says of one group of cases.
import { z } from 'zod';
import { costOf, costSchema } from '../../core/prices/cost.js';
import { type Aggregate, aggregateSchema, aggregateTallies } from '../../core/scores/aggregate.js';
import { asFeedback, FEEDBACK } from '../../core/scores/feedback.js';
import type { Figures } from '../../core/scores/figures.js';
import { scoreKey } from '../../core/scores/keys.js';
import type { Score } from '../../core/scores/score.js';
import { addScore, type Tally, tallyFor } from '../../core/scores/tally.js';
import { ClusteredMean } from '../../core/stats/clustered.js';
import { clipped, intervalSchema } from '../../core/stats/intervals.js';
import { percentilesSchema } from '../../core/stats/latency.js';
import type { CaseTable } from './case-table.js';

const meanSchema = z.object({ mean: z.number(), interval: intervalSchema }).nullable();

export const groupFiguresSchema = z.object({
  cases: z.number(),
  errors: z.number(),
  errorRate: z.number().nullable(),
  errorInterval: intervalSchema,
  latencyMs: percentilesSchema.nullable(),
  meanLatencyMs: meanSchema,
  ...costSchema.shape,
  costPerCase: meanSchema,
  metrics: z.array(aggregateSchema).describe("Users' feedback is among them, with its `source`."),
});
export type GroupFigures = z.infer<typeof groupFiguresSchema>;

/** Some rows of a table, with those of a cluster side by side. */
export interface Rows {
  table: CaseTable;
  clusters: number[];
  rows: Uint32Array;
}

export function meanOfColumn(
  { table, clusters, rows }: Rows,
  name: 'failed' | 'latencyMs' | 'cost',
): ClusteredMean {
  const mean = new ClusteredMean();
  for (const row of rows) {
    const value = table[name][row] ?? NaN;
    if (!Number.isNaN(value)) mean.add(clusters[row] ?? 0, value);
  }
  return mean;
}

function describeMean(mean: ClusteredMean): z.infer<typeof meanSchema> {
  return mean.count > 0 ? { mean: mean.mean, interval: clipped(mean.interval(), 0, Infinity) } : null;
}

/** By nearest rank, and exact. */
function percentilesOf({ table, rows }: Rows, count: number): GroupFigures['latencyMs'] {
  // A missing latency is NaN, which sorts last.
  const sorted = Float64Array.from(rows, (row) => table.latencyMs[row] ?? NaN).sort();
  const at = (percent: number): number => sorted[Math.ceil((percent * count) / 100) - 1] ?? 0;
  return count > 0 ? { p50: at(50), p90: at(90), p95: at(95), p99: at(99) } : null;
}

interface ScoreMeans {
  values: ClusteredMean;
  passes: ClusteredMean;
}

function withIntervals<F extends Figures>(figures: F, means: ScoreMeans | undefined): F {
  if (!means) return figures;
  const { kind, mean, passRate } = figures;
  return {
    ...figures,
    ...(mean !== null && {
      interval: kind === 'boolean' ? means.values.shareInterval() : means.values.interval(),
    }),
    ...(passRate && { passRate: { ...passRate, interval: means.passes.shareInterval() } }),
  };
}

function aggregatesOf({ table, clusters, rows }: Rows): Aggregate[] {
  const tallies = new Map<string, Tally>();
  const means = new Map<string, ScoreMeans>();
  const idOf = (key: string, version?: string): string => JSON.stringify([key, version]);
  const meansOf = (id: string): ScoreMeans => {
    const found = means.get(id) ?? { values: new ClusteredMean(), passes: new ClusteredMean() };
    means.set(id, found);
    return found;
  };
  const sums = new Map<Score, { tally: Tally; means: ScoreMeans[] }>();
  let cluster = 0;
  function add(score: Score, value: Score['value']): void {
    let own = sums.get(score);
    if (!own) {
      const ids = [idOf(scoreKey(score)), idOf(scoreKey(score), score.version)];
      sums.set(score, (own = { tally: tallyFor(tallies, score), means: ids.map(meansOf) }));
    }
    addScore(own.tally, score, value);
    for (const { values, passes } of own.means) {
      if (value !== undefined && typeof value !== 'string') values.add(cluster, Number(value));
      if (score.passed !== undefined) passes.add(cluster, Number(score.passed));
    }
  }
  for (const row of rows) {
    cluster = clusters[row] ?? 0;
    table.forEachScore(row, add);
  }
  return aggregateTallies([...tallies.values()]).map(({ versions, ...aggregate }) => ({
    ...withIntervals(aggregate, means.get(idOf(aggregate.metric))),
    versions: versions?.map((each) => withIntervals(each, means.get(idOf(aggregate.metric, each.version)))),
  }));
}

/** `share` is how much of all the traces the rows are. The counts of cases and the cost are scaled up to the whole. */
export function figuresOfGroup(rows: Rows, share: number): GroupFigures {
  const failed = meanOfColumn(rows, 'failed');
  const latency = meanOfColumn(rows, 'latencyMs');
  const cost = meanOfColumn(rows, 'cost');
  const aggregates = aggregatesOf(rows);
  const isFeedback = ({ metric }: Aggregate): boolean => metric.startsWith(`${FEEDBACK}/`);
  return {
    cases: failed.count / share,
    errors: failed.sum / share,
    errorRate: failed.count > 0 ? failed.mean : null,
    errorInterval: failed.shareInterval(),
    latencyMs: percentilesOf(rows, latency.count),
    meanLatencyMs: describeMean(latency),
    ...costOf(cost.sum / share, cost.count / share, failed.count / share),
    costPerCase: describeMean(cost),
    metrics: [
      ...aggregates.filter((each) => !isFeedback(each)),
      ...aggregates.filter(isFeedback).map((each) => asFeedback(each, failed.count)),
    ],
  };
}
