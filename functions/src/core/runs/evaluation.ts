// What a pass over a run's rows needs. A first pass, a retry and added metrics are all the same thing: a row is given
// whatever it still lacks.
import type { BillingOptions } from '../judges/billing/paid-calls.js';
import type { Judging } from '../judges/judging.js';
import type { CaseRow } from '../metrics/fields.js';
import { standingScores } from '../scores/score.js';
import { type Cancellation, createCancellation } from './cancellation.js';
import { withConversations } from './conversations/play.js';
import { createSimulatedUser } from './conversations/simulated-user.js';
import { createInference, type Inference, type StoredTraces } from './infer.js';
import { judgesOf, type NamedMetric, type RunSettings } from './metrics.js';
import { fieldsReader } from './plan.js';
import type { Run, RunRow } from './run.js';
import type { RunTarget } from './targets/target.js';
import { traceNeedOf } from './trace-wait.js';

export interface Work {
  metrics: NamedMetric[];
  /** Whether failed calls and errored scores are tried again. */
  retry: boolean;
  fieldsOf: (row: RunRow) => CaseRow;
}

export interface Evaluation extends Work {
  /** Absent when the rows bring their outputs. */
  infer?: Inference;
  target?: RunTarget;
  judging: Judging;
  concurrency: number;
  cancellation: Cancellation;
}

/** Whether rows wait for something outside the process. */
export function isSlow(metrics: NamedMetric[], callsTarget: boolean): boolean {
  const mayTakeLong = ({ metric: { paid, timeout, builtIn, from } }: NamedMetric): boolean =>
    paid || (timeout !== undefined && !builtIn && !from);
  return callsTarget || metrics.some(mayTakeLong);
}

/** A metric that has changed scores every row again, so that one mean never mixes two versions. */
export function metricsOwed(row: RunRow, { metrics, retry }: Work): NamedMetric[] {
  const redo = retry ? 'errored' : undefined;
  return metrics.filter(
    ({ name, metric: { version } }) => !standingScores(row.scores, { metric: name, version }, redo),
  );
}

const TARGET_CONCURRENCY = 8;

/** What a worker or the CLI brings to a pass over a run. */
interface EvaluationSetup {
  traces?: StoredTraces;
  config: RunSettings;
  metrics: NamedMetric[];
  target?: RunTarget;
  retry: boolean;
  judgingFor: (options: Pick<BillingOptions, 'cache' | 'signal'>) => Judging;
}

export function createEvaluation(
  run: Run,
  { config, metrics, target, retry, judgingFor, traces }: EvaluationSetup,
): Evaluation {
  const hasOthers = metrics.length < Math.max(run.metrics.length, 1);
  const cancellation = createCancellation();
  const { extractors } = config;
  const signal = cancellation.abandoned;
  // A cache would make repetitions identical.
  const judging = judgingFor({ cache: (run.repetitions ?? 1) === 1, signal: cancellation.requested });
  const judge = run.judge === undefined ? config.judge : judgesOf(config).get(run.judge);
  const need = run.waitForTraces ? 'surely' : traceNeedOf(metrics, hasOthers);
  return {
    metrics,
    retry,
    target,
    cancellation,
    fieldsOf: fieldsReader(run),
    concurrency: run.concurrency ?? (target ? TARGET_CONCURRENCY : config.budget.concurrency),
    judging,
    infer:
      target &&
      withConversations(
        createInference({ runId: run.id, target, extractors, need, traces, signal }),
        createSimulatedUser(judging, { judge }),
      ),
  };
}
