import type { Config } from '../config/config.js';
import { describeSteps, type Step } from '../extract/steps.js';
import { createJudging } from '../metrics/judges/create-judging.js';
import type { Ledger } from '../metrics/judges/ledger.js';
import { scoreJobs } from '../metrics/scoring.js';
import type { Trace } from '../traces/span.js';
import { spanLimitFault } from './advance.js';
import { type RunJobs, scoreTraces } from './score-traces.js';
import { type CaseView, caseView } from './trace-view.js';

export interface Preview {
  steps: Step[];
  /** Outermost first. */
  cases: CaseView[];
}

const SAVES_NOTHING: Ledger = {
  check: () => Promise.resolve({ cached: [] }),
  record: () => Promise.resolve(),
};

/** Runs metrics at once, judges too, with no cache and no record of the spending. */
export function scoreNow({ budget }: Config): RunJobs {
  const judging = createJudging({ ledger: SAVES_NOTHING, budget, account: 'runs', cache: false });
  return (jobs) => scoreJobs(jobs, { judging });
}

/** What a config makes of a trace, by the worker's own code. Sampling is left out, so every covered case is scored. */
export async function previewTrace(trace: Trace, config: Config, settled: boolean): Promise<Preview> {
  const monitors = config.monitors.map((monitor) => ({ ...monitor, sample: 1 }));
  const stored = { trace, settled, fault: spanLimitFault(trace.spans.length) };
  const [scored] = await scoreTraces([stored], { extractors: config.extractors, monitors }, scoreNow(config));
  return { steps: describeSteps(trace), cases: scored?.cases.map(caseView) ?? [] };
}
