import { z } from 'zod';
import type { Config } from '../../config/config.js';
import { capName } from '../../core/cases/record.js';
import { aggregateSchema, aggregateTallies, withinRanges } from '../../core/scores/aggregate.js';
import { OTHER } from '../../core/scores/bounded-names.js';
import { FEEDBACK_CAVEAT } from '../../core/scores/feedback.js';
import { InputError } from '../../core/support/errors.js';
import { timeSchema } from '../../core/support/schemas.js';
import { ceilTo, checkRange, floorTo, PERIOD_MS } from '../../core/support/time.js';
import { route } from '../../platform/http/route.js';
import { warningsOf } from './bounds.js';
import { placeReleases, refineSlots, slotsOf } from './release-order.js';
import { withChanges } from './releases.js';
import { feedbackOf, type Rollup } from './rollup.js';
import { inOrder, seriesSchema, toSeries, withMonitors } from './series.js';
import { readCoveringRollups, readRollups, type RollupRange } from './store/rollups.js';

function isoOf(time: number | undefined): string | undefined {
  return time === undefined ? undefined : new Date(time).toISOString();
}

const warningsSchema = z.array(z.string()).optional().describe('What is counted as `(other)`, and why.');

/** Reads a flow's rollups, or all. If flows matter to the answer, it warns that the flow `(other)` may hide some. */
async function readWithWarnings(
  { monitors }: Config,
  { flow, split }: { flow?: string; split?: string },
  read: (range: RollupRange) => Promise<Rollup[]>,
): Promise<{ rollups: Rollup[]; warnings?: string[] }> {
  const orOther = flow === undefined ? split === 'flow' : !monitors.some((monitor) => monitor.flow === flow);
  const found = await read({ flow, orOther });
  const rollups = found.filter((rollup) => flow === undefined || rollup.flow === capName(flow));
  return {
    rollups,
    warnings: warningsOf(rollups, orOther ? found.filter((rollup) => rollup.flow === OTHER) : []),
  };
}

export const summaryRoute = route({
  endpoint: 'GET /api/v1/summary',
  summary: 'Aggregates of production scores, over whole UTC hours',
  role: 'read',
  query: z
    .strictObject({ flow: z.string().optional(), from: timeSchema.optional(), to: timeSchema.optional() })
    .refine(({ from = -Infinity, to = Infinity }) => from <= to, '`from` is after `to`'),
  response: z.object({
    from: z.string().optional(),
    to: z.string().optional(),
    /** Cases that a monitor covers, sampled or not. */
    cases: z.number(),
    metrics: z.array(aggregateSchema),
    feedback: z.array(aggregateSchema).describe(FEEDBACK_CAVEAT),
    warnings: warningsSchema,
  }),
  async handle({ query }, { config, db }) {
    const from = query.from === undefined ? undefined : floorTo('hour', query.from);
    const to = query.to === undefined ? undefined : ceilTo('hour', query.to);
    const { rollups, warnings } = await readWithWarnings(config, query, (range) =>
      readCoveringRollups(db, { ...range, from, to, by: 'flow' }),
    );
    return {
      from: isoOf(from),
      to: isoOf(to),
      cases: rollups.reduce((sum, { monitored }) => sum + monitored, 0),
      metrics: withinRanges(
        aggregateTallies(rollups.flatMap(({ tallies }) => tallies)),
        config.catalogue.list(),
      ),
      feedback: feedbackOf(rollups),
      warnings,
    };
  },
});

const DEFAULT_POINTS = { hour: 24, day: 30 };
const MAX_POINTS = 750;

export const seriesRoute = route({
  endpoint: 'GET /api/v1/series',
  summary: 'Production scores, feedback, errors, latency, tokens and cost by UTC hour or day',
  role: 'read',
  query: z.strictObject({
    period: z.enum(['hour', 'day']).default('hour'),
    flow: z.string().optional(),
    release: z.string().optional(),
    split: z.enum(['flow', 'release']).optional(),
    from: timeSchema.optional(),
    to: timeSchema.optional(),
  }),
  response: z.object({
    period: z.enum(['hour', 'day']),
    /** Widened to whole periods. */
    from: z.string(),
    to: z.string(),
    series: z.array(seriesSchema),
    warnings: warningsSchema,
  }),
  async handle({ query }, { config, db }) {
    const { period, flow, release } = query;
    const to = ceilTo(period, query.to ?? Date.now() + 1);
    const from = floorTo(period, query.from ?? to - DEFAULT_POINTS[period] * PERIOD_MS[period]);
    checkRange({ from: query.from, to: query.to ?? to });
    if (to - from > MAX_POINTS * PERIOD_MS[period]) {
      const advice = period === 'hour' ? 'Narrow it, or ask for days.' : 'Narrow it.';
      throw new InputError(`The range is over ${MAX_POINTS} ${period}s long. ${advice}`);
    }
    const by = release === undefined && query.split !== 'release' ? 'flow' : 'release';
    const { rollups, warnings } = await readWithWarnings(config, query, (range) =>
      readRollups(db, period, { ...range, from, to, by }),
    );
    const wanted = rollups.filter((rollup) => release === undefined || rollup.release === capName(release));
    let series = toSeries(wanted, query, config.catalogue.list());
    if (query.split === 'flow') series = series.map((each) => withMonitors(each, wanted, config.monitors));
    if (query.split === 'release' && flow !== undefined && release === undefined) {
      const slots = rollups.flatMap(slotsOf);
      const places = placeReleases(
        period === 'day'
          ? await refineSlots(slots, (hours) => readRollups(db, 'hour', { flow, ...hours }))
          : slots,
      );
      series = inOrder(series, places);
    }
    // `(other)` mixes flows, or names of scores, and a change in that mix would pass for one in quality.
    const directionOf = (key: string): 'higher' | 'lower' | undefined =>
      flow === OTHER || key.endsWith(`/${OTHER}`) ? undefined : config.catalogue.findByKey(key)?.direction;
    if (query.split === 'release' && flow !== undefined) series = withChanges(series, directionOf);
    return { period, from: new Date(from).toISOString(), to: new Date(to).toISOString(), series, warnings };
  },
});
