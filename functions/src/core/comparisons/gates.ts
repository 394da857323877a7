import { COST } from '../prices/cost.js';
import { ENOUGH_LABELS } from '../reviews/corrected.js';
import type { Labelled } from '../reviews/labelled.js';
import type { Logs } from '../runs/logged.js';
import type { Run } from '../runs/run.js';
import type { Aggregate } from '../scores/aggregate.js';
import { formatInterval, formatNumber, formatShare } from '../scores/format.js';
import { belongsTo, findByMetric } from '../scores/keys.js';
import { countScores } from '../scores/tally.js';
import { MIN_COVERAGE } from '../scores/unscored.js';
import { ROUNDING } from '../stats/intervals.js';
import { InputError } from '../support/errors.js';
import { plural, suggest } from '../support/text.js';
import { checkBaseline, checkMargin } from './baseline-gates.js';
import type { Comparison } from './comparison.js';
import { findLogged, type LoggedValue } from './logged-limit.js';

export interface Limit {
  metric: string;
  value: number;
}

export interface Gates {
  min: Limit[];
  max: Limit[];
  minCoverage?: number;
  /** How much worse than the baseline a metric may be. `margins` overrides `margin` for single metrics. */
  margin?: number;
  margins: Limit[];
}

export interface GateResult {
  gate: 'min' | 'max' | 'coverage' | 'baseline';
  /** Absent where the gate is about the run as a whole. */
  metric?: string;
  passed: boolean;
  message: string;
}

/** The score whose corrected mean a limit such as `faithfulness/corrected` is on. */
export function correctedKey(metric: string): string | undefined {
  return /^(.+)\/corrected$/.exec(metric)?.[1];
}

/** Throws an InputError for a gate that could never pass, such as one on a score that the metric does not give. */
export function checkGates(
  gates: Gates,
  aggregates: Aggregate[],
  comparison?: Comparison,
  run: Logs & Pick<Run, 'costPerRow' | 'labelled'> = { logged: [], loggedDetails: [] },
): GateResult[] {
  const isOwnName =
    aggregates.some(({ metric }) => belongsTo(metric, COST)) || findLogged(COST, aggregates, run);
  const isCost = ({ metric }: Limit): boolean => metric === COST && !isOwnName;
  const only = (wanted: boolean): Gates => {
    const pick = (limits: Limit[]): Limit[] => limits.filter((limit) => isCost(limit) === wanted);
    return { ...gates, min: pick(gates.min), max: pick(gates.max), margins: pick(gates.margins) };
  };
  return [
    ...checkScores(only(false), aggregates, comparison, run),
    ...checkCost(only(true), run.costPerRow, comparison),
  ];
}

/** Cost is gated only where a gate names it. Rows without a price count against its coverage. */
function checkCost(gates: Gates, perRow: Aggregate | undefined, comparison?: Comparison): GateResult[] {
  const limits = (['min', 'max'] as const).flatMap((gate) =>
    gates[gate].map((limit) => ({ gate, ...limit })),
  );
  const margin = gates.margins.at(-1)?.value;
  if (limits.length === 0 && margin === undefined) return [];
  const unpriced = (gate: GateResult['gate'], whose: string): GateResult => ({
    gate,
    metric: COST,
    passed: false,
    message: `no row of ${whose} has a cost. A row gets one from its trace, if its models have prices`,
  });
  if (!perRow) return [unpriced('coverage', 'this run')];
  const results = [
    ...limits.map((limit) => checkLimit({ ...limit, aggregate: perRow })),
    checkCoverage(perRow, gates.minCoverage ?? MIN_COVERAGE),
  ];
  if (margin === undefined) return results;
  return results.concat(
    comparison?.cost
      ? {
          gate: 'baseline',
          metric: COST,
          ...checkMargin(comparison.cost, margin, comparison.cost.baselineMean ?? 1),
        }
      : unpriced('baseline', 'the baseline'),
  );
}

