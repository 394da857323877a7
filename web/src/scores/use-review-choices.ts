import type { Score } from '../../../functions/src/metrics/score.js';
import { useMetricFinder } from '../api/catalogue.js';
import { useProduction } from '../api/production.js';
import { type ReviewChoice, reviewChoices } from './review-choices.js';
import { findScore } from './values.js';

export function useReviewChoices(key: string, scores: Score[]): ReviewChoice[] {
  const metric = useMetricFinder()(key);
  const seen = useProduction().metrics.find((each) => each.metric === key)?.categories;
  return reviewChoices(
    findScore(scores, key),
    metric,
    seen?.map(({ category }) => category),
  );
}
