import { withoutEvidence } from '../../metrics/score.js';
import type { Work } from '../../runs/evaluate.js';
import { logMetrics } from '../../runs/logged.js';
import type { Run, RunRow } from '../../runs/run.js';
import { aggregateRows } from '../../stats/aggregate.js';
import type { Database } from '../../store/database.js';
import { deleteReplacedPages, readRunRows } from '../../store/runs/shards.js';
import { InputError } from '../../support/errors.js';
import { ended } from './lifecycle.js';

/** Enough of a row to count it. */
function outline({ id, error, scores }: RunRow): RunRow {
  return { id, error, scores: scores.map(withoutEvidence) };
}

/** The run once it is done, with figures from its stored rows. The metrics of `work` log theirs too. */
export async function summarise(db: Database, run: Run, work?: Work): Promise<Run> {
  const whole = work?.metrics.some(({ metric }) => metric.aggregate);
  const rows: RunRow[] = [];
  const read = async (): Promise<void> => {
    for await (const page of readRunRows(db, run.id))
      for (const row of page) rows.push(whole ? row : outline(row));
  };
  await Promise.all([read(), deleteReplacedPages(db, run.id)]);
  if (rows.length !== run.rows)
    throw new InputError(`${rows.length} of the run's ${run.rows} rows are stored.`, 409);
  return {
    ...ended(run, 'done'),
    ...(work && (await logMetrics(rows, work, run))),
    rowsDone: rows.length,
    rowsFailed: rows.filter(({ error }) => error !== undefined).length,
    aggregates: aggregateRows(rows),
  };
}
