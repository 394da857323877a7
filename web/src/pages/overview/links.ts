import type { Aggregate } from '../../../../functions/src/core/scores/aggregate.js';
import { FEEDBACK_PREFIX } from '../../../../functions/src/core/scores/feedback.js';
import { type Period, PERIOD_MS } from '../../../../functions/src/core/support/time.js';
import { toIso } from '../../lib/format.js';
import type { View } from '../../lib/view.js';

export function tracesOfPeriod(flow: string, start: number, period: Period): View {
  return { flow, origin: 'production', from: toIso(start), to: toIso(start + PERIOD_MS[period]) };
}

/** The cases that failed the metric where any did, and the worst first in any case. */
export function evidenceOf({ metric, passRate, source }: Aggregate): View {
  if (source) return { sort: FEEDBACK_PREFIX + metric, where: `${FEEDBACK_PREFIX}${metric}!=` };
  return { sort: metric, failing: passRate?.failed ? metric : undefined };
}
