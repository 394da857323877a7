import { z } from 'zod';
import { clipped, medianOf, momentsOf, sum, tInterval, wilsonInterval } from '../stats/intervals.js';
import { groupBy } from '../support/collections.js';
import { withBoundedNames } from './bounded-names.js';
import { figuresOf, figuresSchema } from './figures.js';
import { metricOfKey, scoreKey } from './keys.js';
import { type Observation, type Observations, observe, type RowScores, valueOf } from './observations.js';
import type { Score } from './score.js';
import { addTally, countScores, emptyTally, mergeTallies, type Tally, tallyScores } from './tally.js';

export const aggregateSchema = z.object({
  /** The metric's name, or `metric/name` for one of its several scores. */
  metric: z.string(),
  /** Present where users gave these scores, and no metric did. */
  source: z.literal('feedback').optional(),
  ...figuresSchema.shape,
  /** Either the one version behind these figures, or the figures of each of several. */
  version: z.string().optional(),
  versions: z.array(figuresSchema.extend({ version: z.string() })).optional(),
  /** In a run: the distinct rows behind the mean and its interval. Fewer than `scored` when rows repeat. */
  observations: z.number().optional(),
  /** In a run, for numbers. */
  median: z.number().optional(),
  sd: z.number().nullable().optional(),
  min: z.number().optional(),
  max: z.number().optional(),
});
export type Aggregate = z.infer<typeof aggregateSchema>;

/** One aggregate for each score key, sorted by it. */
export function aggregateTallies(tallies: Tally[]): Aggregate[] {
  const byKey = groupBy(shareUnnamed(mergeTallies(tallies)), scoreKey);
  return [...byKey].sort(([a], [b]) => (a < b ? -1 : 1)).map(([key, parts]) => aggregateOf(key, parts));
}

/** What is known of the metrics that gave some scores. */
export type MetricRanges = readonly { name: string; version?: string; range?: readonly [number, number] }[];

/** A mean cannot lie outside its metric's range, so its interval ends there. Another version may have had another range. */
export function withinRanges(aggregates: Aggregate[], metrics: MetricRanges): Aggregate[] {
  return aggregates.map((aggregate) => {
    const { version, range } = metricOfKey(metrics, aggregate.metric) ?? {};
    if (!range || aggregate.kind !== 'number' || aggregate.version !== version) return aggregate;
    return { ...aggregate, interval: clipped(aggregate.interval, ...range) };
  });
}

export function aggregateRows(rows: Iterable<RowScores>): Aggregate[] {
  return observeRun(rows).aggregates;
}

/** Reads the rows once, and keeps only their values. */
export function observeRun(rows: Iterable<RowScores>): {
  aggregates: Aggregate[];
  observations: Observations;
} {
  const observations: Observations = new Map();
  let rowCount = 0;
  function* scores(): Generator<Score> {
    for (const row of withBoundedNames(rows)) {
      rowCount++;
      observe(observations, row);
      yield* row.scores;
    }
  }
  const aggregates = aggregateTallies(tallyScores(scores())).map((aggregate) => {
    // A row that says nothing of a metric, like a failed one in Genkit's files, still counts against coverage.
    const total = Math.max(rowCount, countScores(aggregate));
    return {
      ...aggregate,
      skipped: aggregate.skipped + total - countScores(aggregate),
      coverage: aggregate.scored / total,
      ...perRow(aggregate, [...(observations.get(aggregate.metric)?.values() ?? [])]),
    };
  });
  return { aggregates, observations };
}

/** A metric that gave no score on a case could not name one, so that case counts against each of its names. */
function shareUnnamed(tallies: Tally[]): Tally[] {
  return [...groupBy(tallies, ({ metric }) => metric).values()].flatMap((ofMetric) => {
    const known = ofMetric.filter(({ name, scored }) => name !== undefined || scored > 0);
    return ofMetric.flatMap((tally) => {
      if (tally.name !== undefined || known.length === 0) return [tally];
      const { metric, version, skipped, errored, pending, codes } = tally;
      const sameVersion = known.filter((other) => other.version === version);
      const names = new Set((sameVersion.length > 0 ? sameVersion : known).map(({ name }) => name));
      return [...names].map((name) =>
        name === undefined
          ? tally
          : { ...emptyTally({ metric, name, version }), skipped, errored, pending, codes },
      );
    });
  });
}

function aggregateOf(metric: string, parts: Tally[]): Aggregate {
  const total = (tallies: Tally[]): Tally => tallies.reduce(addTally, emptyTally({ metric, version: '' }));
  const versions = [...groupBy(parts, ({ version }) => version)];
  return {
    metric,
    ...figuresOf(total(parts)),
    ...(versions.length === 1
      ? { version: parts[0]?.version }
      : { versions: versions.map(([version, tallies]) => ({ version, ...figuresOf(total(tallies)) })) }),
  };
}

/** The figures again, with each row as one observation however often it was repeated. */
function perRow({ kind, mean, passRate }: Aggregate, rows: Observation[]): Partial<Aggregate> {
  const passes = rows.flatMap((row) => valueOf(row, 'passRate') ?? []);
  const figures = {
    observations: rows.length,
    ...(passRate && {
      passRate: {
        ...passRate,
        rate: sum(passes) / passes.length,
        interval: wilsonInterval(sum(passes), passes.length),
      },
    }),
  };
  if (mean === null) return figures;
  const values = rows.flatMap((row) => valueOf(row, 'mean') ?? []).sort((a, b) => a - b);
  if (kind === 'boolean') {
    return {
      ...figures,
      mean: sum(values) / values.length,
      interval: wilsonInterval(sum(values), values.length),
    };
  }
  const moments = momentsOf(values);
  return {
    ...figures,
    mean: moments.mean,
    interval: tInterval(moments),
    median: medianOf(values),
    sd: moments.sd,
    min: values[0],
    max: values.at(-1),
  };
}
