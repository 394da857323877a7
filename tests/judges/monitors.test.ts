import { randomUUID } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, beforeEach, expect, test } from 'vitest';
import { eraseReplies } from '../../functions/src/features/budget/store/replies.js';
import { WAITING } from '../../functions/src/platform/jobs/store.js';
import { HttpReply, startModelServer } from '../support/model-server.js';
import { startServer } from '../support/server.js';
import { flowSpans, newId, otlp } from '../support/spans.js';

let model;
let server;
let db;

const config = (budget = {}) => `export default {
  judge: ${JSON.stringify(model.judge)},
  budget: ${JSON.stringify(budget)},
  extractors: { pathFlow: { output: { outputOf: 'pathFlow', path: '$.reply.text' } } },
  metrics: [
    { name: 'quality', rubric: 'Is it good?', scale: [1, 5] },
    { name: 'short', score: ({ output }) => output.length < 50 },
  ],
  monitors: [{ flow: '*', metrics: ['quality', 'short'] }],
};`;

beforeAll(async () => {
  model = await startModelServer();
  server = await startServer({ config: config() });
  db = server.firestore();
});
beforeEach(() => {
  model.calls.length = 0;
  model.reply = () => ({ reason: 'Fine.', score: 4 });
});
afterAll(() => Promise.all([db.terminate(), server.stop(), model.stop()]));

async function send(flow = {}, to = server) {
  const spans = flowSpans({ input: 'Where?', output: newId(), ...flow });
  await to.send(otlp(spans));
  return spans[0].traceId;
}
const scoreOf = async (traceId, metric = 'quality', on = server) =>
  (await on.trace(traceId)).cases[0].scores.find((score) => score.metric === metric);
const eventually = (traceId, expected, on = server) =>
  expect.poll(() => scoreOf(traceId, 'quality', on)).toMatchObject(expected);
const recordOf = async (traceId) => (await db.doc(`traces/${traceId}`).get()).data();
const spendOn = async (on) => (await on.client.request('GET /api/v1/judging/spend')).days[0];
const qualityOf = async (flow, on = server) =>
  (await on.client.request('GET /api/v1/summary', { query: { flow } })).metrics.find(
    ({ metric }) => metric === 'quality',
  );

/** Keeps the judge from answering until the returned function is called. */
function holdReplies(reply) {
  let release;
  const released = new Promise((resolve) => (release = resolve));
  model.reply = (call) => released.then(() => reply(call));
  return release;
}

test('a case that is delivered twice is paid for once, and counted once', async () => {
  const body = otlp(flowSpans({ name: 'twice', input: 'Where?', output: 'Gate 6' }));
  const before = await spendOn(server);
  await Promise.all([server.send(body), server.send(body)]);
  await expect.poll(() => qualityOf('twice')).toMatchObject({ scored: 1, pending: 0, mean: 4 });
  expect(model.calls).toHaveLength(1);
  expect((await spendOn(server)).monitors.inputTokens - before.monitors.inputTokens).toBe(100);
});

test('an equal case is answered from the cache, until its trace is erased', async () => {
  const first = await send({ output: 'Same' });
  await eventually(first, { value: 4 });
  await eventually(await send({ output: 'Same' }), { value: 4, judge: { cached: true } });
  expect(await recordOf(first)).not.toHaveProperty('dueAt');
  await eraseReplies(db, [first]);
  await eventually(await send({ output: 'Same' }), { judge: { inputTokens: 100 } });
  expect(model.calls).toHaveLength(2);
});

test("the judge gets what an extractor's path selects, and is not asked when that is missing", async () => {
  await eventually(await send({ name: 'pathFlow', output: { reply: { txt: 'Gate 9' } } }), {
    state: 'skipped',
  });
  await eventually(await send({ name: 'pathFlow', output: { reply: { text: 'Gate 9' } } }), { value: 4 });
  expect(model.calls).toHaveLength(1);
  expect(model.calls[0].prompt).toMatch(/>\nGate 9\n</);
});

test('a verdict on a case that a late span has changed is not stored', async () => {
  const release = holdReplies(({ prompt }) => ({ score: prompt.includes('tide table') ? 5 : 1 }));
  const documents = [{ content: [{ text: 'tide table' }] }];
  const steps = [{ name: 'search', type: 'retriever', output: { documents } }];
  const [retriever, flow] = flowSpans({ name: 'late', input: 'When?', output: 'Noon', steps });
  await server.send(otlp([flow]));
  await expect.poll(() => model.calls.length).toBe(1);
  await server.send(otlp([retriever]));
  release();
  await expect.poll(() => qualityOf('late')).toMatchObject({ scored: 1, pending: 0, mean: 5 });
  expect(model.calls).toHaveLength(2);
});

