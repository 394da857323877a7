import { z } from 'zod';
import { traceCaseSchema } from '../cases/case.js';
import { describeSteps, type Step } from '../cases/steps.js';
import type { Budget } from '../judges/billing/budget.js';
import type { Ledger } from '../judges/billing/ledger.js';
import { createJudging } from '../judges/judging.js';
import { scoreJobs } from '../metrics/scoring.js';
import { scoreSchema } from '../scores/score.js';
import type { Trace } from '../traces/span.js';
import { watchesFlow } from './monitor.js';
import { type MonitorSettings, type RunJobs, type ScoredCase, scoreTraces } from './score-traces.js';
import { whyNotProduction } from './select.js';

export const caseViewSchema = traceCaseSchema.extend({
  scores: z.array(scoreSchema),
  /** What each monitor of the present config makes of the case, and so why there is a score or none. */
  monitors: z.array(
    z.object({
      name: z.string(),
      metrics: z.array(z.string()),
      /** Present if it scores the case's session, and not the case. */
      per: z.literal('session').optional(),
      outcome: z.enum(['ignored', 'unsampled', 'sampled', 'failed']),
      reason: z.string(),
      /** It watches this flow, and the case is from production. The others' reasons say nothing of this case. */
      relevant: z.boolean(),
    }),
  ),
  /** Why no monitor is relevant, if none is. */
  unmonitored: z.string().optional(),
  /** Metrics that the present config would score anew: their score is missing, or was made from something else. */
  outdated: z.array(z.string()),
});
export type CaseView = z.infer<typeof caseViewSchema>;

export function caseView({
  traceCase: { attributes, ...traceCase },
  selections,
  scores,
}: ScoredCase): CaseView {
  const monitors = selections.map(({ monitor, outcome, reason }) => ({
    name: monitor.name,
    metrics: monitor.metrics.map(({ name }) => name),
    per: monitor.per === 'session' ? monitor.per : undefined,
    outcome,
    reason,
    relevant: traceCase.origin === 'production' && watchesFlow(monitor, traceCase),
  }));
  const inner = traceCase.outermost ? '' : ', which ran inside another';
  const unmonitored = monitors.some(({ relevant }) => relevant)
    ? undefined
    : (whyNotProduction(traceCase.origin) ??
      `No monitor of the config watches the flow "${traceCase.flow}"${inner}.`);
  return { ...traceCase, scores, monitors, unmonitored, outdated: [] };
}

export interface Preview {
  steps: Step[];
  /** Outermost first. */
  cases: CaseView[];
}

export const SAVES_NOTHING: Ledger = {
  check: () => Promise.resolve({ cached: [] }),
  record: () => Promise.resolve(),
};

/** Runs metrics at once, judges too, with no cache and no record of the spending. */
export function scoreNow({ budget }: { budget: Budget }): RunJobs {
  const judging = createJudging({ ledger: SAVES_NOTHING, budget, account: 'runs', cache: false });
  return (jobs) => scoreJobs(jobs, { judging });
}

/** What a config makes of a trace, by the worker's own code. Sampling is left out, so every covered case is scored. */
export async function previewTrace(
  trace: Trace,
  config: MonitorSettings & { budget: Budget },
  settled: boolean,
): Promise<Preview> {
  const monitors = config.monitors.map((monitor) => ({ ...monitor, sample: 1 }));
  const stored = { trace, settled };
  const [scored] = await scoreTraces([stored], { extractors: config.extractors, monitors }, scoreNow(config));
  return { steps: describeSteps(trace), cases: scored?.cases.map(caseView) ?? [] };
}
