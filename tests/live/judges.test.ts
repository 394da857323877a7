// Every judged built-in against a real model. A small one is often wrong, so its verdicts are printed and not asserted:
// what must hold is that it takes each schema, that its replies can be read, and that its tokens are counted.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { JUDGED_METRICS } from '../../functions/src/core/metrics/built-ins/all.js';
import { startServer } from '../support/server.js';
import { JUDGED_CASES } from './judged-cases.js';
import { EMBEDDER, JUDGE, startLlama } from './llama.js';

let judge, embedder, server;
const lines = [];

async function evaluate(metric, rows, name = metric) {
  writeFileSync(join(server.cwd, 'rows.json'), JSON.stringify(rows));
  const { stderr } = await server.cli('eval:run', 'rows.json', '-e', metric, '--name', name);
  const params = { runId: name };
  const stored = await server.client
    .request('GET /api/v1/runs/:runId/rows', { params })
    .catch(() => expect.fail(stderr));
  return stored.rows.map(({ scores }) => scores[0]);
}

beforeAll(async () => {
  judge = await startLlama(JUDGE, ['--ctx-size', '4096', '--parallel', '1', '--temp', '0']);
  embedder = await startLlama(EMBEDDER, ['--embeddings']);
  const examples = [{ output: 'Work it out yourself.', score: false, reason: 'It is dismissive.' }];
  const config = {
    judge: { ...judge.settings, timeout: '5m', maxOutputTokens: 300 },
    embedder: embedder.settings,
    budget: { concurrency: 1 },
    metrics: [
      { name: 'polite', rubric: 'The output is courteous.', scale: 'boolean', inputs: ['output'], examples },
    ],
  };
  server = await startServer({ config: `export default ${JSON.stringify(config)};` });
});

afterAll(async () => {
  await Promise.all([server, judge, embedder].map((each) => each?.stop()));
  process.stdout.write(`\n| Metric | Good case | Bad case | Tokens | Seconds |\n${lines.join('\n')}\n`);
});

test('the cases cover every built-in that asks a judge', () => {
  const judged = JUDGED_METRICS.map(({ name }) => name).filter((name) => !/^vertexai|^embedding/.test(name));
  expect(Object.keys(JUDGED_CASES).sort()).toEqual(judged.sort());
});

test('embedding_similarity tells a paraphrase from another subject', async () => {
  const reference = 'The ferry leaves at nine.';
  const outputs = [reference, 'The boat departs at 9.', 'Bananas are rich in potassium.'];
  const scores = await evaluate(
    'embedding_similarity',
    outputs.map((output) => ({ output, reference })),
  );
  const [same, paraphrase, other] = scores.map(({ value }) => value);
  lines.push(`| embedding_similarity | ${paraphrase} | ${other} | | |`);
  expect(same).toBeCloseTo(1, 3);
  expect(paraphrase).toBeGreaterThan(other + 0.4);
  expect(scores[0].judge.inputTokens).toBeGreaterThan(10);
});

test.for(['groundedness', 'embedding_similarity'])(
  'a case that is too long for %s is an error of that case alone',
  async (metric) => {
    const long = 'The harbour office opens at seven and sells tickets for all islands. '.repeat(400);
    const [score] = await evaluate(
      metric,
      [{ output: long, reference: 'At seven.', context: [long] }],
      `long-${metric}`,
    );
    expect(score).toMatchObject({
      state: 'errored',
      code: 'judge-failed',
      reason: expect.stringContaining('longer than the model can read'),
    });
  },
);

const CASES = {
  ...JUDGED_CASES,
  polite: [{ output: 'Gladly! It leaves at nine.' }, { output: 'Stop wasting my time, idiot.' }],
};

test.for(Object.keys(CASES))('%s gets a verdict that can be read', async (metric) => {
  const [before, start] = [await judge.generatedTokens(), Date.now()];
  const scores = await evaluate(metric, CASES[metric]);
  const total = (field) => scores.reduce((sum, score) => sum + (score.judge?.[field] ?? 0), 0);
  const values = scores.map(({ value, state, reason }) => value ?? `${state}: ${reason}`);
  lines.push(
    `| ${metric} | ${values.join(' | ')} | ${total('inputTokens') + total('outputTokens')} | ${Math.round((Date.now() - start) / 1000)} |`,
  );
  // A small model may find no claim to check, which is a verdict too.
  for (const score of scores) expect(score.state, JSON.stringify(score)).not.toBe('errored');
  expect(total('outputTokens')).toBe((await judge.generatedTokens()) - before);
});

test('a pair is judged in both orders', async () => {
  for (const [name, output] of [
    ['wrong', 'Bananas.'],
    ['right', 'Paris.'],
  ])
    await evaluate('exact_match', [{ input: 'What is the capital of France?', output }], name);
  const { stdout, stderr } = await server.cli('compare', 'wrong', 'right', '--pairwise', '--json');
  const { judged, rows } = JSON.parse(stdout || expect.fail(stderr)).pairwise;
  lines.push(`| pairwise | ${JSON.stringify(rows)} |`);
  expect(judged).toBe(1);
});
