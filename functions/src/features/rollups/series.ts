import { z } from 'zod';
import { type Monitor, watchesFlow } from '../../core/monitors/monitor.js';
import { costOf, costSchema } from '../../core/prices/cost.js';
import {
  aggregateSchema,
  aggregateTallies,
  type MetricRanges,
  withinRanges,
} from '../../core/scores/aggregate.js';
import { FEEDBACK_CAVEAT } from '../../core/scores/feedback.js';
import { intervalSchema, sum, wilsonInterval } from '../../core/stats/intervals.js';
import { latencyPercentiles, percentilesSchema } from '../../core/stats/latency.js';
import { addCount, groupBy } from '../../core/support/collections.js';
import { type ReleasePlace, releasePlaceSchema } from './release-order.js';
import { releaseChangeSchema } from './releases.js';
import { costPerCaseOf, feedbackOf, type Rollup, type TrafficSum } from './rollup.js';

const trafficSchema = z.object({
  /** All production cases, monitored or not. */
  cases: z.number(),
  /** Those that a monitor covered, sampled or not. */
  monitored: z.number(),
  /** Those that are turns of a session. Intervals from rollups take them to be independent, and may be too narrow. */
  inSessions: z.number(),
  errors: z.number(),
  errorRate: z.number().nullable(),
  errorInterval: intervalSchema,
  latencyMs: percentilesSchema.nullable(),
  inputTokens: z.number(),
  outputTokens: z.number(),
  ...costSchema.shape,
  costPerCase: aggregateSchema.optional(),
  metrics: z.array(aggregateSchema),
  feedback: z.array(aggregateSchema).describe(FEEDBACK_CAVEAT),
});
export type Traffic = z.infer<typeof trafficSchema>;

export const seriesSchema = z.object({
  /** Set by the split. `release` is null for cases that named none. */
  flow: z.string().optional(),
  release: z.string().nullable().optional(),
  /** Split by flow: the monitors of the present config that watch it. */
  monitors: z.array(z.object({ name: z.string(), sample: z.number() })).optional(),
  total: trafficSchema,
  /** The intervals of the total's metrics come from the case index, and allow for the turns of a session being alike. */
  allowsForSessions: z.boolean().optional(),
  /** For the releases of one flow, as `changes` is. */
  ...releasePlaceSchema.partial().shape,
  /** For the releases of one flow. Across flows, a change in their mix would pass for one in quality. */
  changes: z.array(releaseChangeSchema).optional(),
  /** Oldest first, by their start in epoch milliseconds. A period with no case has no point. */
  points: z.array(trafficSchema.extend({ start: z.number() })),
});
export type Series = z.infer<typeof seriesSchema>;

/** Across flows, only outermost ones count as traffic: an inner flow's time, tokens and errors are also theirs. */
function trafficOf(rollups: Rollup[], acrossFlows: boolean, ranges: MetricRanges): Traffic {
  const counted = rollups.filter(({ outermost }) => outermost || !acrossFlows);
  const total = (field: TrafficSum): number => sum(counted.map((rollup) => rollup[field]));
  const latency = new Map<number, number>();
  for (const rollup of counted) {
    for (const [bucket, count] of rollup.latency) addCount(latency, bucket, count);
  }
  const [cases, errors] = [total('cases'), total('errors')];
  return {
    cases,
    monitored: total('monitored'),
    inSessions: total('inSessions'),
    errors,
    errorRate: cases > 0 ? errors / cases : null,
    errorInterval: wilsonInterval(errors, cases),
    latencyMs: latencyPercentiles(latency),
    inputTokens: total('inputTokens'),
    outputTokens: total('outputTokens'),
    ...costOf(total('cost'), total('priced'), cases),
    costPerCase: costPerCaseOf(counted),
    metrics: withinRanges(aggregateTallies(rollups.flatMap(({ tallies }) => tallies)), ranges),
    feedback: feedbackOf(rollups),
  };
}

/** From rollups of one period, oldest first. Series come in order of their first point. */
export function toSeries(
  rollups: Rollup[],
  { flow, split }: { flow?: string; split?: 'flow' | 'release' },
  ranges: MetricRanges = [],
): Series[] {
  const acrossFlows = flow === undefined && split !== 'flow';
  const inUse = rollups.filter(({ cases }) => cases > 0);
  return [...groupBy(inUse, (rollup) => split && rollup[split])].map(([name, group]) => ({
    ...(split === 'flow' && { flow: name }),
    ...(split === 'release' && { release: name ?? null }),
    total: trafficOf(group, acrossFlows, ranges),
    points: [...groupBy(group, ({ start }) => start)].map(([start, parts]) => ({
      start,
      ...trafficOf(parts, acrossFlows, ranges),
    })),
  }));
}

/** Gives the series of releases their places, and the order of those. */
export function inOrder(series: Series[], places: ReleasePlace[]): Series[] {
  const indexOf = ({ release }: Series): number =>
    places.findIndex((place) => (place.release ?? null) === release);
  return series
    .toSorted((a, b) => indexOf(a) - indexOf(b))
    .map((each) => ({ ...places[indexOf(each)], ...each }));
}

/** A flow without scores may lack a monitor, or only a case that its monitor has sampled. */
export function withMonitors(series: Series, rollups: Rollup[], monitors: Monitor[]): Series {
  const own = rollups.filter(({ flow }) => flow === series.flow);
  const watching = monitors.filter((monitor) => own.some((rollup) => watchesFlow(monitor, rollup)));
  return { ...series, monitors: watching.map(({ name, sample }) => ({ name, sample })) };
}
