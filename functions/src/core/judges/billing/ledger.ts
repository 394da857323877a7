import { z } from 'zod';
import { MAX_MODEL_NAME } from '../providers/config.js';

/** Monitors and runs spend from separate budgets, so that a large run cannot stop production's scores. */
export type Account = 'monitors' | 'runs';

/** The most calls in one request to a ledger. */
export const MAX_LEDGER_BATCH = 32;
/** In characters. A longer reply is not cached. */
export const MAX_CACHED_REPLY = 200_000;

/** Why the judge is not to be asked now. None of these says anything about the case. */
export const holdSchema = z.object({
  cause: z.enum(['paused', 'budget', 'rate-limit', 'outage', 'busy']),
  reason: z.string(),
  /** How long the provider asked us to wait. */
  waitMs: z.number().optional(),
  /** Present if the model itself failed: how, in words of ours. Its own words may quote the case, so they stay in `reason`. */
  failure: z.string().optional(),
  /** Present while the model's breaker is open. */
  breaker: z.object({ id: z.string(), model: z.string(), since: z.number() }).optional(),
});
export type Hold = z.infer<typeof holdSchema>;

export const cacheKeySchema = z.string().regex(/^[0-9a-f]{32}$/);

const cachedReplySchema = z.object({
  key: cacheKeySchema,
  model: z.string().max(MAX_MODEL_NAME),
  text: z.string().max(MAX_CACHED_REPLY),
});
export type CachedReply = z.infer<typeof cachedReplySchema>;

export const ledgerAnswerSchema = z.object({
  cached: z.array(cachedReplySchema),
  hold: holdSchema.optional(),
});
export type LedgerAnswer = z.infer<typeof ledgerAnswerSchema>;

const tokens = z.int().min(0).max(1e9);

export const paymentSchema = z.object({
  inputTokens: tokens,
  outputTokens: tokens,
  /** The names that the model goes by, and the parts of the tokens that have prices of their own. */
  pricing: z
    .object({
      models: z.array(z.string().max(MAX_MODEL_NAME)).max(2),
      cachedInput: tokens.optional(),
      cacheWrite: tokens.optional(),
      reasoning: tokens.optional(),
    })
    .optional(),
  reply: cachedReplySchema.extend({ traceIds: z.array(z.string().max(128)).max(100) }).optional(),
});
export type Payment = z.infer<typeof paymentSchema>;

/** The cache and one account's budget, shared by every worker and CLI of a deployment. */
export interface Ledger {
  /** The replies that are cached under these keys, and whether more may be paid for. */
  check(keys: string[]): Promise<LedgerAnswer>;
  /** Counts once for each `id`, however often it is sent. */
  record(id: string, payments: Payment[]): Promise<void>;
}
