import { z } from 'zod';
import { capName } from '../../core/cases/record.js';
import { OTHER } from '../../core/scores/bounded-names.js';
import { InputError } from '../../core/support/errors.js';
import { timeSchema } from '../../core/support/schemas.js';
import { ceilTo, checkRange, floorTo, PERIOD_MS } from '../../core/support/time.js';
import { route } from '../../platform/http/route.js';
import { placeReleases, refineSlots, slotsOf } from '../rollups/release-order.js';
import { readWithWarnings, warningsSchema } from '../rollups/routes.js';
import { inOrder, seriesSchema, toSeries, withMonitors } from '../rollups/series.js';
import { readRollups } from '../rollups/store/rollups.js';
import { withVerdicts } from './release-verdicts.js';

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
  async handle({ query }, services) {
    const { config, db } = services;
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
    if (query.split === 'release' && flow !== undefined)
      series = await withVerdicts(services, series, { flow, from, to }, directionOf);
    return { period, from: new Date(from).toISOString(), to: new Date(to).toISOString(), series, warnings };
  },
});
