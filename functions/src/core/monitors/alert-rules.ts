import { z } from 'zod';
import { COST } from '../prices/cost.js';
import { FEEDBACK_PREFIX, THUMBS } from '../scores/feedback.js';
import { belongsTo } from '../scores/keys.js';
import { InputError } from '../support/errors.js';
import { durationSchema } from '../support/schemas.js';
import { suggest } from '../support/text.js';
import { PERIOD_MS } from '../support/time.js';

/** Alerts read hourly rollups, so they cannot see less than an hour. */
const hoursSchema = durationSchema.refine(
  (duration) => duration % PERIOD_MS.hour === 0 && duration <= 48 * PERIOD_MS.hour,
  'expected whole hours, from "1h" to "48h"',
);

const ruleSchema = z
  .strictObject({
    /** One of the monitor's metrics, or `metric/name` for one of its scores. The default is all of them. It may also be `cost`, in dollars a case, or feedback. */
    metric: z.string().min(1).optional(),
    /** Fires when the whole interval of the mean is below `min`, or above `max`. */
    min: z.number().optional(),
    max: z.number().optional(),
    /** Fires when the flow's cases have cost more than this many dollars in the window. */
    maxCost: z.number().nonnegative().optional(),
    /** Fires when the share of cases that got a score is surely below this. 0 turns that off. */
    minCoverage: z.number().min(0).max(1).default(0.5),
    /** Fewer scores than this neither fire an alert nor end one. */
    minScores: z.int().min(2).default(10),
    window: hoursSchema.prefault('1h'),
    /** Fires when a flow that had traces has had none for this long. The default is the window. */
    silence: z.union([z.literal(false), hoursSchema]).optional(),
  })
  .refine(({ min, max }) => min === undefined || max === undefined || min <= max, '`min` is above `max`');
export type AlertRule = z.output<typeof ruleSchema>;

/** A monitor's `alert`: one rule or several, read as a list. */
export const alertSchema = z.union([ruleSchema, z.array(ruleSchema)]).transform((rules) => [rules].flat());

/** The name of the feedback that a rule's `metric` stands for, if it does stand for feedback. */
export function feedbackNamed(metric: string): string | undefined {
  if (metric === THUMBS) return metric;
  return (metric.startsWith(FEEDBACK_PREFIX) && metric.slice(FEEDBACK_PREFIX.length)) || undefined;
}

/** An alert on a metric that its monitor does not run would stay quiet for ever. */
export function checkAlertRules(rules: AlertRule[] | undefined, metrics: string[], place: string): void {
  for (const { metric } of rules ?? []) {
    if (metric === undefined || metrics.some((name) => belongsTo(metric, name))) continue;
    if (metric === COST || feedbackNamed(metric)) continue;
    throw new InputError(
      `Invalid config: ${place}: the monitor has no metric "${metric}". ${suggest(metric, metrics)} An alert may also be on "${COST}", "${THUMBS}" or "${FEEDBACK_PREFIX}NAME".`,
    );
  }
}

const httpUrlSchema = z.url({ protocol: /^https?$/ });

/** The config's `alerts`: where alerts go, besides the log. */
export const alertsSchema = z
  .strictObject({
    webhookUrl: httpUrlSchema.optional(),
    /** The name of the secret, or locally of the environment variable, that holds the webhook's URL. */
    webhookSecret: z
      .string()
      .regex(/^[A-Z][A-Z0-9_]*$/, 'expected the name of a secret, such as SLACK_WEBHOOK_URL, not its value')
      .optional(),
    /** Where the UI is served, for the links in a message. */
    uiUrl: httpUrlSchema.optional(),
  })
  .refine(
    ({ webhookUrl, webhookSecret }) => webhookUrl === undefined || webhookSecret === undefined,
    'give `webhookUrl` or `webhookSecret`, not both',
  );
