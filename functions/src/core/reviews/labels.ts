// Puts scores and reviews on one scale of labels, on which they can match or not.
import { MAX_CATEGORIES } from '../scores/bounded-names.js';
import type { Score, ScoreValue } from '../scores/score.js';
import type { Consensus } from './consensus.js';

/** More numbers than this are a continuous scale, on which exact matches mean nothing. */
const MAX_RATINGS = 12;

export interface AgreementSettings {
  direction: 'higher' | 'lower';
  /** The number from which a score passes. The default is the metric's own pass rule. */
  threshold?: number;
  /** The number from which a review passes. The default is `threshold`. */
  reviewThreshold?: number;
}

export interface RatedCase {
  score: Score;
  value: ScoreValue;
  consensus: Consensus;
}

/** `review` is undefined where the two ratings in the middle get different labels. */
interface CaseLabels {
  score: string;
  review: string | undefined;
}

/** Undefined unless there is both a number and a limit. */
export function meets(
  value: ScoreValue,
  limit: number | undefined,
  direction: AgreementSettings['direction'],
): boolean | undefined {
  if (typeof value !== 'number' || limit === undefined) return undefined;
  return direction === 'higher' ? value >= limit : value <= limit;
}

/** Whether scores and reviews are of one discrete kind, so that their values can be compared as they are. */
export function shareScale(
  rated: RatedCase[],
  { threshold, reviewThreshold = threshold }: AgreementSettings,
): boolean {
  if (rated.some(({ value, consensus }) => typeof value !== typeof consensus.value)) return false;
  const scores = rated.map(({ value }) => value);
  const reviews = rated.flatMap(({ consensus }) => consensus.middle);
  const values = [...new Set([...scores, ...reviews])];
  const numbers = values.filter((value) => typeof value === 'number');
  if (numbers.length === 0) return values.length <= MAX_CATEGORIES;
  // Ratings against scores that all lie from 0 to 1 are two scales.
  const withinUnit = (side: ScoreValue[]): boolean => side.every((value) => Number(value) <= 1);
  return (
    reviewThreshold === undefined &&
    values.length <= MAX_RATINGS &&
    numbers.every((value) => Number.isInteger(value * 2)) &&
    withinUnit(scores) === withinUnit(reviews)
  );
}

/** Both sides as labels: the values themselves where they share a scale, or else pass and fail. */
export function labelAll(rated: RatedCase[], settings: AgreementSettings): CaseLabels[] | undefined {
  const { direction, threshold, reviewThreshold = threshold } = settings;
  const asPassOrFail = ({ score, value, consensus }: RatedCase): (string | undefined)[] => {
    const plain = typeof value === 'boolean' ? value === (direction === 'higher') : undefined;
    return [
      meets(value, threshold, direction) ?? score.passed ?? plain,
      ...consensus.middle.map((review) =>
        typeof review === 'boolean' ? review : meets(review, reviewThreshold, direction),
      ),
    ].map((passed) => (passed === undefined ? undefined : passed ? 'pass' : 'fail'));
  };
  const asGiven = ({ value, consensus }: RatedCase): string[] => [value, ...consensus.middle].map(String);

  const labels: CaseLabels[] = [];
  for (const [score, low, high] of rated.map(shareScale(rated, settings) ? asGiven : asPassOrFail)) {
    if (score === undefined || low === undefined) return undefined;
    labels.push({ score, review: low === high ? low : undefined });
  }
  return labels;
}
