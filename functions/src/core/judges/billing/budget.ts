import { z } from 'zod';
import { priceCall, type Prices } from '../../prices/prices.js';
import { formatDollars } from '../../scores/format.js';
import { InputError } from '../../support/errors.js';
import { modelName, type Models } from '../providers/config.js';
import type { Account, Hold, Payment } from './ledger.js';

export const budgetSchema = z
  .strictObject({
    monitorTokensPerDay: z.int().nonnegative().default(5_000_000),
    runTokensPerDay: z.int().nonnegative().default(20_000_000),
    /** US dollars. The limits on tokens hold as well. */
    monitorDollarsPerDay: z.number().nonnegative().optional(),
    runDollarsPerDay: z.number().nonnegative().optional(),
    /** Calls in flight in one process. */
    concurrency: z.int().min(1).max(256).default(50),
  })
  .prefault({});
export type Budget = z.output<typeof budgetSchema>;

const spendSchema = z.object({
  calls: z.number(),
  inputTokens: z.number(),
  outputTokens: z.number(),
  cost: z.number().nullable().describe('US dollars, over the calls that have a price. Null if none has.'),
  unpriced: z.number().describe('The calls that have none.'),
});
export type Spend = z.infer<typeof spendSchema>;

export const dailySpendSchema = z.object({
  day: z.string().describe('A UTC date, such as 2026-03-01.'),
  monitors: spendSchema,
  runs: spendSchema,
});
export type DailySpend = z.infer<typeof dailySpendSchema>;

export const pauseSchema = z.object({ at: z.number(), by: z.string().optional() });
export type Pause = z.infer<typeof pauseSchema>;

export const PAUSED: Hold = {
  cause: 'paused',
  reason: 'Monitors are paused. Run: tracegrade monitors resume',
};

export function dayOf(time: number): string {
  return new Date(time).toISOString().slice(0, 10);
}

const SETTINGS = {
  monitors: { tokens: 'monitorTokensPerDay', dollars: 'monitorDollarsPerDay' },
  runs: { tokens: 'runTokensPerDay', dollars: 'runDollarsPerDay' },
} as const;

export function budgetHold(
  budget: Budget,
  account: Account,
  today: DailySpend | undefined,
): Hold | undefined {
  const { tokens, dollars } = SETTINGS[account];
  const { inputTokens = 0, outputTokens = 0, cost } = today?.[account] ?? {};
  const spent = (amount: string, setting: string): Hold => ({
    cause: 'budget',
    reason: `The daily budget of ${amount} for ${account} is spent. It renews at 00:00 UTC; budget.${setting} sets it.`,
  });
  if (inputTokens + outputTokens >= budget[tokens])
    return spent(`${budget[tokens].toLocaleString('en-US')} tokens`, tokens);
  const limit = budget[dollars];
  return limit !== undefined && (cost ?? 0) >= limit ? spent(formatDollars(limit), dollars) : undefined;
}

/** Undefined if the model has no price. */
export function costOfPayment(
  { inputTokens: input, outputTokens: output, pricing }: Payment,
  prices: Prices | undefined,
): number | undefined {
  return pricing && priceCall(pricing.models, { ...pricing, input, output }, prices);
}

/** A limit in dollars would never stop a model that has no price. */
export function checkBudgetPrices(
  config: Models & { budget: Budget; prices?: Prices; metrics: (Models & { name: string })[] },
): void {
  const setting = [SETTINGS.monitors.dollars, SETTINGS.runs.dollars].find(
    (name) => config.budget[name] !== undefined,
  );
  if (!setting) return;
  for (const { judge, embedder } of [config, ...config.metrics]) {
    for (const model of [judge, embedder].flatMap((each) => each ?? [])) {
      const name = modelName(model);
      if (priceCall([name], { output: Number(model === judge) }, config.prices) !== undefined) continue;
      throw new InputError(
        `Invalid config: budget.${setting}: the model "${name}" has no price, so this limit could not stop it. Give it one in \`prices\`.`,
      );
    }
  }
}
