// The production cases that a metric scored, which is what a corrected mean is of.
import { capName } from '../../core/cases/record.js';
import { type Population, predictionOf } from '../../core/reviews/corrected.js';
import { belongsTo, scoreKey, withoutAlias } from '../../core/scores/keys.js';
import type { Draw } from '../../core/scores/review.js';
import type { Score } from '../../core/scores/score.js';
import { ClusteredMean } from '../../core/stats/clustered.js';
import { addCount } from '../../core/support/collections.js';
import { MAX_SESSION_TURNS } from '../../core/support/field-limits.js';
import type { Services } from '../../platform/services.js';
import { scanIndex } from '../case-index/read.js';
import { readyIndex } from '../traces/build-index.js';
import { createMatcher } from '../traces/filter.js';
import type { ReviewFilter } from './reviewed-cases.js';

/** The metric's mean over a sample of this many is far surer than the reviews are. */
const MAX_CASES = 100_000;

/** The cases that one version of a metric scored. */
export interface Scored {
  cases: { cluster: string; prediction: number; time: number }[];
  flows: Set<string>;
  releases: Set<string | undefined>;
  type: string;
  passed: number;
  ruled: number;
}

export const keyOf = (score: Score): string => withoutAlias(scoreKey(score));

/** For each name of a score, and each version. */
export async function readScored(
  { db }: Services,
  { flow, release, from, to }: Omit<ReviewFilter, 'source'>,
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

export function timesOf({ cases }: Scored): [first: number, last: number] {
  return cases.reduce<[number, number]>(
    ([first, last], { time }) => [Math.min(first, time), Math.max(last, time)],
    [Infinity, 0],
  );
}

/** Whether each of these cases had the same chance in a draw. A draw from one flow says nothing of another. */
export function createCoverCheck(scored: Scored, key: string): (draw: Draw | undefined) => boolean {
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
export function populationOf({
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
