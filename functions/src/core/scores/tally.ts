import { addCount } from '../support/collections.js';
import { type Score, SCORE_STATES, type ScoreState } from './score.js';

/** Sums over the scores of one version of one metric. Tallies add up, so rollups can hold them. */
export interface Tally {
  metric: string;
  name?: string;
  version: string;
  scored: number;
  skipped: number;
  errored: number;
  pending: number;
  /** How many of the scored values are booleans, and how many numbers. The rest are categories. */
  booleans: number;
  numbers: number;
  /** Over booleans, as 0 and 1, and numbers. */
  sum: number;
  sumOfSquares: number;
  /** Scores that met, and that missed, the metric's pass rule. */
  passed: number;
  failed: number;
  categories: Map<string, number>;
  /** The scores without a value, by their reason's code. */
  codes: Map<string, number>;
}

type TallyId = Pick<Tally, 'metric' | 'name' | 'version'>;

export const SUMS = [
  ...SCORE_STATES,
  'booleans',
  'numbers',
  'sum',
  'sumOfSquares',
  'passed',
  'failed',
] as const;

export function emptyTally({ metric, name, version }: TallyId): Tally {
  const zeros = Object.fromEntries(SUMS.map((field) => [field, 0])) as Record<(typeof SUMS)[number], number>;
  return {
    metric,
    ...(name !== undefined && { name }),
    version,
    ...zeros,
    categories: new Map(),
    codes: new Map(),
  };
}

export function addTally(total: Tally, part: Tally): Tally {
  for (const field of SUMS) total[field] += part[field];
  for (const [category, count] of part.categories) addCount(total.categories, category, count);
  for (const [code, count] of part.codes) addCount(total.codes, code, count);
  return total;
}

/** One tally for each metric, score name and version, in order of first appearance. */
export function tallyScores(scores: Iterable<Score>): Tally[] {
  const tallies = new Map<string, Tally>();
  for (const score of scores) addScore(tallyFor(tallies, score), score, score.value);
  return [...tallies.values()];
}

export function addScore(tally: Tally, { state, code, passed }: Score, value: Score['value']): void {
  tally[state]++;
  if (code) addCount(tally.codes, code, 1);
  if (value === undefined) return;
  if (passed !== undefined) tally[passed ? 'passed' : 'failed']++;
  if (typeof value === 'string') {
    addCount(tally.categories, value, 1);
  } else {
    tally[typeof value === 'boolean' ? 'booleans' : 'numbers']++;
    tally.sum += Number(value);
    tally.sumOfSquares += Number(value) ** 2;
  }
}

/** Adds up the tallies of each metric, name and version. Those whose scores were all taken back are dropped. */
export function mergeTallies(parts: Iterable<Tally>): Tally[] {
  const tallies = new Map<string, Tally>();
  for (const part of parts) addTally(tallyFor(tallies, part), part);
  return [...tallies.values()].filter((tally) => countScores(tally) > 0);
}

export function countScores(counts: Record<ScoreState, number>): number {
  return counts.scored + counts.skipped + counts.errored + counts.pending;
}

export function tallyFor(tallies: Map<string, Tally>, id: TallyId): Tally {
  const key = JSON.stringify([id.metric, id.name, id.version]);
  const tally = tallies.get(key) ?? emptyTally(id);
  tallies.set(key, tally);
  return tally;
}
