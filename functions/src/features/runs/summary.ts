// The figures that a run has when a pass ends.
import { isDeepStrictEqual } from 'node:util';
import { costOfRows } from '../../core/prices/cost.js';
import { labelCell, labelReader } from '../../core/reviews/label-column.js';
import { forLabels, measureLabelled } from '../../core/reviews/labelled.js';
import type { Work } from '../../core/runs/evaluation.js';
import { logMetrics, type Logs } from '../../core/runs/logged.js';
import type { Run, RunRow } from '../../core/runs/run.js';
import { type Aggregate, aggregateRows, withinRanges } from '../../core/scores/aggregate.js';
import { scoreNameWarnings } from '../../core/scores/bounded-names.js';
import { belongsTo } from '../../core/scores/keys.js';
import { withoutEvidence } from '../../core/scores/score.js';
import { InputError } from '../../core/support/errors.js';
import { isPassing } from '../../platform/faults.js';
import type { Database } from '../../platform/firestore/database.js';
import { ended } from './lifecycle.js';
import { deleteReplacedPages, readRunRows } from './store/shards.js';

/** Enough of a row to count it. */
function outline(row: RunRow, labels: string | undefined): RunRow {
  const { id, error, cost, scores } = row;
  if (labels === undefined) return { id, error, cost, scores: scores.map(withoutEvidence) };
  return { id, error, cost, scores: scores.map(forLabels), columns: { [labels]: labelCell(row, labels) } };
}

function labelledOf({ labels, labelThreshold, metricVersions }: Run, rows: RunRow[]): Run['labelled'] {
  if (labels === undefined) return undefined;
  const source = { valuesOf: labelReader(rows, labels), noun: 'label', reviewThreshold: labelThreshold };
  return measureLabelled(rows, metricVersions, source);
}

async function withFigures(db: Database, run: Run, work?: Work): Promise<Run> {
  const whole = work?.metrics.some(({ metric }) => metric.aggregate);
  const rows: RunRow[] = [];
  for await (const page of readRunRows(db, run.id))
    for (const row of page) rows.push(whole ? row : outline(row, run.labels));
  if (rows.length !== run.rows)
    throw new InputError(`${rows.length} of the run's ${run.rows} rows are stored.`, 409);
  const declared = run.metricVersions.map((each) => ({ ...each, name: each.metric }));
  const aggregates = withinRanges(aggregateRows(rows), declared);
  return {
    ...ended(run, 'done'),
    ...(work && (await logMetrics(rows, work, run))),
    rowsDone: rows.length,
    rowsFailed: rows.filter(({ error }) => error !== undefined).length,
    aggregates,
    ...costOfRows(rows),
    labelled: labelledOf(run, rows),
    warnings: [...new Set([...run.warnings, ...scoreNameWarnings(aggregates)])],
  };
}

/** The run once it is done, with figures from its stored rows. The metrics of `work` log theirs too. */
export async function summarise(db: Database, run: Run, work?: Work): Promise<Run> {
  const [done] = await Promise.all([withFigures(db, run, work), deleteReplacedPages(db, run.id)]);
  return done;
}

/** What a metric logged holds only while its scores are those that it saw. Its code may not be here to run again. */
function standingLogs({ logged, loggedDetails, aggregates }: Run, earlier: Aggregate[]): Logs {
  const figuresOf = (all: Aggregate[], name: string): unknown =>
    all.flatMap(({ metric, scored, errored, version }) =>
      belongsTo(metric, name) ? [scored, errored, version] : [],
    );
  const stale = [...new Set([...logged, ...loggedDetails].map(({ metric }) => metric))].filter(
    (name) => !isDeepStrictEqual(figuresOf(aggregates, name), figuresOf(earlier, name)),
  );
  const stands = ({ metric }: { metric: string }): boolean => !stale.includes(metric);
  const error = 'Some scores have changed since it ran. Retry the run to log its figures again.';
  return {
    logged: logged.filter(stands),
    loggedDetails: [...loggedDetails.filter(stands), ...stale.map((metric) => ({ metric, error }))],
  };
}

/** The run once its pass has been cancelled, or has failed with `error`. A run that was done before is done again. */
export async function stopped(db: Database, run: Run, error?: string): Promise<Run> {
  const early = error === undefined || run.cancelling ? ended(run, 'cancelled') : ended(run, 'failed', error);
  if (!run.earlierAggregates) return early;
  try {
    // Replaced pages stay for now, because a worker that has not stopped yet may be about to name one.
    const done = await withFigures(db, run);
    const how = early.error === undefined ? 'was cancelled.' : `failed. ${early.error}`;
    const unfinished = `After ${run.rowsDone} of ${run.rows} rows, the latest pass over this run ${how}`;
    return { ...done, ...standingLogs(done, run.earlierAggregates), unfinished };
  } catch (fault) {
    if (isPassing(fault)) throw fault;
    return early;
  }
}
