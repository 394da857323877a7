// Cost is summed, compared and gated as a score is, under a name of its own.
import { z } from 'zod';
import { type Aggregate, aggregateRows, aggregateSchema } from '../scores/aggregate.js';
import type { RowScores } from '../scores/observations.js';
import type { Score } from '../scores/score.js';
import { clipped, sum } from '../stats/intervals.js';
import { roundDollars } from './prices.js';

export const COST = 'cost';

export const costSchema = z.object({
  cost: z.number().nullable().describe('US dollars, over the cases that have a cost. Null if none has.'),
  unpriced: z.number().describe('The cases that have none, and that `cost` therefore leaves out.'),
});
export type Cost = z.infer<typeof costSchema>;

export const runCostSchema = costSchema.extend({
  costPerRow: aggregateSchema.optional().describe('Absent if no row has a cost.'),
});

export function costOf(dollars: number, priced: number, cases: number): Cost {
  return { cost: priced > 0 ? Math.max(0, roundDollars(dollars)) : null, unpriced: cases - priced };
}

export function costScore({ cost }: { cost?: number }): Score {
  const score = { metric: COST, version: '1' };
  return cost === undefined ? { ...score, state: 'skipped' } : { ...score, state: 'scored', value: cost };
}

/** A cost is never below 0, so its interval ends there. */
export function asCostAggregate(aggregate: Aggregate): Aggregate {
  return { ...aggregate, interval: clipped(aggregate.interval, 0, Infinity) };
}

export function costOfRows(rows: readonly { id: string; cost?: number }[]): z.infer<typeof runCostSchema> {
  const costs = rows.flatMap(({ cost }) => cost ?? []);
  const [perRow] = costs.length > 0 ? aggregateRows(rows.map(withCostScore)) : [];
  return { ...costOf(sum(costs), costs.length, rows.length), costPerRow: perRow && asCostAggregate(perRow) };
}

/** A row whose only score is its cost. */
export function withCostScore(row: { id: string; cost?: number }): RowScores {
  return { id: row.id, scores: [costScore(row)] };
}
