import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { tryMetric, tryTrace } from '../../testing/index.js';
import { spawnCli } from '../support/cli.js';
import { startServer, type TestServer } from '../support/server.js';
import { flowSpans, otlp } from '../support/spans.js';

const configWith = (length: string, metrics: string[]) => `export default {
  metrics: [{ name: 'dogs', score: ({ output }) => /dogs/.test(output) }, { name: 'length', score: ({ output }) => ${length} }],
  monitors: [{ flow: 'qaFlow', metrics: ${JSON.stringify(metrics)} }],
};`;

let server: TestServer;
const traces = Array.from({ length: 30 }, (_, n) =>
  flowSpans({ input: n, output: 'dogs', steps: [{ name: 'think' }] }),
);
const { traceId } = traces[0][0];

beforeAll(async () => {
  server = await startServer({ config: configWith('0', ['dogs']) });
  await server.send(otlp(traces.flat()));
});
afterAll(() => server.stop());

async function save(config: string, message = 'Reloaded the config.') {
  const seen = server.output.stderr.length;
  writeFileSync(join(server.cwd, 'tracegrade.config.mjs'), config);
  await expect.poll(() => server.output.stderr.slice(seen)).toContain(message);
}

const metrics = async () => (await server.client.request('GET /api/v1/summary')).metrics;
const backfill = async (...args: string[]) =>
  JSON.parse((await server.cli('backfill', '--json', ...args)).stdout);

test('try shows what another config gives, and saves nothing', async () => {
  writeFileSync(join(server.cwd, 'draft.mjs'), configWith('output.length', ['length']));
  const writes = await server.settledWrites();
  const { stdout } = await server.cli('try', traceId, '--config', 'draft.mjs');
  expect(stdout).toMatch(/qaFlow \(flow[^]*think \(step[^]*output +"dogs"[^]*length: 4/);
  expect((await server.usage()).writes).toBe(writes);
});

test('tracegrade/testing gives the scores that the worker stored', async () => {
  const config = {
    metrics: [{ name: 'dogs', score: ({ output }) => /dogs/.test(output) }],
    monitors: [{ flow: '*', metrics: ['dogs'] }],
  };
  const stored = await server.trace(traceId);
  const genkit = await server.client.request('GET /api/traces/:traceId', { params: { traceId } });
  const { version, ...score } = stored.cases[0].scores[0];
  for (const trace of [stored, otlp(traces[0])])
    expect((await tryTrace(config, trace)).cases[0].scores).toMatchObject([score]);
  expect((await tryTrace(config, genkit)).cases[0].scores).toMatchObject([{ value: true }]);
  expect(await tryMetric(config, 'dogs', { output: 'cats' })).toMatchObject([{ value: false }]);
});

test('a config that is saved with a mistake leaves the last good one in use', async () => {
  await save('export default { monitor: [] }', 'The last good config stays in use.');
  expect((await server.trace(traceId)).cases[0].monitors).toMatchObject([{ outcome: 'sampled' }]);
});

test('backfill applies a new monitor, keeps other scores, and resumes after an interruption', async () => {
  await save(configWith('output.length', ['length']));
  expect((await server.cli('explain', traceId)).stdout).toContain('length: It has no score yet.');
  expect(await backfill('--dry-run')).toMatchObject({ traces: 30, scores: 30 });
  expect(await metrics()).toMatchObject([{ metric: 'dogs' }]);

  const slow = spawnCli(['backfill', '--rate', '2'], { cwd: server.cwd });
  await expect.poll(async () => (await metrics())[1]?.scored).toBeGreaterThanOrEqual(4);
  slow.child.kill('SIGKILL');
  await slow.ended;
  expect((await backfill()).traces).toBeLessThan(30);
  expect(await metrics()).toMatchObject([
    { metric: 'dogs', scored: 30 },
    { metric: 'length', scored: 30, mean: 4 },
  ]);
  expect(await backfill()).toMatchObject({ traces: 30, scores: 0 });
});

test("a changed metric's scores are announced as mixed until the backfill has replaced the old ones", async () => {
  await save(configWith('output.length * 2', ['length']));
  await server.send(otlp(flowSpans({ output: 'dogs' })));
  expect((await metrics())[1].versions).toHaveLength(2);
  await backfill();
  const [, length] = await metrics();
  expect(length).toMatchObject({ scored: 31, mean: 8 });
  expect(length.versions ?? []).not.toHaveLength(2);
});
