// Whatever a run has finished is kept, however the run ends.
import { afterAll, afterEach, expect, test } from 'vitest';
import { runCli, spawnCli, tempFolder } from '../support/cli.js';
import { fill, HttpReply, startModelServer } from '../support/model-server.js';
import { startServer } from '../support/server.js';
import { aggregateOf, numbered, shouted, startFlow } from './support.js';

const [flow, model] = await Promise.all([startFlow(), startModelServer()]);
const config = `export default {
  targets: { shout: { url: '${flow.url}' } },
  judge: ${JSON.stringify(model.judge)},
  metrics: [{ name: 'polite', rubric: 'Is it polite?', scale: 'boolean',
    aggregate: (rows, { logMetric }) => logMetric('judged', rows.length) }],
};`;
let server = await startServer({ config });
afterAll(() => Promise.all([server.stop(), model.stop(), flow.stop()]));

const hung = [];
/** The judge answers at once, except about outputs that match. */
function hangOn(pattern, refuse = /^$/) {
  model.reply = async ({ prompt, schema }) => {
    if (pattern.test(prompt)) await new Promise((resume) => hung.push(resume));
    return refuse.test(prompt) ? new HttpReply(400) : fill(schema);
  };
}
const answerAll = () => hangOn(/^$/);
afterEach(() => {
  // A late answer would be cached, and the next test would find it.
  hung.length = 0;
  answerAll();
  flow.release();
  flow.takeCalls();
});

const api = (endpoint, request) => server.client.request(endpoint, request);
const act = (action, { id }, body = {}) =>
  api(`POST /api/v1/runs/:runId/${action}`, { params: { runId: id }, body });
const read = ({ id }) => api('GET /api/v1/runs/:runId', { params: { runId: id } });
const rowsOf = async ({ id }) => (await api('GET /api/v1/runs/:runId/rows', { params: { runId: id } })).rows;
const until = (run, expected) =>
  expect.poll(() => read(run).catch(() => ({})), { interval: 25 }).toMatchObject(expected);

async function start(id, rows, request) {
  await api('POST /api/v1/datasets', { body: { id, rows } });
  return api('POST /api/v1/runs', { body: { dataset: id, metrics: ['polite'], ...request } });
}

test('a judge that hangs on an early row holds back no other, and a retry asks about that row alone', async () => {
  hangOn(/first-q4\b/);
  const run = await start(
    'first',
    numbered(400).map((each) => ({ output: `first-${each}` })),
  );
  await expect.poll(() => model.calls.length).toBe(400);
  expect(await act('cancel', run)).toMatchObject({ state: 'cancelled', rowsDone: 399 });
  expect((await rowsOf(run)).filter(({ scores }) => scores.length === 0)).toMatchObject([
    { output: 'first-q4' },
  ]);

  answerAll();
  const retriedAt = Date.now();
  const { durationMs } = await act('retry', run);
  await until(run, { state: 'done', aggregates: [{ scored: 400 }] });
  expect(model.calls).toHaveLength(401);
  const done = await read(run);
  expect(done.resumedAt).toBeGreaterThanOrEqual(retriedAt);
  expect(done.durationMs).toBe(durationMs + done.finishedAt - done.resumedAt);
});

test("a flow's outputs and the other scores outlast a judge that hangs, and nothing is called after Cancel", async () => {
  hangOn(/./);
  const inputs = numbered(20).map((each) => `second-${each}`);
  const run = await start('second', shouted(inputs), { target: 'shout', metrics: ['polite', 'exact_match'] });
  await expect.poll(() => [hung.length, flow.calls.length]).toEqual([8, 20]);
  await act('cancel', run);
  const rows = await rowsOf(run);
  expect(rows.map(({ output }) => output)).toEqual(inputs.map((each) => each.toUpperCase()));
  expect(rows.flatMap(({ scores }) => scores)).toMatchObject(
    Array(8).fill({ metric: 'exact_match', value: true }),
  );
  expect(hung).toHaveLength(8);
  answerAll();
  for (const resume of hung) resume();
  await act('retry', run);
  await until(run, { state: 'done', aggregates: [{ scored: 20 }, { scored: 20 }] });
  expect(flow.takeCalls()).toEqual(inputs.sort());
});

test('a finished run keeps its means when a retry is cancelled, and can still be compared', async () => {
  hangOn(/^$/, /third-q[01]\b/);
  const run = await start(
    'third',
    numbered(6).map((each) => ({ output: `third-${each}` })),
  );
  await until(run, { state: 'done', aggregates: [{ scored: 4, errored: 2 }], logged: [{ value: 4 }] });
  hangOn(/third-q0\b/);
  await act('retry', run);
  await until(run, { rowsDone: 5 });
  expect((await server.cli('runs', 'cancel', run.id)).stdout).toContain('It keeps its figures');
  expect(await read(run)).toMatchObject({
    state: 'done',
    unfinished: 'After 5 of 6 rows, the latest pass over this run was cancelled.',
    aggregates: [{ scored: 5, errored: 1 }],
    logged: [],
    loggedDetails: [{ error: expect.stringContaining('Retry') }],
  });
  const { metrics } = await api('GET /api/v1/compare', { query: { baseline: run.id, candidate: run.id } });
  expect(metrics).toMatchObject([{ pairs: 5 }]);

  answerAll();
  await act('retry', run);
  await until(run, { state: 'done', logged: [{ value: 6 }], loggedDetails: [] });
  expect(await read(run)).not.toHaveProperty('unfinished');
});

test('a command that is cancelled from elsewhere stores what it has, and ends', async () => {
  const inputs = numbered(30).map((each) => `fourth-${each}`);
  const cwd = tempFolder({
    'tracegrade.config.mjs': config.replace('shout:', 'nearby:'),
    'rows.json': JSON.stringify(shouted(inputs)),
  });
  const options = { cwd, env: { TRACEGRADE_URL: server.url } };
  flow.held.add('fourth-q1').add('fourth-q7');
  const { ended, output } = spawnCli(
    ['eval:flow', 'nearby', '--input', 'rows.json', '--name', 'fourth'],
    options,
  );
  await until({ id: 'fourth' }, { rowsDone: 28 });
  expect(await act('cancel', { id: 'fourth' })).toMatchObject({ state: 'cancelled', rowsDone: 28 });
  expect(await ended).toBe(2);
  expect(output.stderr).toMatch(/was cancelled.\nRun \w+ stopped after 28 of 30 rows/);
  flow.release();
  flow.takeCalls();
  const { stdout } = await runCli(['runs', 'retry', 'fourth', '--json'], options);
  expect(aggregateOf(JSON.parse(stdout), 'polite').scored).toBe(30);
  expect(flow.takeCalls()).toEqual(['fourth-q1', 'fourth-q7']);
});

test('after kill -9, only the rows that had not finished are called again', async () => {
  flow.held.add('q2');
  const run = await start('fifth', shouted(numbered(40)), { target: 'shout', metrics: ['exact_match'] });
  await until(run, { rowsDone: 39 });
  await server.stop('SIGKILL');
  flow.release();
  flow.takeCalls();
  server = await startServer({ cwd: server.cwd });
  await until(run, { state: 'done', aggregates: [{ scored: 40 }] });
  expect(flow.takeCalls()).toEqual(['q2']);
});
