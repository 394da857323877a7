// The changes of a run's state. Each shares its commit with the change to the run's tasks.
import { type Run, type RunMetric, withMetrics } from '../../core/runs/run.js';
import { durationOf, isActive } from '../../core/runs/state.js';
import { belongsTo } from '../../core/scores/keys.js';
import { InputError } from '../../core/support/errors.js';
import { cap } from '../../core/support/text.js';
import { commit, type Database, retryOnConflict, type Write } from '../../platform/firestore/database.js';
import { logFailure } from '../../platform/log.js';
import type { Services } from '../../platform/services.js';
import { deleteRunWrite, readRun, replaceRunWrite, type StoredRun } from './store/runs.js';
import { countRows, deleteRows } from './store/shards.js';
import { deleteTasksWrite, putTaskWrite, type Task, taskIdOf } from './store/tasks.js';

const MAX_ERROR_LENGTH = 2000;

/** One evaluation of a run's rows: the first, a retry, or one that adds metrics. */
export interface Pass {
  metrics: string[];
  retry?: boolean;
  callsTarget?: boolean;
  context?: unknown;
}

export function firstTask(
  { pace }: Services,
  { id, runner }: Run,
  { metrics, retry = false, callsTarget = false, context }: Pass,
): Task {
  return {
    runId: id,
    lane: 0,
    runner,
    position: 0,
    end: 0,
    metrics,
    retry,
    callsTarget,
    context: JSON.stringify(context) ?? null,
    holder: null,
    dueAt: Date.now() + pace.overdueMs,
    attempts: 0,
  };
}

/** A message that is lost only costs time, since the sweep finds the task. */
export function publishTask({ queue }: Services, task: Pick<Task, 'runId' | 'lane'>): Promise<void> {
  return queue
    .publish('shards', { taskId: taskIdOf(task) })
    .catch((error: unknown) => logFailure('A shard could not be queued.', error, { runId: task.runId }));
}

export async function requireRun(db: Database, runId: string): Promise<StoredRun> {
  const stored = await readRun(db, runId);
  if (!stored) throw new InputError(`There is no run ${cap(runId, 200)}.`, 404);
  return stored;
}

/** Whether the run has figures to go back to. One that is done between the server's part and the CLI's has not. */
function isComplete({ state, unfinished, metrics, aggregates }: Run): boolean {
  const isCounted = (name: string): boolean => aggregates.some(({ metric }) => belongsTo(metric, name));
  return state === 'done' && (unfinished !== undefined || metrics.every(isCounted));
}

/** The run as it begins another pass, with these metrics among its own. Its figures are put aside while its rows change. */
export function reopened(run: Run, runner: Run['runner'], added: RunMetric[] = []): Run {
  return {
    ...run,
    ...withMetrics(run, added),
    ...(!isActive(run) && { resumedAt: Date.now(), durationMs: durationOf(run) }),
    earlierAggregates: isComplete(run) ? run.aggregates : run.earlierAggregates,
    state: runner === 'server' ? 'queued' : 'running',
    runner,
    rowsDone: 0,
    rowsFailed: 0,
    aggregates: [],
    labelled: undefined,
    error: undefined,
    unfinished: undefined,
    finishedAt: undefined,
  };
}

export function ended(run: Run, state: 'done' | 'failed' | 'cancelled', error?: string): Run {
  const finishedAt = Date.now();
  return {
    ...run,
    state,
    error: error && cap(error, MAX_ERROR_LENGTH),
    finishedAt,
    durationMs: (run.durationMs ?? 0) + finishedAt - (run.resumedAt ?? run.createdAt),
    cancelling: undefined,
    earlierAggregates: undefined,
  };
}

/** Makes `task` the run's only one. */
export function passWrites(db: Database, stored: StoredRun, run: Run, task: Task): Write[] {
  return [replaceRunWrite(db, stored, run), deleteTasksWrite(db, run.id, 1), putTaskWrite(db, task)];
}

export function endWrites(db: Database, stored: StoredRun, run: Run): Write[] {
  return [replaceRunWrite(db, stored, run), deleteTasksWrite(db, run.id)];
}

/** Refuses a run that is still going, or that can never be finished. */
export async function requireReopenable(db: Database, run: Run): Promise<void> {
  if (isActive(run))
    throw new InputError(`Run ${run.id} is still ${run.state}. Wait for it, or cancel it.`, 409);
  if (run.state !== 'done' && (run.rows === 0 || (await countRows(db, run.id)) < run.rows)) {
    throw new InputError(`Run ${run.id} stopped before all its rows were stored. Start a new run.`, 409);
  }
}

/** The document goes last, so that a deletion which is interrupted can be seen and repeated. */
export async function deleteRun({ db }: Services, runId: string): Promise<void> {
  await retryOnConflict(async () => {
    const stored = await requireRun(db, runId);
    const run = ended({ ...stored.run, aggregates: [] }, 'failed', 'It is being deleted.');
    await commit(db, endWrites(db, stored, run));
  });
  await deleteRows(db, runId);
  await commit(db, [deleteRunWrite(db, runId)]);
}
