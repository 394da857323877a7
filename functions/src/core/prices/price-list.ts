// The prices that ship with Tracegrade. The package holds them itself, and is never asked to fetch newer ones.
import type * as GenaiPrices from '@pydantic/genai-prices';
import { lazyModule } from '../support/lazy.js';

const library = lazyModule<typeof GenaiPrices>('@pydantic/genai-prices');

/** Dollars a million tokens. With tiers, a call whose input is longer than a tier's `start` pays its price throughout. */
export type Rate = number | { base: number; tiers: { start: number; price: number }[] };

export interface Rates {
  input: Rate;
  output?: Rate;
  cachedInput?: Rate;
  cacheWrite?: Rate;
  reasoning?: Rate;
  /** Dollars a thousand calls. */
  calls?: Rate;
}

export interface ListedPrice {
  /** The model's name without a date, such as `gpt-4o` for `gpt-4o-2024-08-06`. */
  id: string;
  rates: Rates;
}

/** The package does not know these providers' models by their names alone. */
const UNNAMED_PROVIDERS = ['openai', 'aws'];

function lookUp(name: string, timestamp: Date): ListedPrice | undefined {
  // Ollama writes a size after a colon, and charges nothing. Bedrock writes a version there.
  if (/:(?!\d+$)/.test(name)) return undefined;
  const [, prefix, model = name] = /^(?:models\/|([^/]+)\/)?(.*)$/s.exec(name) ?? [];
  for (const providerId of prefix ? [prefix] : [undefined, ...UNNAMED_PROVIDERS]) {
    const found = library().calcPrice({}, model, { providerId, timestamp });
    const price = found?.model_price;
    // A model that is priced by the second or by the picture would seem to be free.
    if (!found || price?.input_mtok === undefined) continue;
    const rates = {
      input: price.input_mtok,
      output: price.output_mtok,
      cachedInput: price.cache_read_mtok,
      cacheWrite: price.cache_write_mtok,
      reasoning: price.output_reasoning_mtok,
      calls: price.requests_kcount,
    };
    return { id: found.model.id, rates };
  }
  return undefined;
}

/** Prices change on a date, and some by the time of day, but never within a quarter of an hour. */
const STEADY_MS = 900_000;
const MAX_REMEMBERED = 1000;
const remembered = new Map<string, ListedPrice | undefined>();

/** A model's price at a time. The package takes a tenth as long to find one as a whole trace takes to score. */
export function listedPrice(model: string, time: number): ListedPrice | undefined {
  const from = time - (time % STEADY_MS);
  const key = `${from} ${model}`;
  if (!remembered.has(key)) {
    if (remembered.size === MAX_REMEMBERED) remembered.clear();
    remembered.set(key, lookUp(model, new Date(from)));
  }
  return remembered.get(key);
}
