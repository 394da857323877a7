// Ranks the groups of a table, worst first, and gives the figures of those at the top.
import { z } from 'zod';
import { type Aggregate, type MetricRanges, withinRanges } from '../../core/scores/aggregate.js';
import { scoreNameWarnings } from '../../core/scores/bounded-names.js';
import { FEEDBACK, FEEDBACK_PREFIX } from '../../core/scores/feedback.js';
import { belongsTo, findByMetric, metricOfKey, scoreKey } from '../../core/scores/keys.js';
import { ClusteredMean } from '../../core/stats/clustered.js';
import { Z_95 } from '../../core/stats/distributions.js';
import { InputError } from '../../core/support/errors.js';
import { suggest } from '../../core/support/text.js';
import type { CaseTable } from './case-table.js';
import { figuresOfGroup, type GroupFigures, groupFiguresSchema, meanOfColumn, type Rows } from './figures.js';

export const breakdownOptionsSchema = z.object({
  sort: z
    .string()
    .optional()
    .describe(
      'A metric, feedback, `errors`, `latencyMs`, `cost` or `cases`. The default is the first metric.',
    ),
  limit: z.coerce.number<number>().int().min(1).max(1000).default(100),
});

export const breakdownSchema = z.object({
  exact: z.boolean().describe('False if some cases were not read. The warnings say which.'),
  by: z.string(),
  sort: z.string(),
  groups: z.array(groupFiguresSchema.extend({ key: z.string().nullable() })).describe('The worst first.'),
  groupCount: z.number().describe('How many groups there are, within the limit or not.'),
  total: groupFiguresSchema,
  warnings: z.array(z.string()),
});
export type Breakdown = z.infer<typeof breakdownSchema>;

type KnownMetrics = readonly (MetricRanges[number] & { direction: 'higher' | 'lower' })[];

/** A group is taken to be like the rest until its own cases outweigh this many. */
const BENEFIT_OF_DOUBT = 10;

/**
 * How bad a group is at the least: its mean, drawn towards that of all cases, less the margin of chance. So a small group
 * comes first only if it is far worse than a large one. Larger values are worse.
 */
export function surelyAsBad(group: ClusteredMean, all: ClusteredMean): number {
  if (group.count === 0) return -Infinity;
  const weight = group.clusters + BENEFIT_OF_DOUBT;
  const mean = (group.mean * group.clusters + all.mean * BENEFIT_OF_DOUBT) / weight;
  return mean - (Z_95 * Math.max(group.sd, all.sd)) / Math.sqrt(weight);
}

/** Feedback goes by its own name, unless a metric has that. */
function withDistinctNames(metrics: Aggregate[], all: Aggregate[]): Aggregate[] {
  return metrics.map((each) =>
    each.source && all.some(({ metric, source }) => !source && metric === each.metric)
      ? { ...each, metric: FEEDBACK_PREFIX + each.metric }
      : each,
  );
}

function badnessOfScores(
  { metric, source, mean }: Aggregate,
  known: KnownMetrics,
): (rows: Rows) => ClusteredMean {
  const key = source ? `${FEEDBACK}/${metric}` : metric;
  const sign = !source && metricOfKey(known, metric)?.direction === 'lower' ? 1 : -1;
  return ({ table, clusters, rows }) => {
    const badness = new ClusteredMean();
    for (const row of rows) {
      table.forEachScore(row, (score, value) => {
        // Categories have no mean, but may have a pass rule.
        const amount = mean === null ? -Number(score.passed) : sign * Number(value);
        if (!Number.isNaN(amount) && scoreKey(score) === key) badness.add(clusters[row] ?? 0, amount);
      });
    }
    return badness;
  };
}

const OWN_ORDERS = ['errors', 'latencyMs', 'cost', 'cases'];

interface Order {
  sort: string;
  rankOf: (rows: Rows) => number;
}

function orderOf(
  given: string | undefined,
  all: Rows,
  { metrics }: GroupFigures,
  known: KnownMetrics,
): Order {
  const hasOrder = ({ mean, passRate }: Aggregate): boolean => mean !== null || passRate !== undefined;
  const byMean = (sort: string, badnessOf: (rows: Rows) => ClusteredMean): Order => {
    const overall = badnessOf(all);
    return { sort, rankOf: (rows) => surelyAsBad(badnessOf(rows), overall) };
  };
  const sort = given ?? metrics.find((each) => !each.source && hasOrder(each))?.metric ?? 'errors';
  const aggregate =
    findByMetric(metrics, sort) ??
    metrics.find(({ metric, source }) => source && FEEDBACK_PREFIX + metric === sort);
  if (aggregate && hasOrder(aggregate)) return byMean(sort, badnessOfScores(aggregate, known));
  if (aggregate?.scored)
    throw new InputError(`sort: "${sort}" gives categories and has no pass rule, so no group is the worst.`);
  if (sort === 'errors') return byMean(sort, (rows) => meanOfColumn(rows, 'failed'));
  if (sort === 'latencyMs') return byMean(sort, (rows) => meanOfColumn(rows, 'latencyMs'));
  // A total is no estimate, so luck has no part in it.
  if (sort === 'cost') return { sort, rankOf: (rows) => meanOfColumn(rows, 'cost').sum };
  const parts = metrics.flatMap(({ metric }) => (metric !== sort && belongsTo(metric, sort) ? metric : []));
  if (parts.length > 0) throw new InputError(`sort: "${sort}" gives several scores. ${suggest(sort, parts)}`);
  // A metric that has no value on any of these cases leaves the largest groups first.
  return { sort, rankOf: (rows) => meanOfColumn(rows, 'failed').count };
}

export function isOwnOrder(sort: string): boolean {
  return OWN_ORDERS.includes(sort);
}

/** `share` is how much of all the traces the table holds. */
export function breakDown(
  table: CaseTable,
  { sort, limit, share = 1 }: z.infer<typeof breakdownOptionsSchema> & { share?: number },
  known: KnownMetrics,
): Omit<Breakdown, 'by' | 'exact'> {
  const { clusters, all, groups } = table.arrange();
  const rowsOf = (rows: Uint32Array): Rows => ({ table, clusters, rows });
  const total = figuresOfGroup(rowsOf(all), share);
  const order = orderOf(sort, rowsOf(all), total, known);

  const worst: { key: string | null; rows: Uint32Array; rank: number }[] = [];
  const keepWorst = (): unknown =>
    worst
      .sort(
        (a, b) =>
          b.rank - a.rank || b.rows.length - a.rows.length || ((a.key ?? '') < (b.key ?? '') ? -1 : 1),
      )
      .splice(limit);
  let groupCount = 0;
  for (const [key, rows] of groups()) {
    groupCount++;
    if (worst.push({ key, rows, rank: order.rankOf(rowsOf(rows)) }) >= 4 * limit) keepWorst();
  }
  keepWorst();

  const shown = (figures: GroupFigures): GroupFigures => ({
    ...figures,
    metrics: withinRanges(withDistinctNames(figures.metrics, total.metrics), known),
  });
  return {
    sort: order.sort,
    groups: worst.map(({ key, rows }) => ({ key, ...shown(figuresOfGroup(rowsOf(rows), share)) })),
    groupCount,
    total: shown(total),
    warnings: scoreNameWarnings(total.metrics),
  };
}
