// The one way that rows are evaluated, in workers and in the CLI.
import { once } from 'node:events';
import pLimit from 'p-limit';
import pMap, { pMapIterable } from 'p-map';
import { scoreJobs } from '../metrics/scoring.js';
import type { Score } from '../scores/score.js';
import { jobsOf, scoresOfJobs } from './conversations/cases.js';
import { type Evaluation, isSlow, metricsOwed } from './evaluation.js';
import { resetFailed } from './infer.js';
import type { NamedMetric } from './metrics.js';
import type { RunRow } from './run.js';

export const ROWS_PER_BATCH = 1000;
/** For each call of the target that may be under way, this many rows may be on their way to their scores. */
const ROWS_AHEAD = 20;
const ROWS_IN_FIRST_BATCH = 64;
/** Batches grow while they take less than this, so a metric that turns out to be slow still shows its progress. */
const QUICK_BATCH_MS = 400;

export interface RowWatcher {
  /** Told of each change to a row. A row is `finished` once this pass has nothing more to do for it. */
  onChange?(index: number, finished: boolean): void;
  /** Once it says no, no more calls or scores are begun, and those under way are finished. */
  goOn?(): boolean;
  /** The rows that this pass has already finished. */
  skip?(index: number): boolean;
}

type Keep = (index: number, row: RunRow, finished: boolean) => void;

/** The row with these metrics' scores in place of their old ones. A metric that has not answered keeps what it had. */
function withScores(row: RunRow, metrics: NamedMetric[], results: (Score[] | undefined)[]): RunRow {
  const kept = row.scores.filter(
    ({ metric }) => !metrics.some(({ name }, at) => name === metric && results[at]),
  );
  const added = metrics.flatMap(({ name }, at) =>
    (results[at] ?? []).map((score) => (score.metric === name ? score : { ...score, metric: name })),
  );
  return { ...row, scores: [...kept, ...added] };
}

/** Keeps each score as it comes, so that one call which hangs costs none of the others. */
async function scoreSlowRow(index: number, row: RunRow, evaluation: Evaluation, keep: Keep): Promise<void> {
  const { fieldsOf, cancellation } = evaluation;
  const owed = metricsOwed(row, evaluation);
  const fields = fieldsOf(row);
  const results: (Score[] | undefined)[] = [];
  let left = owed.length;
  if (left === 0) keep(index, row, true);
  await Promise.all(
    owed.map(async ({ metric }, at) => {
      const jobs = jobsOf(metric, fields);
      const scores = scoresOfJobs(jobs, await scoreJobs(jobs, evaluation));
      // The cancellation may itself have caused the error, by refusing a call to the judge.
      if (cancellation.requested.aborted && scores.some(({ state }) => state === 'errored')) return;
      results[at] = scores;
      keep(index, withScores(row, owed, results), --left === 0);
    }),
  );
}

/** Rows that wait for a target or a judge go one by one, and finish in any order. */
async function evaluateOneByOne(
  owed: [number, RunRow][],
  evaluation: Evaluation,
  goOn: () => boolean,
  keep: Keep,
): Promise<void> {
  const { infer, retry, concurrency, cancellation } = evaluation;
  // Each step has its own limit, so that a row which waits for its trace or its judge holds up no call of the target.
  const [calling, scoring] = [pLimit(concurrency), pLimit(concurrency)];
  async function evaluate(index: number, given: RunRow): Promise<void> {
    let row = infer && retry ? resetFailed(given) : given;
    if (infer && row.awaitsTarget) {
      const answered = await calling(() => (goOn() ? infer.call(row) : undefined));
      if (!answered) return;
      keep(index, (row = answered), false);
    }
    if (infer && row.awaitsTrace) keep(index, (row = await infer.complete(row)), false);
    await scoring(() => (goOn() ? scoreSlowRow(index, row, evaluation, keep) : undefined));
  }
  const failures: unknown[] = [];
  async function begin([index, row]: [number, RunRow]): Promise<void> {
    if (!goOn()) return;
    // A fault that every row would meet ends the pass, but the other rows first get to keep what they have.
    await evaluate(index, row).catch((error: unknown) => {
      if (!cancellation.requested.aborted) failures.push(error);
      cancellation.request();
    });
  }
  await untilAbandoned(
    pMap(owed, begin, { concurrency: concurrency * (infer ? ROWS_AHEAD : 1) }),
    evaluation,
  );
  if (failures.length > 0) throw failures[0];
}

function untilAbandoned(work: Promise<unknown>, { cancellation }: Evaluation): Promise<unknown> {
  return Promise.race([work, once(cancellation.abandoned, 'abort')]);
}

async function scoreBatch(rows: [number, RunRow][], evaluation: Evaluation): Promise<[number, RunRow][]> {
  const owed = rows.map(([index, row]) => {
    const [metrics, fields] = [metricsOwed(row, evaluation), evaluation.fieldsOf(row)];
    return { index, row, metrics, jobs: metrics.map(({ metric }) => jobsOf(metric, fields)) };
  });
  const results = await scoreJobs(
    owed.flatMap(({ jobs }) => jobs.flat()),
    evaluation,
  );
  let next = 0;
  return owed.map(({ index, row, metrics, jobs }) => [
    index,
    withScores(
      row,
      metrics,
      jobs.map((own) => scoresOfJobs(own, results.slice(next, (next += own.length)))),
    ),
  ]);
}

/** Rows that wait for nothing are scored many at once, and finish in order. */
async function evaluateInBatches(
  owed: [number, RunRow][],
  evaluation: Evaluation,
  goOn: () => boolean,
  keep: Keep,
): Promise<void> {
  const allBuiltIn = evaluation.metrics.every(({ metric }) => metric.builtIn);
  let size = allBuiltIn ? ROWS_PER_BATCH : ROWS_IN_FIRST_BATCH;
  function* batches(): Generator<[number, RunRow][]> {
    for (let start = 0; start < owed.length && goOn();) yield owed.slice(start, (start += size));
  }
  async function score(batch: [number, RunRow][]): Promise<[number, RunRow][]> {
    const start = Date.now();
    const scored = await scoreBatch(batch, evaluation);
    if (Date.now() - start < QUICK_BATCH_MS) size = Math.min(4 * size, ROWS_PER_BATCH);
    return scored;
  }
  // A second batch keeps a built-in's own worker busy. It would double the calls that a user's metric gets at once.
  for await (const batch of pMapIterable(batches(), score, {
    concurrency: allBuiltIn ? 2 : 1,
    backpressure: 2,
  }))
    for (const [index, row] of batch) keep(index, row, true);
}

/** Puts each row's results into `rows` as they come, in any order. */
export async function evaluateRows(
  rows: RunRow[],
  evaluation: Evaluation,
  watcher: RowWatcher = {},
): Promise<void> {
  const { metrics, infer, cancellation } = evaluation;
  const owed = [...rows.entries()].filter(([index]) => !watcher.skip?.(index));
  const goOn = (): boolean => !cancellation.requested.aborted && watcher.goOn?.() !== false;
  const keep: Keep = (index, row, finished) => {
    if (cancellation.abandoned.aborted) return;
    rows[index] = row;
    watcher.onChange?.(index, finished);
  };
  await (isSlow(metrics, infer !== undefined)
    ? evaluateOneByOne(owed, evaluation, goOn, keep)
    : untilAbandoned(evaluateInBatches(owed, evaluation, goOn, keep), evaluation));
}
