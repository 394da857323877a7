// What a model on one's own machine needs. The refusals are worded as llama.cpp's server words them.
import { afterAll, beforeAll, beforeEach, expect, test } from 'vitest';
import { parseConfig } from '../../functions/src/config/config.js';
import { fill, HttpReply, startModelServer } from '../support/model-server.js';
import { QUALITY, scoreOne } from './support.js';

let model;
beforeAll(async () => void (model = await startModelServer()));
beforeEach(
  () => Object.assign(model, { calls: [], delayMs: 0, reply: ({ schema }) => fill(schema) }) && undefined,
);
afterAll(() => model.stop());

test.for([
  [
    400,
    {
      message: 'request (5473 tokens) exceeds the available context size (2048 tokens)',
      type: 'exceed_context_size_error',
    },
  ],
  [
    500,
    {
      message: 'input (5202 tokens) is too large to process. increase the physical batch size',
      type: 'server_error',
    },
  ],
])('a case that is too long, refused with a %d, is asked once and is no outage', async ([status, error]) => {
  model.reply = () => new HttpReply(status, { error });
  const score = await scoreOne(QUALITY, { output: 'Long.' }, { judge: model.judge, account: 'monitors' });
  expect(score).toMatchObject({
    state: 'errored',
    reason: expect.stringMatching(/longer than the model can read.*tokens/),
  });
  expect(model.calls).toHaveLength(1);
});

test("the judge's limit on output is sent, and only if it has one", async () => {
  for (const maxOutputTokens of [300, undefined])
    await scoreOne(QUALITY, { output: 'Hi.' }, { judge: { ...model.judge, maxOutputTokens } });
  expect(model.calls.map(({ body }) => body.max_tokens)).toEqual([300, undefined]);
});

test("the judge's timeout ends a call, and the reason says what to do", async () => {
  model.delayMs = 1500;
  const score = await scoreOne(QUALITY, { output: 'Hi.' }, { judge: { ...model.judge, timeout: '20ms' } });
  expect(score.reason).toContain('raise its `timeout` and lower `budget.concurrency`');
});

test.for([
  [{ output: 'x', score: 7 }, 'examples[0].score: 7 is not on the scale [1,5]'],
  [{ output: 'x' }, 'expected either `score` or `passes`'],
])('the example %j is refused', ([example, message]) => {
  expect(() => parseConfig({ metrics: [{ ...QUALITY, examples: [example] }] })).toThrow(message);
});

test('examples give a rubric a new version, and an empty list does not', () => {
  const versionOf = (examples) =>
    parseConfig({ metrics: [{ ...QUALITY, examples }] }).catalogue.find('quality').version;
  expect(versionOf([])).toBe(versionOf(undefined));
  expect(new Set([[], [{ output: 'x', score: 1 }], [{ output: 'x', score: 2 }]].map(versionOf)).size).toBe(3);
});
