import type { Score } from '../../functions/src/metrics/score.js';
import { scoreKey } from '../../functions/src/stats/metric-names.js';

/** A value, or the state that stands in its place. */
export function formatScore({ state, value }: Score): string {
  if (state !== 'scored') return state;
  return typeof value === 'number' ? String(Number(value.toPrecision(4))) : String(value);
}

export function formatScores(scores: Score[]): string {
  return scores.map((score) => `${scoreKey(score)}=${formatScore(score)}`).join('  ');
}

export function formatTime(time: number): string {
  return `${new Date(time).toISOString().slice(0, 19)}Z`;
}
