// A case's latency and cost are sums over its steps, so a change in them can be split among the steps exactly.
import { unpackSteps } from '../cases/summary/summary.js';
import { zAbove } from '../stats/distributions.js';
import { addCount } from '../support/collections.js';
import { type BySide, type Cohorts, type Difference, differenceOf, type Rows } from './cohorts.js';
import { isNamedAfterModel } from './signs.js';

/** What one step did on one side, summed over the cases. */
export interface PartTotals {
  amount: number;
  calls: number;
  tokens: number;
  /** How many cases had each model, and each name. */
  models: Map<string, number>;
  names: Map<string, number>;
}

export interface Part extends Difference {
  /** Steps that are named after their models count as one, or a change of model would seem to add a whole step. */
  isModelCalls: boolean;
  totals: BySide<PartTotals>;
  /** For each row. */
  amounts: Float64Array;
}

const CHANCE = 0.01;
const MAX_PARTS = 3;
const MODEL_CALLS = '\n';

function newTotals(): PartTotals {
  return { amount: 0, calls: 0, tokens: 0, models: new Map(), names: new Map() };
}

/** The steps that take surely more on side 1, by at least `least` a case. The largest comes first. */
export function findParts(cohorts: Cohorts, rows: Rows, measure: 'ms' | 'cost', least: number): Part[] {
  const parts = new Map<string, { totals: BySide<PartTotals>; rows: number[]; amounts: number[] }>();
  const counts = [0, 0];
  for (const row of rows) {
    const side = cohorts.side[row] ? 1 : 0;
    counts[side] = (counts[side] ?? 0) + 1;
    for (const step of unpackSteps(cohorts.cases[row]?.steps ?? '').steps) {
      const key = isNamedAfterModel(step) ? MODEL_CALLS : step.name;
      let part = parts.get(key);
      if (!part) parts.set(key, (part = { totals: [newTotals(), newTotals()], rows: [], amounts: [] }));
      const totals = part.totals[side];
      part.rows.push(row);
      part.amounts.push(step[measure] ?? 0);
      totals.amount += step[measure] ?? 0;
      totals.calls += step.calls;
      totals.tokens += step.tokens ?? 0;
      addCount(totals.names, step.name, 1);
      if (step.model !== undefined) addCount(totals.models, step.model, 1);
    }
  }
  const [before = 0, after = 0] = counts;
  return [...parts]
    .map(([key, part]) => ({
      key,
      ...part,
      rise: part.totals[1].amount / after - part.totals[0].amount / before,
    }))
    .filter(({ rise }) => rise >= least)
    .sort((a, b) => b.rise - a.rise)
    .slice(0, MAX_PARTS)
    .map(({ key, totals, ...listed }): Part => {
      const amounts = new Float64Array(cohorts.cases.length);
      listed.rows.forEach((row, at) => (amounts[row] = (amounts[row] ?? 0) + (listed.amounts[at] ?? 0)));
      return { ...differenceOf(cohorts, rows, amounts), isModelCalls: key === MODEL_CALLS, totals, amounts };
    })
    .filter(({ z, isClear }) => isClear && z >= zAbove(CHANCE / parts.size));
}
