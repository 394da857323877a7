import { formatNumber, formatShare } from '../../functions/src/stats/format.js';
import { belongsTo } from '../../functions/src/stats/metric-names.js';
import { describeAggregate } from '../../functions/src/stats/report.js';
import type { Series, Traffic } from '../../functions/src/stats/series.js';
import { InputError } from '../../functions/src/support/errors.js';
import { suggest } from '../../functions/src/support/text.js';
import type { ResponseOf } from '../../sdk/client.js';
import { print } from '../output/print.js';
import { type Cell, printTable } from '../output/table.js';
import { formatTime } from '../traces/format.js';

export function printSeries(
  { series, period, from, to }: ResponseOf<'GET /api/v1/series'>,
  metric?: string,
): void {
  if (series.length === 0) return print(`No production cases from ${from} to ${to}.`);
  const keys = [...new Set(series.flatMap(({ total }) => total.metrics.map((each) => each.metric)))];
  const shown = keys.filter((key) => metric === undefined || belongsTo(key, metric));
  if (metric !== undefined && shown.length === 0) {
    throw new InputError(`No score of "${metric}" lies in this range. ${suggest(metric, keys)}`);
  }
  for (const each of series) {
    const title = titleOf(each);
    if (title) print(`\n${title}`, 'bold');
    const columns = shown.filter((key) => each.total.metrics.some((aggregate) => aggregate.metric === key));
    printTable(
      [
        period === 'day' ? 'Day (UTC)' : 'Hour (UTC)',
        'Cases',
        'Errors',
        'p50 ms',
        'p95 ms',
        'Tokens',
        ...columns,
      ],
      [
        ...each.points.map((point) => [
          formatTime(point.start).slice(0, period === 'day' ? 10 : 16),
          ...cellsOf(point, columns),
        ]),
        ['Total', ...cellsOf(each.total, columns)],
      ],
    );
  }
}

function titleOf({ flow, release }: Series): string | undefined {
  if (release === undefined) return flow;
  return release === null ? 'No release' : `Release ${release}`;
}

function cellsOf(traffic: Traffic, keys: string[]): Cell[] {
  const { cases, errorRate, latencyMs, inputTokens, outputTokens, metrics } = traffic;
  return [
    cases,
    errorRate === null ? '–' : `${traffic.errors} (${formatShare(errorRate)})`,
    ...[latencyMs?.p50, latencyMs?.p95].map((ms) => formatNumber(ms === undefined ? null : Math.round(ms))),
    inputTokens + outputTokens,
    ...keys.map((key) => {
      const aggregate = metrics.find(({ metric }) => metric === key);
      return aggregate ? describeAggregate(aggregate) : '–';
    }),
  ];
}

export function printAlerts({ alerts, events }: ResponseOf<'GET /api/v1/alerts'>): void {
  if (alerts.length === 0) print('No monitor has an `alert`.');
  else {
    printTable(
      ['Status', 'Flow', 'Condition', 'Metric', 'Since'],
      alerts.map(({ status, flow, condition, metric, since }) => [
        { text: status, style: status === 'firing' ? 'red' : undefined },
        flow,
        condition,
        metric,
        formatTime(since),
      ]),
    );
  }
  for (const { at, status, flow, message, traceIds, deliveryError } of events.slice(0, 10)) {
    print(`\n${formatTime(at)}  ${status} on ${flow}: ${message}`);
    if (traceIds.length > 0) print(`  Worst traces: ${traceIds.join(' ')}`);
    if (deliveryError) print(`  Not delivered. ${deliveryError}`, 'yellow');
  }
}
