import { z } from 'zod';
import type { Config } from '../../config/config.js';
import { capName } from '../../core/cases/record.js';
import { aggregateSchema, aggregateTallies, withinRanges } from '../../core/scores/aggregate.js';
import { OTHER } from '../../core/scores/bounded-names.js';
import { FEEDBACK_CAVEAT } from '../../core/scores/feedback.js';
import { timeSchema } from '../../core/support/schemas.js';
import { ceilTo, floorTo } from '../../core/support/time.js';
import { route } from '../../platform/http/route.js';
import { warningsOf } from './bounds.js';
import { feedbackOf, type Rollup } from './rollup.js';
import { readCoveringRollups, type RollupRange } from './store/rollups.js';

function isoOf(time: number | undefined): string | undefined {
  return time === undefined ? undefined : new Date(time).toISOString();
}

export const warningsSchema = z
  .array(z.string())
  .optional()
  .describe('What is counted as `(other)`, and why.');

/** Reads a flow's rollups, or all. If flows matter to the answer, it warns that the flow `(other)` may hide some. */
export async function readWithWarnings(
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
