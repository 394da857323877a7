import { z } from 'zod';

const subjectSchema = z.object({
  /** Stays the same for as long as the rule does. */
  id: z.string(),
  condition: z.enum(['threshold', 'coverage', 'silence', 'spend']),
  flow: z.string(),
  metric: z.string().optional(),
});
export type AlertSubject = z.infer<typeof subjectSchema>;

export const alertStateSchema = subjectSchema.extend({
  /** `waiting`: there has not yet been enough to go by. */
  status: z.enum(['waiting', 'ok', 'firing']),
  /** When it took this status, in epoch milliseconds, and what was seen then. */
  since: z.number(),
  message: z.string(),
  /** Since when pending scores alone have kept coverage low. */
  suspectSince: z.number().optional(),
});
export type AlertState = z.infer<typeof alertStateSchema>;

export const alertEventSchema = subjectSchema.extend({
  status: z.enum(['firing', 'recovered']),
  at: z.number(),
  message: z.string(),
  /** What failed. `extraction`: the cases lack what the metric reads. */
  cause: z.enum(['app', 'judge', 'metric', 'extraction']).optional(),
  /** The first finding of a diagnosis, with which `message` ends. */
  finding: z.object({ metric: z.string(), text: z.string() }).optional(),
  /** The worst traces. */
  traceIds: z.array(z.string()),
  /** `new` until it has been logged; then `logged` if there is no webhook. `failed` is final. */
  delivery: z.enum(['new', 'logged', 'retrying', 'sent', 'failed']),
  /** Why the webhook did not take it. */
  deliveryError: z.string().optional(),
});
export type AlertEvent = z.infer<typeof alertEventSchema>;
