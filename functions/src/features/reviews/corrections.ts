// Corrects production's means by the reviews that the queue drew.
import {
  correct,
  type Correction,
  type LabelledCase,
  labelOf,
  predictionOf,
} from '../../core/reviews/corrected.js';
import { isExampleCase } from '../../core/reviews/examples.js';
import { withoutAlias } from '../../core/scores/keys.js';
import { ClusteredMean } from '../../core/stats/clustered.js';
import { plural } from '../../core/support/text.js';
import type { Services } from '../../platform/services.js';
import { readReviewedCases, type ReviewedCase, type ReviewFilter } from './reviewed-cases.js';
import { createCoverCheck, keyOf, populationOf, readScored, type Scored, timesOf } from './scored-cases.js';

export interface CorrectionQuery extends Omit<ReviewFilter, 'source'> {
  metric?: string;
  reviewMetric?: string;
  reviewThreshold?: number;
}

function correctOne(
  { config }: Services,
  key: string,
  versions: Map<string, Scored> | undefined,
  reviewed: ReviewedCase[],
  query: CorrectionQuery,
): Correction {
  const known = config.catalogue.findByKey(key);
  const [newest, ...older] = [...(versions ?? [])].sort(([, a], [, b]) => timesOf(b)[1] - timesOf(a)[1]);
  if (!newest) return correct(key, { predictions: new ClusteredMean(), kind: 'number' }, [], 'random review');
  const [version, scored] = newest;
  const { clusters, ...population } = populationOf(scored);
  const covers = createCoverCheck(scored, key);
  const settings = { direction: known?.direction ?? 'higher', reviewThreshold: query.reviewThreshold };
  const name = withoutAlias(query.reviewMetric ?? key);
  // An earlier version was not told these answers, and to leave out the cases that it got wrong would flatter it.
  const examples = version === known?.version ? known.rated?.examples : undefined;
  const all = reviewed.flatMap((each, at): (LabelledCase & { isRandom: boolean; at: number })[] => {
    const reviews = each.reviews.filter(({ metric }) => withoutAlias(metric) === name);
    const values = reviews.map(({ value }) => value);
    const prediction = predictionOf(
      each.scores.find((score) => keyOf(score) === key && score.version === version),
    );
    const rule = population.kind === 'category' ? known?.pass?.equals : undefined;
    const given =
      rule === undefined
        ? values
        : values.map((value) => (typeof value === 'string' ? value === rule : value));
    const label = labelOf(given, settings);
    if (label === undefined || prediction === undefined || isExampleCase(examples, each)) return [];
    const isYesOrNo =
      query.reviewThreshold !== undefined || given.every((value) => typeof value === 'boolean');
    const cluster = clusters.get(each.sessionId ?? each.traceId) ?? 2 * scored.cases.length + at;
    const isRandom = reviews.some(({ drawn }) => covers(drawn));
    return [
      {
        prediction,
        label,
        isYesOrNo,
        cluster,
        isRandom,
        at: Math.max(...reviews.map((review) => review.at)),
      },
    ];
  });
  const random = all.filter(({ isRandom }) => isRandom);
  const lastReview = random.reduce((last, { at }) => Math.max(last, at), 0);
  const newer = scored.cases.filter(({ time }) => time > lastReview).length;
  const picked = all.length - random.length;
  const warnings = [
    picked > 0 &&
      `${plural(picked, 'reviewed case')} did not come from a random draw of these cases, and count only towards agreement.${picked > scored.cases.length / 20 ? ' The queue no longer draws them, so if they were picked for looking wrong, the corrected figure is too good.' : ''}`,
    random.length > 0 &&
      newer > scored.cases.length / 3 &&
      `${Math.round((100 * newer) / scored.cases.length)}% of the cases are newer than the last review. The correction takes the metric to err on them as it did before.`,
    older.length > 0 &&
      `Only the newest version of ${key} counts here. \`tracegrade backfill\` scores the other cases with it.`,
  ];
  const correction = correct(key, { ...population, range: known?.range }, random, 'random review');
  return {
    ...correction,
    warnings: [...correction.warnings, ...warnings.filter((warning) => typeof warning === 'string')],
  };
}

/** For the metric that is named, or else for each one that has random reviews. With none of those, the index is not read. */
export async function correctProduction(services: Services, query: CorrectionQuery): Promise<Correction[]> {
  const { cases, truncated } = await readReviewedCases(services.db, { ...query, source: 'review' });
  const reviewed = cases.filter(({ origin }) => origin === 'production');
  const drawn = reviewed.flatMap(({ reviews, scores }) =>
    reviews.flatMap(({ drawn, metric }) =>
      drawn && scores.some((score) => keyOf(score) === withoutAlias(metric)) ? withoutAlias(metric) : [],
    ),
  );
  const keys = query.metric === undefined ? [...new Set(drawn)].sort() : [withoutAlias(query.metric)];
  const { found, share } =
    keys.length > 0 && reviewed.length > 0
      ? await readScored(services, query, keys)
      : { found: undefined, share: 1 };
  return keys.map((key) => {
    const correction = correctOne(services, key, found?.get(key), reviewed, query);
    if (truncated)
      correction.warnings.push('Only the newest reviewed traces were read. Narrow the range of time.');
    return { ...correction, cases: correction.cases / share };
  });
}
