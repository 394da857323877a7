import { z } from 'zod';
import type { Tokens } from '../traces/conventions/shapes/usage.js';
import { listedPrice, type Rate, type Rates } from './price-list.js';

const DOLLARS = 'expected dollars a million tokens, such as 0.15';
const dollars = z.number(DOLLARS).nonnegative(DOLLARS);

/** The config's `prices`, by the model's name. */
export const pricesSchema = z.record(
  z.string().min(1),
  z.strictObject({
    input: dollars,
    /** An embedder needs none. */
    output: dollars.optional(),
    /** These two cost as much as `input`, unless they are given. */
    cachedInput: dollars.optional(),
    cacheWrite: dollars.optional(),
    /** It costs as much as `output`, unless it is given. */
    reasoning: dollars.optional(),
  }),
);
export type Prices = z.infer<typeof pricesSchema>;

/** The config's price comes first, under the model's name as it is, without its provider, or without its date. */
export function ratesOf(model: string, time: number, prices: Prices = {}): Rates | undefined {
  const configured = (name: string): Rates | undefined =>
    Object.hasOwn(prices, name) ? prices[name] : undefined;
  const own = configured(model) ?? configured(model.slice(model.indexOf('/') + 1));
  if (own) return own;
  const listed = listedPrice(model, time);
  return listed && (configured(listed.id) ?? listed.rates);
}

/** The dollars that one call cost. Undefined if it wrote tokens, and those have no price. */
export function costOfCall(rates: Rates, tokens: Tokens): number | undefined {
  const { input = 0, cachedInput = 0, cacheWrite = 0, output = 0, reasoning = 0 } = tokens;
  if (output > 0 && rates.output === undefined) return undefined;
  const at = (rate: Rate = 0): number =>
    typeof rate === 'number' ? rate : (rate.tiers.findLast(({ start }) => input > start)?.price ?? rate.base);
  const millionths =
    Math.max(0, input - cachedInput - cacheWrite) * at(rates.input) +
    cachedInput * at(rates.cachedInput ?? rates.input) +
    cacheWrite * at(rates.cacheWrite ?? rates.input) +
    Math.max(0, output - reasoning) * at(rates.output) +
    reasoning * at(rates.reasoning ?? rates.output);
  return millionths / 1e6 + at(rates.calls) / 1000;
}

/** What a call of the first of these models that has a price costs now. */
export function priceCall(models: string[], tokens: Tokens, prices: Prices | undefined): number | undefined {
  const [rates] = models.flatMap((model) => ratesOf(model, Date.now(), prices) ?? []);
  return rates && costOfCall(rates, tokens);
}

/** Takes out the residue of floating point, so that a filter for 0.003 finds a case that cost 0.003. */
export function roundDollars(amount: number): number {
  return Number(amount.toFixed(12));
}
