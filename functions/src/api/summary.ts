import { z } from 'zod';
import { ceilTo, floorTo } from '../monitors/rollup.js';
import { aggregateSchema, aggregateTallies } from '../stats/aggregate.js';
import { readCoveringRollups } from '../store/rollups.js';
import { timeSchema } from '../support/schemas.js';
import { route } from './route.js';

function isoOf(time: number | undefined): string | undefined {
  return time === undefined ? undefined : new Date(time).toISOString();
}

export const summaryRoutes = [
  route({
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
    }),
    async handle({ query }, { db }) {
      const from = query.from === undefined ? undefined : floorTo('hour', query.from);
      const to = query.to === undefined ? undefined : ceilTo('hour', query.to);
      const rollups = await readCoveringRollups(db, { flow: query.flow, from, to });
      return {
        from: isoOf(from),
        to: isoOf(to),
        cases: rollups.reduce((sum, { monitored }) => sum + monitored, 0),
        metrics: aggregateTallies(rollups.flatMap(({ tallies }) => tallies)),
      };
    },
  }),
] as const;
