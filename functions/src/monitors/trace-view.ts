import { z } from 'zod';
import type { Config } from '../config/config.js';
import { traceCaseSchema } from '../extract/case.js';
import { describeSteps, stepSchema } from '../extract/steps.js';
import { type Score, scoreSchema } from '../metrics/score.js';
import { reviewSchema } from '../stats/review.js';
import type { Span, SpanLog } from '../traces/span.js';
import { type TraceRecord, traceSummarySchema } from './record.js';
import { type ScoredCase, scoreTraces, type StoredTrace } from './score-traces.js';

export const caseViewSchema = traceCaseSchema.extend({
  scores: z.array(scoreSchema),
  /** What each monitor of the present config makes of the case, and so why there is a score or none. */
  monitors: z.array(
    z.object({
      name: z.string(),
      metrics: z.array(z.string()),
      outcome: z.enum(['ignored', 'unsampled', 'sampled', 'failed']),
      reason: z.string(),
    }),
  ),
  /** Metrics that the present config would score anew: their score is missing, or was made from something else. */
  outdated: z.array(z.string()),
});
export type CaseView = z.infer<typeof caseViewSchema>;

export const traceViewSchema = traceSummarySchema.extend({
  traceId: z.string(),
  spans: z.array(z.custom<Span>()),
  logs: z.array(z.custom<SpanLog>()).optional(),
  steps: z.array(stepSchema),
  cases: z.array(caseViewSchema),
  reviews: z.array(reviewSchema),
});
export type TraceView = z.infer<typeof traceViewSchema>;

export function caseView({ found: { attributes, ...found }, selections, scores }: ScoredCase): CaseView {
  const monitors = selections.map(({ monitor, outcome, reason }) => ({
    name: monitor.name,
    metrics: monitor.metrics.map(({ name }) => name),
    outcome,
    reason,
  }));
  return { ...found, scores, monitors, outdated: [] };
}

function outdatedMetrics({ selections, scores: valid }: ScoredCase, stored: Score[]): string[] {
  const owed = selections
    .filter(({ outcome }) => outcome === 'sampled')
    .flatMap(({ monitor }) => monitor.metrics);
  const isCurrent = (score: Score): boolean =>
    valid.some(
      ({ metric, version, inputHash }) =>
        metric === score.metric && version === score.version && inputHash === score.inputHash,
    );
  return [...new Set(owed.map(({ name }) => name))].filter(
    (name) => !stored.some((score) => score.metric === name && isCurrent(score)),
  );
}

/** A trace's cases as the present config cuts them, with the scores that are stored. It runs no metric. */
export async function viewTrace(
  stored: StoredTrace & { record: TraceRecord },
  config: Config,
): Promise<TraceView> {
  const { trace, record } = stored;
  const [scored] = await scoreTraces([stored], config, (jobs) => Promise.resolve(jobs.map(() => [])));
  const recorded = new Map(record.cases.map(({ spanId, scores }) => [spanId, scores]));
  return {
    ...trace,
    name: scored?.name ?? '',
    start: scored?.start ?? 0,
    durationMs: scored?.durationMs,
    spanCount: trace.spans.length,
    status: scored?.complete ? 'complete' : stored.settled ? 'incomplete' : 'waiting',
    steps: describeSteps(trace),
    cases: (scored?.cases ?? []).map((each) => {
      const scores = recorded.get(each.found.spanId) ?? [];
      return { ...caseView(each), scores, outdated: outdatedMetrics(each, scores) };
    }),
    reviews: record.reviews ?? [],
  };
}
