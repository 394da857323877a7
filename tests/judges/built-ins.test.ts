import { afterAll, beforeAll, beforeEach, describe, expect, test } from 'vitest';
import { JUDGED_METRICS } from '../../functions/src/core/metrics/built-ins/all.js';
import { addEstimates, assertJudgeable, estimateJudging } from '../../functions/src/core/metrics/estimate.js';
import { sentencesOf } from '../../functions/src/core/metrics/judged/material.js';
import { fill, startModelServer } from '../support/model-server.js';
import { findMetric, scoreOne } from './support.js';

const TURN = { input: 'When?', output: 'At eight.', context: ['It leaves at eight.'], reference: 'Eight.' };
const CASE = { ...TURN, turns: [TURN] };

let model;
beforeAll(async () => (model = await startModelServer()));
beforeEach(() => {
  model.calls.length = 0;
  model.reply = ({ schema }) => fill(schema);
});
afterAll(() => model.stop());

const score = (name, fields) =>
  scoreOne(name, { ...CASE, ...fields }, { judge: model.judge, embedder: model.judge });
const verdicts = (noun, values) =>
  Object.fromEntries(values.map((verdict, index) => [`${noun}_${index + 1}`, { reason: 'r', verdict }]));

const OWN = JUDGED_METRICS.map(({ name }) => name).filter((name) => !name.startsWith('vertexai/'));

test.each(OWN)('%s scores a whole case, in the calls that its estimate gives', async (name) => {
  const metric = findMetric(name);
  const best = metric.range[metric.direction === 'lower' ? 0 : 1];
  expect(await score(name)).toMatchObject({ state: 'scored', value: expect.closeTo(best, 1), passed: true });
  expect(model.calls).toHaveLength(estimateJudging([{ metric, fields: CASE }]).calls);
});

test.each(JUDGED_METRICS.map(({ name }) => name))('%s says how to configure its model', async (name) => {
  expect(await scoreOne(name, CASE)).toMatchObject({
    state: 'errored',
    reason: expect.stringContaining('provider:'),
  });
  expect(() => assertJudgeable([findMetric(name)])).toThrow('tracegrade.config.ts');
});

describe('faithfulness', () => {
  const claiming =
    (claims, checks) =>
    ({ schema }) =>
      schema.properties.claims ? { claims } : (checks ?? fill(schema));

  test('shows the claims that are not supported', async () => {
    model.reply = claiming(['A.', 'B.', 'C.'], verdicts('claim', [true, false, true]));
    expect(await score('faithfulness')).toMatchObject({
      value: 2 / 3,
      reason: expect.stringContaining('“B.”'),
      details: { checked: 3, unsupported: [{ text: 'B.', reason: 'r' }] },
    });
  });

  test.each([[[true]], [[]]])('is errored when three claims get the verdicts %j', async (values) => {
    model.reply = claiming(['A.', 'B.', 'C.'], verdicts('claim', values));
    expect(await score('faithfulness')).toMatchObject({
      state: 'errored',
      reason: expect.stringContaining('claim_2'),
    });
  });

  test('checks every one of many claims', async () => {
    model.reply = claiming(Array.from({ length: 65 }, (_, index) => `Claim ${index}.`));
    expect(await score('faithfulness')).toMatchObject({ value: 1, details: { checked: 65 } });
    expect(model.calls).toHaveLength(4);
  });

  test('is skipped for an answer that claims nothing', async () => {
    model.reply = claiming([]);
    expect(await score('faithfulness')).toMatchObject({ state: 'skipped' });
  });
});

test.each(['faithfulness', 'groundedness', 'context_precision'])(
  '%s pays nothing for an empty context',
  async (name) => {
    expect(await score(name, { context: [] })).toMatchObject({ state: 'skipped' });
    expect(model.calls).toHaveLength(0);
  },
);

test('context_precision rewards useful passages that come first', async () => {
  model.reply = () => verdicts('passage', [false, true, true]);
  const { value } = await score('context_precision', { context: ['a', 'b', 'c'] });
  expect(value).toBeCloseTo((1 / 2 + 2 / 3) / 2, 12);
});

test('context_recall judges each sentence of the reference', async () => {
  model.reply = () => verdicts('sentence', [true, false]);
  expect(await score('context_recall', { reference: '駅は北にあります。徒歩五分です。' })).toMatchObject({
    value: 0.5,
    details: { missing: [{ text: '徒歩五分です。' }] },
  });
});

test.each([
  ['Der Zug fährt um acht', ['Der Zug fährt um acht']],
  ['It costs 3.50 euros. Really!', ['It costs 3.50 euros.', 'Really!']],
  ['1. Boil it\n2. Pour it', ['Boil it', 'Pour it']],
  ['👍', ['👍']],
  [' \n', []],
])('the sentences of %j', (text, sentences) => {
  expect(sentencesOf(text)).toEqual(sentences);
});

test('a text of too many sentences is errored unpaid', async () => {
  expect(await score('answer_relevancy', { output: 'It is so. '.repeat(5000) })).toMatchObject({
    state: 'errored',
  });
  expect(model.calls).toHaveLength(0);
});

test("the gallery takes Prompt flow's column names, and passes above 3", async () => {
  model.reply = () => ({ score: 3 });
  const fields = { question: 'When?', answer: 'At eight.', ground_truth: 'Twenty hundred hours.' };
  expect(await scoreOne('similarity', fields, { judge: model.judge })).toMatchObject({
    value: 3,
    passed: false,
  });
  expect(model.calls[0].prompt).toContain('Twenty hundred hours.');
});

test.each([
  [[-2, 0], { value: -1 }],
  [[0, 3], { value: 0 }],
  [[0, 0], { state: 'errored' }],
  [[1, 0, 0], { state: 'errored' }],
])('embedding_similarity of [1, 0] and %j', async (vector, expected) => {
  model.embed = (text) => (text === CASE.output ? [1, 0] : vector);
  expect(await score('embedding_similarity')).toMatchObject(expected);
});

test('an estimate leaves out what would be skipped, and grows with text and repetitions', () => {
  const metric = findMetric('faithfulness');
  const jobs = [CASE, { output: 'no context' }].map((fields) => ({ metric, fields }));
  const small = estimateJudging(jobs);
  const long = estimateJudging([{ metric, fields: { ...CASE, context: ['word '.repeat(8000)] } }]);
  expect(small).toMatchObject({ calls: 2, large: false });
  expect(long.tokens - small.tokens).toBeCloseTo(10_000, -2);
  expect(addEstimates([{ ...small, times: 600 }])).toMatchObject({
    calls: 1200,
    tokens: small.tokens * 600,
    large: true,
  });
});