function checkScores(
  gates: Gates,
  aggregates: Aggregate[],
  comparison: Comparison | undefined,
  logs: Logs & Pick<Run, 'labelled'>,
): GateResult[] {
  const limits = (['min', 'max'] as const).flatMap((gate) =>
    gates[gate].map(({ metric, value }) => {
      const corrects = findByMetric(aggregates, metric) ? undefined : correctedKey(metric);
      if (corrects !== undefined && logs.labelled) {
        const labelled = findByMetric(logs.labelled, corrects) ?? null;
        return { gate, value, metric, labelled, aggregate: gated(aggregates, corrects) };
      }
      const logged = findLogged(metric, aggregates, logs);
      return {
        gate,
        value,
        metric,
        logged,
        aggregate: logged ? logged.aggregate : gated(aggregates, metric, logs),
      };
    }),
  );
  for (const { metric } of gates.margins) gated(aggregates, metric);
  const everyMetric = comparison !== undefined || gates.minCoverage !== undefined;
  const covered = everyMetric ? aggregates : [...new Set(limits.flatMap(({ aggregate }) => aggregate ?? []))];
  const results = [
    ...limits.map(checkLimit),
    ...covered.map((aggregate) => checkCoverage(aggregate, gates.minCoverage ?? MIN_COVERAGE)),
    ...(comparison ? checkBaseline(gates, comparison) : []),
  ];
  if (everyMetric && aggregates.length === 0) {
    results.push({ gate: 'coverage', passed: false, message: 'the run has no scores' });
  }
  return results;
}

/** A metric that scored no row could not name its scores, so its one aggregate stands for them all. */
function gated(aggregates: Aggregate[], metric: string, logs?: Logs): Aggregate | undefined {
  const found =
    findByMetric(aggregates, metric) ??
    aggregates.find((each) => each.scored === 0 && belongsTo(metric, each.metric));
  if (!found && aggregates.length > 0) {
    const names = [...aggregates.map((each) => each.metric), ...(logs?.logged.map(({ key }) => key) ?? [])];
    throw new InputError(
      `A gate names "${metric}", but the run has no score of that name. ${suggest(metric, names)}`,
    );
  }
  return found;
}

interface CheckedLimit extends Limit {
  gate: 'min' | 'max';
  aggregate?: Aggregate;
  logged?: LoggedValue;
  /** For a limit on a corrected mean. Null if the metric scored no row. */
  labelled?: Labelled | null;
}

function checkLimit(limit: CheckedLimit): GateResult {
  const { gate, metric, aggregate, logged } = limit;
  if (limit.labelled !== undefined) {
    const { labels = 0, corrected } = limit.labelled ?? {};
    return corrected && labels >= ENOUGH_LABELS
      ? compareWithLimit(limit, 'corrected mean', corrected.mean, corrected.interval)
      : {
          gate,
          metric,
          passed: false,
          message: `there is no corrected mean: it takes scores, and ${ENOUGH_LABELS} labels that are yes or no, or numbers`,
        };
  }
  if (logged) {
    return logged.value === undefined
      ? { gate, metric, passed: false, message: 'it was not logged, and an aggregation failed' }
      : compareWithLimit(limit, 'logged value', logged.value);
  }
  if (aggregate?.kind === 'category') {
    throw new InputError(
      `--${gate} needs a mean, but "${metric}" gives categories. Have it return a boolean or a number, or name a key that it logs.`,
    );
  }
  if (!aggregate || aggregate.mean === null) {
    const cause = aggregate?.kind === 'mixed' ? 'some of its scores are categories' : 'no row was scored';
    return { gate, metric, passed: false, message: `there is no mean: ${cause}` };
  }
  return compareWithLimit(limit, 'mean', aggregate.mean, aggregate.interval);
}

function compareWithLimit(
  { gate, metric, value }: CheckedLimit,
  noun: string,
  figure: number,
  interval?: Aggregate['interval'],
): GateResult {
  const passed = (gate === 'min' ? value - figure : figure - value) <= ROUNDING * Math.abs(value);
  const relation = { min: passed ? 'at least' : 'below', max: passed ? 'at most' : 'above' }[gate];
  // "0.8 is below 0.8" would help nobody.
  const shown = !passed && formatNumber(figure) === formatNumber(value) ? figure : formatNumber(figure);
  const range = interval ? ` (95% interval ${formatInterval(interval)})` : '';
  return { gate, metric, passed, message: `the ${noun} ${shown} is ${relation} ${value}${range}` };
}

function checkCoverage(aggregate: Aggregate, minimum: number): GateResult {
  const { metric, coverage, scored } = aggregate;
  const gaps = (['errored', 'skipped', 'pending'] as const)
    .filter((state) => aggregate[state] > 0)
    .map((state) => `, ${aggregate[state]} ${state}`);
  return {
    gate: 'coverage',
    metric,
    passed: coverage >= minimum,
    message: `${scored} of ${plural(countScores(aggregate), 'row')} scored (${formatShare(coverage)}${gaps.join('')}); ${formatShare(minimum)} needed`,
  };
}
