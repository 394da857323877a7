import { z } from 'zod';
import { EXTRACTED_FIELDS } from '../cases/case.js';
import { estimateTokens, FRAME } from '../judges/prompts/prompt.js';
import { type ModelConfig, modelName } from '../judges/providers/config.js';
import {
  requireEmbedder,
  requireJudge,
  requireKey,
  requireVertex,
} from '../judges/providers/requirements.js';
import { type Cost, costOf } from '../prices/cost.js';
import { priceCall, type Prices } from '../prices/prices.js';
import { describeCost } from '../scores/format.js';
import { sum } from '../stats/intervals.js';
import { InputError, messageOf } from '../support/errors.js';
import { asText } from '../support/json.js';
import { plural } from '../support/text.js';
import type { CatalogueMetric } from './catalogue.js';
import { modelsLacking } from './external/external.js';
import { resolveFields } from './fields.js';
import { backgroundOf } from './judged/background.js';
import type { ScoreJob } from './scoring.js';

export const estimateSchema = z.object({
  calls: z.number(),
  /** Rough, and before the cache. A model's thinking is not included. */
  tokens: z.number(),
  /** As rough as the tokens. Null if no call has a price. */
  cost: z.number().nullable(),
  /** The calls whose model has no price. */
  unpriced: z.number(),
  /** Enough that a person should be asked first. */
  large: z.boolean(),
});
export type Estimate = z.infer<typeof estimateSchema>;

const LARGE = { calls: 1000, tokens: 1_000_000 };
/** The frame, the schema, the tags and a reply with its reason. */
const TOKENS_PER_CALL = estimateTokens(FRAME) + 200;
/** Of those, the reply's, which cost more. */
const REPLY_TOKENS = 100;

/** Calls nothing. Jobs that lack an input cost nothing, and are left out. */
export function estimateJudging(jobs: Iterable<ScoreJob>, prices?: Prices): Estimate {
  const byMetric = new Map<CatalogueMetric, { calls: number; tokens: number }>();
  for (const { metric, fields } of jobs) {
    if (!metric.paid) continue;
    const resolved = resolveFields(metric, fields);
    if (!('values' in resolved)) continue;
    const declared = Object.keys(metric.inputs);
    const texts = (declared.length > 0 ? declared : EXTRACTED_FIELDS).map((name) =>
      asText(resolved.values[name]),
    );
    if (metric.background)
      texts.push(...Object.values(backgroundOf(metric.background, resolved.values)).map(asText));
    const total = byMetric.get(metric) ?? { calls: 0, tokens: 0 };
    byMetric.set(metric, total);
    total.calls += metric.calls;
    total.tokens += estimateTokens((metric.prompt ?? '') + texts.join(''));
    if (metric.uses.includes('judge')) total.tokens += metric.calls * TOKENS_PER_CALL;
  }
  return addEstimates(
    [...byMetric].map(([{ uses, judge, embedder }, total]) =>
      uses.includes('judge')
        ? estimateCalls({ ...total, replyTokens: REPLY_TOKENS }, judge, prices)
        : estimateCalls(
            { ...total, replyTokens: 0 },
            uses.includes('embedder') ? embedder : undefined,
            prices,
          ),
    ),
  );
}

/** For calls of one model. `tokens` is that of them all, and `replyTokens` that of one. */
export function estimateCalls(
  { calls, tokens, replyTokens }: Record<'calls' | 'tokens' | 'replyTokens', number>,
  model: ModelConfig | undefined,
  prices: Prices | undefined,
): Estimate {
  const typical = { input: tokens / calls - replyTokens, output: replyTokens };
  const each = model && calls > 0 ? priceCall([modelName(model)], typical, prices) : undefined;
  const cost = each === undefined ? null : each * calls;
  return addEstimates([{ calls, tokens, cost, unpriced: cost === null ? calls : 0 }]);
}

/** The sum of estimates, each multiplied by its `times`. One from an older server has no cost. */
export function addEstimates(
  parts: (Pick<Estimate, 'calls' | 'tokens'> & Partial<Cost> & { times?: number })[],
): Estimate {
  const total = (amountOf: (part: (typeof parts)[number]) => number): number =>
    sum(parts.map((part) => amountOf(part) * (part.times ?? 1)));
  const calls = Math.ceil(total((part) => part.calls));
  const tokens = Math.ceil(total((part) => part.tokens));
  const unpriced = Math.ceil(total((part) => part.unpriced ?? part.calls));
  return {
    calls,
    tokens,
    ...costOf(
      total((part) => part.cost ?? 0),
      calls - unpriced,
      calls,
    ),
    large: calls > LARGE.calls || tokens > LARGE.tokens,
  };
}

export function describeEstimate({ calls, tokens, cost, unpriced }: Estimate): string {
  if (calls === 0) return 'no judge calls';
  const roughly = (amount: number): number => Number(amount.toPrecision(2));
  const dollars = cost === null ? '' : `, or ${describeCost({ cost: roughly(cost), unpriced }, 'call')}`;
  return `${plural(calls, 'judge call')} and roughly ${plural(roughly(tokens), 'token')}${dollars}, less what is cached`;
}

/** Refuses, before anything is spent, metrics that could give nothing but errors. */
export function assertJudgeable(metrics: Iterable<CatalogueMetric>): void {
  for (const metric of metrics) {
    try {
      metric.external?.check?.();
      if ((metric.from ?? metric.name).startsWith('vertexai/') && metric.uses.includes('judge'))
        requireVertex(metric);
      const needs = (model: 'judge' | 'embedder'): boolean =>
        metric.uses.includes(model) && !modelsLacking(metric).includes(model);
      if (needs('judge')) requireKey(requireJudge(metric));
      if (needs('embedder')) requireKey(requireEmbedder(metric));
    } catch (error) {
      throw new InputError(`Metric "${metric.name}": ${messageOf(error)}`);
    }
  }
}
