import type { Aggregate } from '../scores/aggregate.js';
import { formatInterval, formatNumber, formatP, formatShare, formatSigned } from '../scores/format.js';
import { countScores } from '../scores/tally.js';
import type { Comparison, MetricComparison, RowChange } from './comparison.js';
import type { GateResult } from './gates.js';

/** What the terminal and Markdown both show. */
export interface Table {
  header: string[];
  rows: string[][];
}

const CATEGORIES_SHOWN = 3;

export function describeValue({ mean, categories, versions }: Aggregate): string {
  const shares = categories?.map(({ category, share }) => `${category} ${formatShare(share)}`) ?? [];
  const more = shares.length > CATEGORIES_SHOWN ? ', …' : '';
  const value = categories ? shares.slice(0, CATEGORIES_SHOWN).join(', ') + more : formatNumber(mean);
  return versions ? `${value} (${versions.length} versions mixed)` : value;
}

/** For a single cell: the value, then its interval and how many of the scores it rests on. */
export function describeAggregate(aggregate: Aggregate): string {
  const interval = aggregate.interval ? `${formatInterval(aggregate.interval)}, ` : '';
  return `${describeValue(aggregate)} (${interval}${aggregate.scored} of ${countScores(aggregate)})`;
}

export function aggregateTable(aggregates: Aggregate[]): Table {
  return {
    header: ['Metric', 'Mean', '95% interval', 'Scored', 'Errored', 'Skipped'],
    rows: aggregates.map((aggregate) => [
      aggregate.metric,
      describeValue(aggregate),
      formatInterval(aggregate.interval),
      `${aggregate.scored} of ${countScores(aggregate)}`,
      String(aggregate.errored),
      String(aggregate.skipped),
    ]),
  };
}

function labelOf({ metric, on, direction }: MetricComparison): string {
  if (on === 'passRate') return `${metric} (pass rate)`;
  return direction === 'lower' ? `${metric} (lower is better)` : metric;
}

export function comparisonTable({ metrics, cost }: Comparison): Table {
  const dollars = cost && { ...cost, metric: 'cost a row, in $' };
  return {
    header: [
      'Metric',
      'Pairs',
      'Baseline',
      'Candidate',
      'Difference',
      '95% interval',
      'Adjusted p',
      'Verdict',
    ],
    rows: metrics
      .concat(dollars ?? [])
      .map((each) => [
        labelOf(each),
        String(each.pairs),
        formatNumber(each.baselineMean),
        formatNumber(each.candidateMean),
        formatSigned(each.difference),
        formatInterval(each.interval, formatSigned),
        formatP(each.adjustedP),
        each.verdict,
      ]),
  };
}

export function changesTable(rows: RowChange[]): Table {
  return {
    header: ['Row', 'Metric', 'Baseline', 'Candidate'],
    rows: rows.flatMap(({ id, changes }) =>
      changes.map(({ metric, baseline, candidate }) => [
        id,
        metric,
        ...[baseline, candidate].map((value) => (value === null ? 'no score' : formatNumber(value))),
      ]),
    ),
  };
}

export function warningsOf({ metrics, cost, warnings }: Comparison): string[] {
  return [
    ...warnings,
    ...metrics
      .concat(cost ?? [])
      .flatMap((each) => each.warnings.map((warning) => `${each.metric}: ${warning}`)),
  ];
}

export function gateName({ gate, metric }: GateResult): string {
  return metric === undefined ? gate : `${metric} ${gate}`;
}
