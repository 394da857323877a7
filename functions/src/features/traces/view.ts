import { z } from 'zod';
import type { Config } from '../../config/config.js';
import { describeSteps, stepSchema } from '../../core/cases/steps.js';
import type { CatalogueMetric } from '../../core/metrics/catalogue.js';
import { unscored } from '../../core/metrics/verdicts.js';
import { caseView, caseViewSchema } from '../../core/monitors/preview.js';
import { type ScoredCase, scoreTraces, type TraceToScore } from '../../core/monitors/score-traces.js';
import { reviewSchema } from '../../core/scores/review.js';
import { type Score, standingScores } from '../../core/scores/score.js';
import type { Span, SpanLog } from '../../core/traces/span.js';
import { shownCases, type TraceRecord, traceSummarySchema } from './record.js';

export const traceViewSchema = traceSummarySchema.extend({
  traceId: z.string(),
  spans: z.array(z.custom<Span>()),
  logs: z.array(z.custom<SpanLog>()).optional(),
  steps: z.array(stepSchema),
  cases: z.array(caseViewSchema),
  reviews: z.array(reviewSchema),
  session: z
    .object({ sessionId: z.string(), flow: z.string() })
    .optional()
    .describe(
      "Present if the id is that of a session's scores. It then has no spans, and the session is its one case.",
    ),
});
export type TraceView = z.infer<typeof traceViewSchema>;

const NOT_KEPT =
  'The trace has more cases than its record can list. This one counts in the aggregates, but its own scores are not kept, and no judge is asked.';

function owedMetrics({ selections }: ScoredCase): CatalogueMetric[] {
  return [
    ...new Set(
      selections.flatMap(({ outcome, monitor }) =>
        outcome === 'sampled' && monitor.per !== 'session' ? monitor.metrics : [],
      ),
    ),
  ];
}

function outdatedMetrics(scored: ScoredCase, stored: Score[]): string[] {
  return owedMetrics(scored)
    .map(({ name }) => name)
    .filter((name) => {
      const now = scored.scores.find(({ metric }) => metric === name);
      return !now || !standingScores(stored, now);
    });
}

/** A trace's cases as the present config cuts them, with the scores that are stored. It runs no metric. */
export async function viewTrace(
  stored: TraceToScore & { record: TraceRecord },
  config: Config,
): Promise<TraceView> {
  const { trace, record } = stored;
  const [scored] = await scoreTraces([stored], config, (jobs) => Promise.resolve(jobs.map(() => [])));
  const recorded = new Map(shownCases(record).map(({ spanId, scores }) => [spanId, scores]));
  return {
    ...trace,
    name: scored?.name ?? '',
    start: scored?.start ?? 0,
    durationMs: scored?.durationMs,
    spanCount: trace.spans.length,
    status: scored?.complete ? 'complete' : stored.settled ? 'incomplete' : 'waiting',
    steps: describeSteps(trace),
    cases: (scored?.cases ?? []).map((each) => {
      if (record.overflow && !recorded.has(each.traceCase.spanId))
        return {
          ...caseView(each),
          scores: owedMetrics(each).map((metric) => unscored(metric, 'too-large', NOT_KEPT)),
        };
      const scores = recorded.get(each.traceCase.spanId) ?? [];
      return { ...caseView(each), scores, outdated: outdatedMetrics(each, scores) };
    }),
    reviews: record.reviews ?? [],
  };
}
