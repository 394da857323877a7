import { describeValue } from '../../functions/src/core/comparisons/report.js';
import { loggedByKey } from '../../functions/src/core/runs/logged.js';
import type { Run, RunRow } from '../../functions/src/core/runs/run.js';
import { whyNothingScored } from '../../functions/src/core/runs/state.js';
import type { Aggregate } from '../../functions/src/core/scores/aggregate.js';
import {
  describeCost,
  formatDollars,
  formatInterval,
  formatNumber,
  formatShare,
  isConfusion,
} from '../../functions/src/core/scores/format.js';
import { scoreKey } from '../../functions/src/core/scores/keys.js';
import { groupBy } from '../../functions/src/core/support/collections.js';
import { cap, plural } from '../../functions/src/core/support/text.js';
import { type Cell, note, print, printTable } from '../output/print.js';
import { printLabelled } from '../reviews/corrected.js';
import type { ConnectedServer } from '../server/connect.js';

const PROBLEMS_SHOWN = 8;

function linkTo({ kind, url }: ConnectedServer, { id }: Run): string | undefined {
  return kind === 'temporary' ? undefined : `${url}/runs/${encodeURIComponent(id)}`;
}

export function summaryJson(server: ConnectedServer, run: Run): Record<string, unknown> {
  const { id, aggregates, metrics, ...rest } = run;
  return { runId: id, ...rest, metrics: aggregates, logged: loggedByKey(run), url: linkTo(server, run) };
}

export function describeSource({ target, dataset, datasetVersion, file, traces, run }: Run): string {
  const data = dataset === undefined ? (traces ? 'traces' : file) : `${dataset}@${datasetVersion ?? '?'}`;
  const outputs = target ?? (run && `run ${run}`);
  return [outputs, data].filter(Boolean).join(' on ');
}

function tableRow(aggregate: Aggregate): Cell[] {
  const { metric, interval, passRate, scored, skipped, errored } = aggregate;
  return [
    metric,
    describeValue(aggregate),
    formatInterval(interval),
    passRate ? formatShare(passRate.rate) : '–',
    scored,
    { text: String(skipped), style: skipped > 0 ? 'yellow' : undefined },
    { text: String(errored), style: errored > 0 ? 'red' : undefined },
  ];
}

function printConfusion(matrix: unknown): void {
  if (!isConfusion(matrix)) return;
  print('');
  printTable(
    ['True \\ predicted', ...matrix.labels],
    matrix.counts.map((counts, index) => [matrix.labels[index], ...counts]),
  );
}

export function printSummary(server: ConnectedServer, run: Run): void {
  const { id, name, state, rows, rowsDone, rowsFailed, aggregates, error } = run;
  const counts = state === 'done' ? plural(rows, 'row') : `${state}, ${rowsDone} of ${plural(rows, 'row')}`;
  const facts = [describeSource(run), counts, rowsFailed > 0 && `${rowsFailed} failed`];
  print(`Run ${id}${name ? ` (${name})` : ''}: ${facts.filter(Boolean).join(', ')}`, 'bold');
  if (error) print(error, 'red');
  if (run.unfinished) print(`${run.unfinished} To go on: tracegrade runs retry ${id}`, 'yellow');
  const nothing = whyNothingScored(run);
  if (nothing) print(nothing, 'red');
  if (aggregates.length > 0) {
    print('');
    printTable(
      ['Metric', 'Mean', '95% interval', 'Passed', 'Scored', 'Skipped', 'Errored'],
      aggregates.map(tableRow),
    );
  }
  if (run.labelled?.length) {
    print('');
    printLabelled(run.labelled, 'label');
  }
  const { cost = null, unpriced = 0, costPerRow } = run;
  if (costPerRow)
    print(
      `\nThe app's model calls cost ${describeCost({ cost, unpriced }, 'row')}, or ${formatDollars(costPerRow.mean)} a row.`,
    );
  const logged = Object.entries(loggedByKey(run));
  if (logged.length > 0) {
    print('');
    printTable(
      ['Logged', 'Value'],
      logged.map(([key, value]) => [key, formatNumber(value)]),
    );
  }
  for (const { details } of run.loggedDetails) printConfusion(details?.confusionMatrix);
  const link = linkTo(server, run);
  if (link) print(`\n${link}`);
}

/** Says why scores are missing, commonest cause first, with a row to look at for each. */
export function noteProblems(run: Run, rows: RunRow[]): void {
  const problems = rows.flatMap(({ id, error, scores }) =>
    error !== undefined
      ? { id, what: 'The flow failed', reason: error }
      : scores.flatMap((score) =>
          score.state === 'scored'
            ? []
            : { id, what: `${scoreKey(score)} ${score.state}`, reason: score.reason ?? '' },
        ),
  );
  const groups = [...groupBy(problems, ({ what }) => what).values()].sort((a, b) => b.length - a.length);
  for (const group of groups.slice(0, PROBLEMS_SHOWN)) {
    const [first] = group;
    if (!first) continue;
    const example = `${group.length > 1 ? ', such as' : ','} ${cap(first.id, 60)}: ${cap(first.reason.replace(/\s+/g, ' '), 300)}`;
    note(`${first.what} on ${plural(group.length, 'row')}${example}`);
  }
  for (const { metric, error } of run.loggedDetails)
    if (error) note(`The aggregate of ${metric} failed: ${error}`);
}