test('a slow judge keeps its lease, and does not hold up code metrics', async () => {
  const release = holdReplies(() => ({ score: 2 }));
  const traceId = await send();
  await expect.poll(() => model.calls.length).toBe(1);
  expect(await scoreOf(traceId, 'short')).toMatchObject({ value: true });
  const { dueAt } = await recordOf(traceId);
  await expect.poll(async () => (await recordOf(traceId)).dueAt).toBeGreaterThan(dueAt);
  expect(await recordOf(traceId)).toMatchObject({ attempts: 0 });
  release();
  await eventually(traceId, { value: 2 });
  expect(model.calls).toHaveLength(1);
});

test('429s leave scores pending and never park them, and no stored score is paid for again', async () => {
  let limited = true;
  model.reply = ({ prompt }) => (limited && !prompt.includes('lucky') ? new HttpReply(429) : { score: 3 });
  await eventually(await send({ name: 'limited', output: 'lucky' }), { value: 3 });
  const traceId = await send({ name: 'limited' });
  await eventually(traceId, { state: 'pending', reason: expect.stringContaining('429') });
  await expect.poll(() => model.calls.length).toBeGreaterThan(2);
  await expect.poll(async () => (await recordOf(traceId)).attempts).toBe(0);
  limited = false;
  await expect.poll(() => qualityOf('limited')).toMatchObject({ scored: 2, errored: 0, pending: 0 });
  expect(model.calls.filter(({ prompt }) => prompt.includes('lucky'))).toHaveLength(1);
});

test('while monitors are paused nothing is paid, and what waited is judged afterwards', async () => {
  expect(await server.cli('monitors', 'pause')).toMatchObject({ code: 0 });
  const traceId = await send();
  await eventually(traceId, { state: 'pending', reason: expect.stringContaining('paused') });
  expect(await scoreOf(traceId, 'short')).toMatchObject({ value: true });
  expect(await recordOf(traceId)).toMatchObject({ dueAt: WAITING, attempts: 0 });
  expect((await server.cli('spend')).stdout).toContain('paused since');
  expect(await server.client.request('POST /api/v1/judging/check', { body: { keys: [] } })).toEqual({
    cached: [],
  });
  expect(model.calls).toHaveLength(0);
  await server.cli('monitors', 'resume');
  await eventually(traceId, { value: 4 });
});

test('a payment that is sent twice counts once, and its reply expires', async () => {
  const reply = { key: newId(), model: 'm', text: '{}', traceIds: [] };
  const request = {
    params: { id: randomUUID() },
    body: { payments: [{ inputTokens: 7, outputTokens: 3, reply }] },
  };
  const pay = () => server.client.request('PUT /api/v1/judging/payments/:id', request);
  const cached = async () =>
    (await server.client.request('POST /api/v1/judging/check', { body: { keys: [reply.key] } })).cached;
  await Promise.all([pay(), pay()]);
  expect((await spendOn(server)).runs).toEqual({
    calls: 1,
    inputTokens: 7,
    outputTokens: 3,
    cost: null,
    unpriced: 1,
  });
  expect(await cached()).toHaveLength(1);
  await db.doc(`judgeReplies/${reply.key}`).update({ expireAt: new Date(Date.now() - 1) });
  expect(await cached()).toEqual([]);
});

test("a spent budget stops the monitors' calls, and a larger one pays for the rest", async () => {
  let own = await startServer({ config: config({ monitorTokensPerDay: 5 * 120, concurrency: 2 }) });
  try {
    const ids = await Promise.all(Array.from({ length: 12 }, () => send({}, own)));
    const reasons = async () =>
      (await Promise.all(ids.map((id) => scoreOf(id, 'quality', own)))).map(({ reason }) => reason);
    await expect.poll(reasons).not.toContain('Waiting for the judge.');
    expect([5, 6]).toContain(model.calls.length);
    expect((await reasons()).filter((reason) => reason.includes('budget'))).toHaveLength(
      12 - model.calls.length,
    );

    await own.stop('SIGKILL');
    writeFileSync(join(own.cwd, 'tracegrade.config.mjs'), config());
    own = await startServer({ cwd: own.cwd });
    await expect.poll(() => qualityOf('qaFlow', own)).toMatchObject({ scored: 12, pending: 0 });
    expect((await spendOn(own)).monitors.calls).toBe(12);
    expect(model.calls).toHaveLength(12);
  } finally {
    await own.stop();
  }
});
