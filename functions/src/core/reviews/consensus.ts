import type { ScoreValue } from '../scores/score.js';
import { groupBy } from '../support/collections.js';

/** What several people made of one case. */
export interface Consensus {
  /** The median of numbers, or else the commonest value. */
  value: ScoreValue;
  /** The two ratings in the middle, which differ if `value` is only halfway between them. Otherwise `value` twice. */
  middle: [ScoreValue, ScoreValue];
}

/** Undefined where no value is commoner than all others, or there is none. */
export function consensusOf(values: ScoreValue[]): Consensus | undefined {
  if (values.every((value) => typeof value === 'number')) {
    const sorted = values.toSorted((a, b) => a - b);
    const [low, high] = [sorted[Math.ceil(values.length / 2) - 1], sorted[Math.floor(values.length / 2)]];
    return low === undefined || high === undefined
      ? undefined
      : { value: (low + high) / 2, middle: [low, high] };
  }
  const [first = [], second = []] = [...groupBy(values, (value) => value).values()].sort(
    (a, b) => b.length - a.length,
  );
  const [value] = first;
  return value !== undefined && first.length > second.length ? { value, middle: [value, value] } : undefined;
}

/** Whether people have scored the case and are evenly split, so that one more could decide it. */
export function isTied(values: ScoreValue[]): boolean {
  const consensus = consensusOf(values);
  return consensus ? consensus.middle[0] !== consensus.middle[1] : values.length > 0;
}
