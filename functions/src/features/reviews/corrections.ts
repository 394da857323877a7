// Corrects production's means by the reviews that the queue drew.
import { capName } from '../../core/cases/record.js';
import {
  correct,
  type Correction,
  type LabelledCase,
  labelOf,
  type Population,
  predictionOf,
} from '../../core/reviews/corrected.js';
import { isExampleCase } from '../../core/reviews/examples.js';
import { belongsTo, scoreKey, withoutAlias } from '../../core/scores/keys.js';
import type { Draw } from '../../core/scores/review.js';
import type { Score } from '../../core/scores/score.js';
import { ClusteredMean } from '../../core/stats/clustered.js';
import { addCount } from '../../core/support/collections.js';
import { MAX_SESSION_TURNS } from '../../core/support/field-limits.js';
import { plural } from '../../core/support/text.js';
import type { Services } from '../../platform/services.js';
import { scanIndex } from '../case-index/read.js';
import { readyIndex } from '../traces/build-index.js';
import { createMatcher } from '../traces/filter.js';
import { readReviewedCases, type ReviewedCase, type ReviewFilter } from './reviewed-cases.js';

/** The metric's mean over a sample of this many is far surer than the reviews are. */
const MAX_CASES = 100_000;

export interface CorrectionQuery extends Omit<ReviewFilter, 'source'> {
  metric?: string;
  reviewMetric?: string;
  reviewThreshold?: number;
}

/** The cases that one version of a metric scored. */
interface Scored {
  cases: { cluster: string; prediction: number; time: number }[];
  flows: Set<string>;
  releases: Set<string | undefined>;
  type: string;
  passed: number;
  ruled: number;
}

const keyOf = (score: Score): string => withoutAlias(scoreKey(score));

/** For each name of a score, and each version. */
async function readScored(
  { db }: Services,
  { flow, release, from, to }: CorrectionQuery,
  keys: string[],
): Promise<{ found: Map<string, Map<string, Scored>>; share: number }> {
  const filter = { flow, release, from, to, origin: 'production' as const, withSessions: true };
  const match = createMatcher(filter);
  const found = new Map(keys.map((key) => [key, new Map<string, Scored>()]));
  const share = await scanIndex(
    await readyIndex(db, filter),
    filter,
    (entry) => {
      for (const each of match(entry) ?? []) {
        for (const score of each.scores) {
          const [versions, prediction] = [found.get(keyOf(score)), predictionOf(score)];
          if (!versions || prediction === undefined) continue;
          let scored = versions.get(score.version);
          if (!scored) {
            scored = {
              cases: [],
              flows: new Set(),
              releases: new Set(),
              type: typeof score.value,
              passed: 0,
              ruled: 0,
            };
            versions.set(score.version, scored);
          }
          scored.cases.push({ cluster: each.sessionId ?? entry.traceId, prediction, time: entry.time });
          scored.flows.add(each.flow);
          scored.releases.add(each.release);
          scored.ruled += Number(score.passed !== undefined);
          scored.passed += Number(score.passed === true);
        }
      }
    },
    { maxCases: MAX_CASES },
  );
  return { found, share };
}

function timesOf({ cases }: Scored): [first: number, last: number] {
  return cases.reduce<[number, number]>(
    ([first, last], { time }) => [Math.min(first, time), Math.max(last, time)],
    [Infinity, 0],
  );
}

/** Whether each of these cases had the same chance in a draw. A draw from one flow says nothing of another. */
function createCoverCheck(scored: Scored, key: string): (draw: Draw | undefined) => boolean {
  const [first, last] = timesOf(scored);
  const isOnly = (names: Set<string | undefined>, name: string | undefined): boolean =>
    name === undefined || (names.size === 1 && names.has(capName(name)));
  return (draw) =>
    !!draw &&
    (draw.metric === undefined || belongsTo(key, draw.metric)) &&
    isOnly(scored.flows, draw.flow) &&
    isOnly(scored.releases, draw.release) &&
    first >= (draw.from ?? 0) &&
    last < (draw.to ?? Infinity);
}

/** Gives the population, and a number for each cluster that is a session. */
function populationOf({
  cases,
  type,
  passed,
  ruled,
}: Scored): Population & { clusters: Map<string, number> } {
  const sizes = new Map<string, number>();
  for (const { cluster } of cases) addCount(sizes, cluster, 1);
  const clusters = new Map(
    [...sizes].flatMap(([name, size], at) => (size <= MAX_SESSION_TURNS ? [[name, at] as const] : [])),
  );
  const predictions = new ClusteredMean();
  const numbered = cases.map(({ cluster, prediction }, at) => ({
    number: clusters.get(cluster) ?? sizes.size + at,
    prediction,
  }));
  for (const { number, prediction } of numbered.sort((a, b) => a.number - b.number))
    predictions.add(number, prediction);
  const kind = type === 'boolean' || type === 'number' ? type : 'category';
  return { predictions, kind, passRate: ruled > 0 ? passed / ruled : undefined, clusters };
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
    if (label === undefined || prediction === undefined || isExampleCase(known?.rated?.examples, each))
      return [];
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
  return { ...correction, warnings: warnings.filter((warning) => typeof warning === 'string') };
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
