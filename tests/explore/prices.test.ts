import { calcPrice } from '@pydantic/genai-prices';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { parseConfig } from '../../functions/src/config/config.js';
import { compareRuns } from '../../functions/src/core/comparisons/compare.js';
import { checkGates } from '../../functions/src/core/comparisons/gates.js';
import { budgetHold, costOfPayment } from '../../functions/src/core/judges/billing/budget.js';
import { estimateJudging } from '../../functions/src/core/metrics/estimate.js';
import { costOfRows } from '../../functions/src/core/prices/cost.js';
import { costOfCall, ratesOf } from '../../functions/src/core/prices/prices.js';
import { planRows } from '../../functions/src/core/runs/plan.js';
import { aggregateRows } from '../../functions/src/core/scores/aggregate.js';
import { formatDollars } from '../../functions/src/core/scores/format.js';
import { score } from '../scores/support.js';
import { flowSpans } from '../support/spans.js';
import { decodeSpans, extract, merge } from '../traces/captures.js';

const NOW = Date.parse('2026-06-01T12:00:00Z');

describe('the price of a call', () => {
  test.each([
    'gpt-4o',
    'o3',
    'gemini-2.5-pro',
    'claude-sonnet-4-5',
    'deepseek-chat',
    'perplexity/sonar-deep-research',
  ])('of %s is what the package itself works out', (name) => {
    const [model, providerId] = name.split('/').reverse();
    const count = fc.nat(150_000);
    const property = fc.property(
      count,
      count,
      count,
      count,
      count,
      fc.nat(86_400_000),
      (plain, cachedInput, cacheWrite, said, reasoning, ms) => {
        const [input, output] = [plain + cachedInput + cacheWrite, said + reasoning];
        const usage = {
          input_tokens: input,
          cache_read_tokens: cachedInput,
          cache_write_tokens: cacheWrite,
          output_tokens: output,
          output_reasoning_tokens: reasoning,
        };
        const { total_price } = calcPrice(usage, model, { providerId, timestamp: new Date(NOW + ms) });
        const rates = ratesOf(name, NOW + ms);
        expect(costOfCall(rates, { input, cachedInput, cacheWrite, output, reasoning })).toBeCloseTo(
          total_price,
          10,
        );
      },
    );
    fc.assert(property, { seed: 1, numRuns: 60 });
  });

  test.each([
    ['googleai/gemini-2.5-flash', 0.3],
    ['vertexai/gemini-2.5-flash', 0.3],
    ['models/gemini-2.5-flash', 0.3],
    ['openai/gpt-4o', 2.5],
    ['gpt-4o-2024-08-06', 2.5],
    ['text-embedding-3-small', 0.02],
    ['anthropic.claude-3-5-sonnet-20241022-v2:0', expect.anything()],
    ['ollama/deepseek-r1', undefined],
    ['deepseek-r1:8b', undefined],
    ['whisper-1', undefined],
    ['constructor', undefined],
  ])('is found for %s, or else is unknown and never 0', (model, input) => {
    expect(ratesOf(model, NOW, {})?.input).toEqual(input);
  });

  test("is the config's, also for a model with a provider or a date", () => {
    const prices = { 'gpt-4o': { input: 1, output: 2 } };
    for (const model of ['gpt-4o', 'proxy/gpt-4o', 'gpt-4o-2024-08-06'])
      expect(ratesOf(model, NOW, prices)).toBe(prices['gpt-4o']);
  });
});

describe("a case's cost", () => {
  const prices = {
    mine: { input: 1, cachedInput: 0.1, output: 4, reasoning: 8 },
    free: { input: 0, output: 0 },
  };
  async function caseOf(...calls) {
    const steps = calls.map(([name, usage]) => ({ name, type: 'model', output: { usage } }));
    const trace = merge(decodeSpans(flowSpans({ start: NOW, steps })).traces);
    return (await extract(trace, { extractors: parseConfig({ prices }).extractors })).cases[0];
  }

  test('prices cached and reasoning tokens as such', async () => {
    const usage = { inputTokens: 1000, cachedContentTokens: 800, outputTokens: 100, thoughtsTokens: 50 };
    expect((await caseOf(['mine', usage])).cost).toBe((200 + 80 + 400 + 400) / 1e6);
  });

  test('goes by the length of each call, and not by their sum', async () => {
    const call = ['googleai/gemini-2.5-pro', { inputTokens: 150_000, outputTokens: 0 }];
    expect((await caseOf(call, call)).cost).toBe(0.375);
  });

  test('is absent, with the reason, if one of its models has no price', async () => {
    const usage = { inputTokens: 10, outputTokens: 10 };
    const { cost, absent } = await caseOf(['mine', usage], ['unheard-of', usage]);
    expect([cost, absent.cost]).toEqual([undefined, expect.stringContaining('"unheard-of" has no price')]);
    expect((await caseOf(['free', usage])).cost).toBe(0);
  });
});

