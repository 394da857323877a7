import { afterAll, beforeAll, beforeEach, expect, test } from 'vitest';
import { PARKED } from '../../functions/src/platform/jobs/store.js';
import { HttpReply, startModelServer } from '../support/model-server.js';
import { startServer } from '../support/server.js';
import { flowSpans, newId, otlp } from '../support/spans.js';

let model, server, db;
beforeAll(async () => {
  model = await startModelServer();
  server = await startServer({
    config: `export default {
      judge: ${JSON.stringify(model.judge)},
      budget: { concurrency: 10 },
      metrics: [
        { name: 'quality', rubric: 'Is it good?', scale: [1, 5] },
        { name: 'tone', rubric: 'Is it polite?', scale: [1, 5], judge: ${JSON.stringify({ ...model.judge, model: 'second' })} },
      ],
      monitors: [
        ...['down', 'hung', 'parked'].map((flow) => ({ flow, metrics: ['quality'] })),
        ...['other', 'hung'].map((flow) => ({ flow, metrics: ['tone'] })),
      ],
    };`,
  });
  db = server.firestore();
});
beforeEach(() => void (model.calls.length = 0));
afterAll(() => Promise.all([db.terminate(), server.stop(), model.stop()]));

const get = (path, query?) => server.client.request(`GET /api/v1/${path}`, { query });
const figures = async (flow, metric = 'quality') =>
  (await get('summary', { flow })).metrics.find((each) => each.metric === metric);
async function send(name, outputs) {
  const traces = outputs.map((output) => ({ name, traceId: newId(), input: 'q', output }));
  await server.send(otlp(traces.flatMap(flowSpans)));
  return traces.map(({ traceId }) => traceId);
}
const distinct = (count) => Array.from({ length: count }, () => newId());

test('an outage costs a few writes a trace however long it lasts, is shown everywhere, and holds up no other model', async () => {
  let down = true;
  model.reply = ({ body, prompt }) =>
    down && body.model === 'scripted'
      ? new HttpReply(503, { error: { message: `Choked on ${prompt.slice(-70)}` } })
      : { score: 4 };
  const { writes: before } = await server.usage();
  const outputs = distinct(60);
  const traceIds = await send('down', outputs);
  await expect
    .poll(async () => (await get('backlog')).waits)
    .toMatchObject([{ cause: 'outage', traces: 60, since: expect.any(Number) }]);

  // Each sweep tries the model once, and writes nothing.
  const [writes, calls] = [await server.settledWrites(), model.calls.length];
  expect(calls).toBeLessThan(60 * 3);
  await expect.poll(() => model.calls.length).toBeGreaterThanOrEqual(calls + 2);
  expect((await server.usage()).writes).toBe(writes);

  const said =
    /60 traces are missing: the judge openai-compatible\/scripted is unavailable \(503\), since \d{4}-/;
  expect((await server.cli('backlog')).stdout).toMatch(said);
  expect((await get('health')).waits).toMatchObject([
    { message: expect.stringMatching(said), advice: expect.stringContaining('Check') },
  ]);
  expect(server.output.stderr.match(/is unavailable/g)).toHaveLength(1);
  expect(await figures('down')).toMatchObject({ pending: 60, codes: { outage: 60 } });
  for (const { traceId, cases } of (await get('traces', { flow: 'down', limit: 60 })).traces) {
    const [{ reason }] = cases[0].scores;
    expect(reason).toMatch(/503.*since .* as soon as it answers/s);
    expect(outputs.filter((output, at) => traceIds[at] !== traceId && reason.includes(output))).toEqual([]);
  }

  await send('other', ['fine']);
  await expect.poll(() => figures('other', 'tone')).toMatchObject({ scored: 1 });

  down = false;
  await expect.poll(() => figures('down')).toMatchObject({ scored: 60, pending: 0 });
  expect(((await server.usage()).writes - before) / 60).toBeLessThanOrEqual(10);
  expect((await get('backlog')).waits).toEqual([]);
});

test("a call that hangs holds back neither other traces' verdicts nor its own trace's others", async () => {
  let release;
  const released = new Promise((resolve) => (release = () => resolve({ score: 2 })));
  model.reply = ({ body, prompt }) =>
    body.model === 'scripted' && prompt.includes('slow') ? released : { score: 4 };
  await send('hung', ['slow', ...distinct(20)]);
  await expect.poll(() => figures('hung')).toMatchObject({ scored: 20, pending: 1 });
  await expect.poll(() => figures('hung', 'tone')).toMatchObject({ scored: 21 });
  release();
  await expect.poll(() => figures('hung')).toMatchObject({ scored: 21, pending: 0 });
  expect(model.calls).toHaveLength(42);
});

test('a parked trace says so, is counted past what is listed, and comes back with all the others', async () => {
  await server.client.request('POST /api/v1/monitors/pause');
  const traceIds = [...(await send('parked', ['judged'])), ...(await send('plain', distinct(599)))];
  await expect.poll(async () => (await get('backlog')).waits).toMatchObject([{ cause: 'paused', traces: 1 }]);
  const batch = db.batch();
  for (const traceId of traceIds) batch.update(db.doc(`traces/${traceId}`), { dueAt: PARKED, attempts: 10 });
  await batch.commit();
  await server.client.request('POST /api/v1/monitors/resume');

  expect((await server.cli('explain', traceIds[0])).stdout).toMatch(/quality: parked .*backlog --retry/);
  expect((await server.cli('backlog')).stdout).toMatch(/scores of 600 traces are missing.*and 500 others/s);
  model.reply = () => ({ score: 4 });
  expect(await server.client.request('POST /api/v1/backlog/retry')).toEqual({ retried: 600 });
  await expect.poll(() => figures('parked')).toMatchObject({ scored: 1 });
});
