import { withCostScore } from '../prices/cost.js';
import { observeRun, withinRanges } from '../scores/aggregate.js';
import { scoreNameWarnings } from '../scores/bounded-names.js';
import { belongsTo, findByMetric, metricOfKey } from '../scores/keys.js';
import type { RowScores } from '../scores/observations.js';
import { sum } from '../stats/intervals.js';
import { holm } from '../stats/paired.js';
import { groupBy } from '../support/collections.js';
import { canonicalJson } from '../support/json.js';
import { plural } from '../support/text.js';
import { type ComparedSide, compareMetric, type MetricDifference } from './compare-metric.js';
import type { Comparison, MetricComparison, RowChange } from './comparison.js';

export interface ComparedRun {
  metricVersions: readonly (Pick<MetricComparison, 'metric' | 'direction'> & {
    version?: string;
    range?: [number, number];
  })[];
  rows: readonly (RowScores & { input?: unknown; output?: unknown; cost?: number })[];
}

const ALPHA = 0.05;

/** Pairs the rows of two runs by id, and gives each metric a verdict. `rowsOf` narrows the changed rows to one metric. */
export function compareRuns(baseline: ComparedRun, candidate: ComparedRun, rowsOf?: string): Comparison {
  const before = new Map(baseline.rows.map((row) => [row.id, row.input]));
  const after = new Map(candidate.rows.map((row) => [row.id, row.input]));
  const sharedIds = [...after.keys()].filter((id) => before.has(id));
  const declared = declaredBy(candidate, baseline);
  const results = matchMetrics(baseline, candidate).map(([metric, ...sides]) => {
    const { direction = 'higher', range } = metricOfKey(declared, metric) ?? {};
    return compareMetric({ metric, direction, range }, ...sides, sharedIds);
  });
  const onlyBaseline = [...before.keys()].filter((id) => !after.has(id));
  const onlyCandidate = [...after.keys()].filter((id) => !before.has(id));
  const otherInputs = sharedIds.filter((id) => differ(before.get(id), after.get(id))).length;

  const listed = results.filter(
    ({ comparison }) => rowsOf === undefined || belongsTo(comparison.metric, rowsOf),
  );

  const warnings = scoreNameWarnings(results.map(({ comparison }) => comparison));
  if (sharedIds.length === 0) {
    warnings.push(
      'The runs share no row id. Rows pair by `testCaseId`, or by their input when they have none.',
    );
  } else if (onlyBaseline.length + onlyCandidate.length > 0) {
    warnings.push(
      `Not paired: ${plural(onlyBaseline.length, 'row')} of the baseline and ${plural(onlyCandidate.length, 'row')} of the candidate.`,
    );
  }
  if (otherInputs > 0)
    warnings.push(`The input differs between the runs on ${plural(otherInputs, 'paired row')}.`);
  return {
    metrics: withVerdicts(results),
    cost: compareCosts(baseline, candidate, sharedIds),
    worse: rankRows(listed, (gain) => -(gain ?? 0)),
    better: rankRows(listed, (gain) => gain ?? 0),
    scoredInOne: rankRows(listed, (gain) => (gain === null ? 1 : 0)),
    onlyBaseline,
    onlyCandidate,
    warnings,
  };
}

function compareCosts(
  baseline: ComparedRun,
  candidate: ComparedRun,
  sharedIds: string[],
): MetricComparison | undefined {
  if (![baseline, candidate].every(({ rows }) => rows.some(({ cost }) => cost !== undefined)))
    return undefined;
  const costsOf = ({ rows }: ComparedRun): ComparedRun => ({
    metricVersions: [],
    rows: rows.map(withCostScore),
  });
  const results = matchMetrics(costsOf(baseline), costsOf(candidate)).map(([metric, ...sides]) =>
    compareMetric({ metric, direction: 'lower' }, ...sides, sharedIds),
  );
  return withVerdicts(results)[0];
}

/** The paired rows whose output differs, whatever their scores did. A row's first repetition stands for it. */
export function otherOutputs(baseline: ComparedRun, candidate: ComparedRun): string[] {
  const before = groupBy(baseline.rows, ({ id }) => id);
  return [...groupBy(candidate.rows, ({ id }) => id)].flatMap(([id, [after]]) => {
    const first = before.get(id)?.[0];
    const [a, b] = [first?.output, after?.output];
    return first && (differ(a, b) || (a === undefined) !== (b === undefined)) ? id : [];
  });
}

function differ(a: unknown, b: unknown): boolean {
  return a !== undefined && b !== undefined && a !== b && canonicalJson(a) !== canonicalJson(b);
}

function declaredBy(...runs: ComparedRun[]): (ComparedRun['metricVersions'][number] & { name: string })[] {
  return runs.flatMap(({ metricVersions }) => metricVersions.map((each) => ({ ...each, name: each.metric })));
}

function matchMetrics(baseline: ComparedRun, candidate: ComparedRun): [string, ComparedSide, ComparedSide][] {
  const sidesOf = (run: ComparedRun): (ComparedSide & { metric: string })[] => {
    const { aggregates, observations } = observeRun(run.rows);
    return withinRanges(aggregates, declaredBy(run)).map((aggregate) => ({
      metric: aggregate.metric,
      aggregate,
      observations: observations.get(aggregate.metric),
    }));
  };
  const [before, after] = [sidesOf(baseline), sidesOf(candidate)];
  const dropped = before.filter(({ metric }) => !findByMetric(after, metric));
  return [
    ...after.map((side): [string, ComparedSide, ComparedSide] => [
      side.metric,
      findByMetric(before, side.metric) ?? {},
      side,
    ]),
    ...dropped.map((side): [string, ComparedSide, ComparedSide] => [side.metric, side, {}]),
  ];
}

function withVerdicts(results: MetricDifference[]): MetricComparison[] {
  const tested = results.filter(({ comparison }) => comparison.p !== null);
  const adjusted = holm(tested.map(({ comparison }) => comparison.p ?? 1));
  const adjustedIfBetter = holm(
    tested.map(({ comparison, pIfBetter }) => (improves(comparison) ? pIfBetter : (comparison.p ?? 1))),
  );
  return results.map((result) => {
    const { comparison } = result;
    const index = tested.indexOf(result);
    const adjustedP = adjusted[index] ?? null;
    if (adjustedP === null || adjustedP > ALPHA) return { ...comparison, adjustedP, verdict: 'unclear' };
    if (!improves(comparison)) return { ...comparison, adjustedP, verdict: 'worse' };
    if ((adjustedIfBetter[index] ?? 1) <= ALPHA) return { ...comparison, adjustedP, verdict: 'better' };
    const withheld = 'The paired rows improved, but missing scores or a changed metric could explain that.';
    return { ...comparison, adjustedP, verdict: 'unclear', warnings: [...comparison.warnings, withheld] };
  });
}

function improves({ difference, direction }: MetricDifference['comparison']): boolean {
  return difference !== null && (direction === 'higher' ? difference > 0 : difference < 0);
}

/** The rows with a change whose size is above 0, the largest first. */
function rankRows(results: MetricDifference[], sizeOf: (gain: number | null) => number): RowChange[] {
  const moved = results.flatMap(({ changed }) => changed.filter(({ gain }) => sizeOf(gain) > 0));
  return [...groupBy(moved, ({ id }) => id)]
    .map(([id, changes]) => ({ id, changes, size: sum(changes.map(({ gain }) => sizeOf(gain))) }))
    .sort((a, b) => b.size - a.size)
    .map(({ id, changes }) => ({
      id,
      changes: changes.map(({ metric, baseline, candidate }) => ({ metric, baseline, candidate })),
    }));
}