describe('cost in runs', () => {
  const runOf = (costs) => ({
    metricVersions: [],
    rows: costs.map((cost, at) => ({ id: `r${at}`, cost, scores: [score(true)] })),
  });
  const spread = (mean) => Array.from({ length: 40 }, (_, at) => mean * (1 + ((at % 5) - 2) / 10));
  function failures(gates, run, baseline?) {
    const all = { min: [], max: [], margins: [], ...gates };
    const figures = { logged: [], loggedDetails: [], ...costOfRows(run.rows) };
    return checkGates(all, aggregateRows(run.rows), baseline && compareRuns(baseline, run), figures)
      .filter(({ passed }) => !passed)
      .map(({ gate, metric }) => `${metric} ${gate}`);
  }
  const limit = (value) => [{ metric: 'cost', value }];

  test('is summed beside the rows that have none', () => {
    expect(costOfRows(runOf([0.1, 0.2, undefined]).rows)).toMatchObject({ cost: 0.3, unpriced: 1 });
    expect(costOfRows(runOf([undefined]).rows)).toEqual({ cost: null, unpriced: 1 });
  });

  test('is compared, and fails only a gate that names it', () => {
    const [cheap, dear] = [runOf(spread(0.001)), runOf(spread(0.002))];
    expect(compareRuns(cheap, dear)).toMatchObject({
      metrics: [{ metric: 'm' }],
      cost: { verdict: 'worse' },
    });
    expect(failures({}, dear, cheap)).toEqual([]);
    expect(failures({ margins: limit(0.0005) }, dear, cheap)).toEqual(['cost baseline']);
    expect(failures({ margins: limit(0.0005) }, cheap, cheap)).toEqual([]);
    expect(failures({ max: limit(0.0015) }, dear)).toEqual(['cost max']);
    expect(failures({ max: limit(0.0015) }, cheap)).toEqual([]);
  });

  test('does not pass a gate by being unknown', () => {
    expect(failures({ max: limit(1) }, runOf([0.1, undefined]))).toEqual(['cost coverage']);
    expect(failures({ max: limit(1) }, runOf([undefined]))).toEqual(['cost coverage']);
  });

  test("leaves a file's own column of that name alone", () => {
    const usage = [{ input: 1, cachedInput: 0, cacheWrite: 0, output: 1, reasoning: 0 }];
    const data = [
      { testCaseId: 'own', input: 'a', cost: 12 },
      { testCaseId: 'recorded', input: 'b', cost: 0.1, usage },
    ];
    const costs = (request) => planRows(request, { data }).rows.map((row) => [row.cost, row.columns?.cost]);
    expect(costs({})).toEqual([
      [undefined, 12],
      [0.1, undefined],
    ]);
    expect(costs({ target: 'app' })).toEqual([
      [undefined, 12],
      [undefined, undefined],
    ]);
  });
});

describe("judges' money", () => {
  const judge = { provider: 'openai-compatible', baseUrl: 'http://127.0.0.1:1/v1', model: 'mine' };
  const prices = { mine: { input: 1, output: 10 } };

  test('is priced by the name that the provider answered with, if the configured one has no price', () => {
    const payment = { inputTokens: 1e6, outputTokens: 0, pricing: { models: ['my-deployment', 'gpt-4o'] } };
    expect(costOfPayment(payment, {})).toBe(2.5);
  });

  test('is estimated, with the calls that have no price', () => {
    const job = {
      metric: parseConfig({ judge }).catalogue.find('fluency'),
      fields: { input: 'a', output: 'b' },
    };
    const { tokens, cost } = estimateJudging([job, job], prices);
    expect(cost).toBeCloseTo((tokens - 200 + 2000) / 1e6, 9);
    expect(estimateJudging([job, job])).toMatchObject({ cost: null, unpriced: 2 });
  });

  test('has a budget, which is refused if it could never stop a model', () => {
    const { budget } = parseConfig({ judge, prices, budget: { runDollarsPerDay: 2 } });
    const holdAt = (cost) => budgetHold(budget, 'runs', { runs: { inputTokens: 1, outputTokens: 1, cost } });
    expect([holdAt(1.99), holdAt(2)?.reason]).toEqual([undefined, expect.stringContaining('$2.00')]);
    expect(() => parseConfig({ judge, budget: { runDollarsPerDay: 2 } })).toThrow('"mine" has no price');
  });
});

test('no amount above 0 is shown as $0', () => {
  expect([1234.5, 0.1, 0.01234, 0.0000069, 0].map(formatDollars)).toEqual([
    '$1,234.50',
    '$0.10',
    '$0.0123',
    '$0.0000069',
    '$0',
  ]);
});
