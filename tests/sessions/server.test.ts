// Sessions on one server. Each test has sessions of its own.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test, vi } from 'vitest';
import { HttpReply, startModelServer } from '../support/model-server.js';
import { startServer } from '../support/server.js';
import { flowSpans, otlp } from '../support/spans.js';

const START = Date.now() - 600_000;
const comesTo = (read, expected) =>
  vi.waitFor(async () => expect(await read()).toMatchObject(expected), { timeout: 40_000, interval: 200 });

let server, model;
const get = (path, query) => server.client.request(`GET /api/v1/${path}`, { query });
const view = (sessionId) =>
  server.client.request('GET /api/v1/sessions/:sessionId', { params: { sessionId } });
const valuesOf = ({ scores }) =>
  Object.fromEntries(scores.map(({ metric, value, code, state }) => [metric, value ?? code ?? state]));
const scoredAs = (sessionId, values) => comesTo(async () => valuesOf(await view(sessionId)), values);
const summaryOf = async (flow, metric) =>
  (await get('summary', { flow })).metrics.find((each) => each.metric === metric);
const turn = (name, sessionId, at, input, { attributes, ...more } = {}) =>
  flowSpans({
    name,
    start: START + at * 100,
    input,
    output: `On ${input}`,
    attributes: { 'session.id': sessionId, ...attributes },
    ...more,
  });
const verdict = ({ prompt }) => ({
  reason: /SECRET\w*/.exec(prompt)?.[0] ?? 'Scripted.',
  score: prompt.includes('It is polite.') ? true : 'failed',
  turn: 2,
});

const configOf = (more = '') => `export default {
  judge: ${JSON.stringify(model.judge)},
  dimensions: { tenant: 'tenant' },
  metrics: [
    { name: 'said', score: ({ turns }) => turns.map(({ input }) => input).join('') },
    { name: 'short', pass: { equals: true }, score: ({ output }) => output.length < 10 },
    { name: 'polite', rubric: 'It is polite.', scale: 'boolean' },
  ],
  monitors: [
    ...['order', 'ranked', 'shared'].map((flow) => ({ flow, per: 'session', idle: '1s', metrics: ['said', 'turn_count', 'repeated_question'] })),
    ...['ranked', 'single', 'alike'].map((flow) => ({ flow, metrics: ['short'] })),
    { flow: 'sampled', per: 'session', idle: '1s', sample: 0.5, metrics: ['turn_count'] },
    { flow: 'patient', per: 'session', metrics: ['turn_count'] },
    { flow: 'alerted', per: 'session', idle: '1s', metrics: ['turn_count'], alert: { metric: 'turn_count', max: 1, minScores: 5 } },
    ...['judged', 'erased'].map((flow) => ({ flow, per: 'session', idle: '1s', metrics: ['goal_completion', 'polite', 'turn_count'] })),
    ${more}
  ],
};`;

beforeAll(async () => {
  model = await startModelServer({ reply: verdict });
  server = await startServer({ config: configOf() });
});
afterAll(() => Promise.all([server.stop(), model.stop()]));

describe.concurrent('a monitor of sessions', () => {
  test('takes turns in any order, twice or late, and the new score replaces the old', async () => {
    const [a, b, c] = ['a', 'b', 'c'].map((input, at) => turn('order', 'any/order?.json', at, input));
    for (const spans of [c, a, c]) await server.post('/v1/traces', otlp(spans));
    await comesTo(() => summaryOf('order', 'turn_count'), { scored: 1, mean: 2 });
    await scoredAs('any/order?.json', { said: 'ac' });

    await server.post('/v1/traces', otlp(b));
    await scoredAs('any/order?.json', { said: 'abc', turn_count: 3 });
    await comesTo(() => summaryOf('order', 'turn_count'), { scored: 1, mean: 3 });
    const { total } = await get('breakdown', { flow: 'order', by: 'flow' });
    expect(total.cases).toBe(3);
    expect(total.metrics.find(({ metric }) => metric === 'said').categories).toMatchObject([
      { category: 'abc', count: 1 },
    ]);
    expect((await get('series', { flow: 'order' })).series[0].total).toMatchObject({
      cases: 3,
      inSessions: 3,
    });
  });

  test('waits until it is idle, says when that will be, and `try` scores it now', async () => {
    const spans = turn('patient', 'patient-1', 0, 'a');
    await server.send(otlp(spans));
    const { scores, dueAt } = await view('patient-1');
    expect(scores).toEqual([]);
    expect(dueAt - Date.now()).toBeGreaterThan(500_000);
    expect((await server.cli('explain', spans[0].traceId)).stdout).toMatch(
      /Session patient-1, of 1 turn\n.*is scored at about/,
    );
    expect((await server.cli('try', spans[0].traceId)).stdout).toMatch(/Session patient-1[^]*turn_count: 1/);
  });

  test('samples whole sessions', async () => {
    const spans = Array.from({ length: 120 }, (_, at) => turn('sampled', `sampled-${at % 40}`, at, 'a'));
    await server.send(otlp(spans.flat()));
    const views = () => Promise.all(Array.from({ length: 40 }, (_, at) => view(`sampled-${at}`)));
    const drawn = (await views()).filter(({ monitors }) => monitors[0].outcome === 'sampled').length;
    expect(drawn).toBeGreaterThan(10);
    expect(drawn).toBeLessThan(30);
    await comesTo(() => summaryOf('sampled', 'turn_count'), { scored: drawn, mean: 3 });
  });

  test('raises its alert', async () => {
    const spans = Array.from({ length: 36 }, (_, at) => turn('alerted', `alerted-${at % 12}`, at, 'a'));
    await server.send(otlp(spans.flat()));
    await comesTo(async () => (await get('alerts')).alerts.find(({ flow }) => flow === 'alerted'), {
      status: 'firing',
    });
  });

  test('errors a session past its limit, whose turns are still all counted', async () => {
    const spans = Array.from({ length: 2100 }, (_, at) => turn('shared', 'everyone', at, 'a'));
    for (let from = 0; from < spans.length; from += 700)
      await server.send(otlp(spans.slice(from, from + 700).flat()));
    await comesTo(() => summaryOf('shared', 'turn_count'), { scored: 0, errored: 1 });
    const { scores, warnings } = await view('everyone');
    expect(scores[0].reason).toContain('over 1,000 turns');
    expect(warnings[0]).toContain('not all of its turns');
    expect((await get('summary', { flow: 'shared' })).cases).toBe(2100);
    const added = await server.cli('datasets', 'add-session', 'partial', 'everyone');
    expect(added).toMatchObject({ code: 2, stderr: expect.stringContaining('not whole') });
  });
});

describe('judges', () => {
  test('see numbered turns, name one, wait out a failure, and are not asked again about the same', async () => {
    model.reply = (call) => (call.index === 0 ? new HttpReply(503) : verdict(call));
    const turns = ['first', 'second'].map((input, at) => turn('judged', 'judged-1', at, input));
    await server.send(otlp(turns.flat()));
    await scoredAs('judged-1', { goal_completion: 0, polite: true });
    const { scores } = await view('judged-1');
    expect(scores.filter(({ judge }) => judge).map(({ reason }) => reason)).toEqual(
      Array(2).fill('Turn 2: Scripted.'),
    );
    for (const { prompt } of model.calls) expect(prompt).toMatch(/"turn":\s*2,\s*"user":\s*"second"/);

    const { length } = model.calls;
    expect(await server.cli('backfill', '--flow', 'judged')).toMatchObject({ code: 0 });
    await server.send(otlp(turns.flat()));
    await comesTo(async () => ({ isDue: 'dueAt' in (await view('judged-1')) }), { isDue: false });
    expect(model.calls).toHaveLength(length);
  });

  test('lose what they said of an erased turn, and a session goes with its user', async () => {
    const attributes = { 'user.id': 'user-to-erase' };
    const turns = ['one', 'SECRETWORD', 'three'].map((input, at) =>
      turn('erased', 'erased-1', at, input, { attributes }),
    );
    await server.send(otlp(turns.flat()));
    await scoredAs('erased-1', { goal_completion: 0, polite: true, turn_count: 3 });
    expect(JSON.stringify((await view('erased-1')).scores)).toContain('SECRETWORD');
    await server.cli('reviews', 'add', '--session', 'erased-1', 'quality', 'fail', '--comment', 'SECRETWORD');

    expect(await server.cli('erase', turns[1][0].traceId)).toMatchObject({ code: 0 });
    expect(JSON.stringify(await view('erased-1'))).not.toContain('SECRETWORD');
    await scoredAs('erased-1', { goal_completion: 0, polite: true, turn_count: 2 });

    expect(await server.cli('erase', '--user-id', 'user-to-erase')).toMatchObject({ code: 0 });
    await expect(view('erased-1')).rejects.toThrow('No stored case');
    expect((await get('sessions', { flow: 'erased' })).total).toBe(0);
    const db = server.firestore();
    const stored = async () => {
      const found = await Promise.all(['traces', 'judgeReplies'].map((name) => db.collection(name).get()));
      expect(found.map(({ size }) => size)).not.toContain(0);
      return JSON.stringify(found.flatMap(({ docs }) => docs.map((each) => each.data())));
    };
    expect(await stored()).not.toMatch(/SECRETWORD|erased-1|user-to-erase/);
    await db.terminate();
  });
});

describe('the list and a session', () => {
  const QUESTION = 'Where is my <b>parcel</b>?';
  beforeAll(async () => {
    const said = { calm: ['a', 'b'], again: [QUESTION, 'b', QUESTION], long: ['a', 'b', 'c', 'd'] };
    const spans = Object.entries(said).flatMap(([id, inputs], index) =>
      inputs.flatMap((input, at) =>
        turn('ranked', id, 10 * index + at, input, {
          attributes: { tenant: id === 'calm' ? 'acme' : 'other' },
        }),
      ),
    );
    await server.send(otlp(spans));
    await server.post('/api/v1/feedback', { traceId: spans[1].traceId, value: false });
    await comesTo(() => summaryOf('ranked', 'turn_count'), { scored: 3 });
  });

  test.each([
    [{}, ['long', 'again', 'calm']],
    [{ sort: 'repeated_question' }, ['again', 'long', 'calm']],
    [{ sort: 'turns', where: ['turn_count<4'] }, ['again', 'calm']],
    [{ failing: 'repeated_question' }, ['again']],
    [{ failing: 'short' }, ['again']],
    [{ where: ['tenant=acme'] }, ['calm']],
    [{ where: ['thumbs=false'] }, ['calm']],
  ])('%j lists %j, page after page', async (query, expected) => {
    const ids = [];
    let cursor;
    do {
      const page = await get('sessions', { flow: 'ranked', ...query, limit: 1, cursor });
      expect(page.total).toBe(expected.length);
      ids.push(...page.sessions.map(({ sessionId }) => sessionId));
      cursor = page.nextCursor;
    } while (cursor);
    expect(ids).toEqual(expected);
  });

  test("a session's metric is refused for traces, where it would match nothing", async () => {
    await expect(get('traces', { failing: 'repeated_question' })).rejects.toThrow('scores whole sessions');
    expect((await get('traces', { flow: 'ranked' })).traces).toHaveLength(9);
  });

  test('it reads as a chat, is reviewed, and becomes a row that scores the same', async () => {
    await server.cli(
      'reviews',
      'add',
      '--session',
      'again',
      'repeated_question',
      'true',
      '--by',
      'a reviewer',
    );
    const { stdout } = await server.cli('sessions', 'again');
    expect(stdout).toMatch(
      /Turn 3 .*\n {2}User: +Where is my <b>parcel[^]*short=false[^]*Turn 3 repeats turn 1/,
    );
    expect(stdout).toContain('Review by a reviewer: repeated_question=true');
    expect(await get('reviews/agreement', { metric: 'repeated_question' })).toMatchObject({ pairs: 1 });
    await server.cli('reviews', 'remove', '--session', 'again', 'repeated_question', '--by', 'a reviewer');
    expect((await view('again')).reviews).toEqual([]);

    expect(await server.cli('datasets', 'add-session', 'chats', 'again')).toMatchObject({ code: 0 });
    const run = await server.cli('eval:run', 'chats', '-e', 'repeated_question,short', '--json');
    expect(JSON.parse(run.stdout).metrics).toMatchObject([
      { metric: 'repeated_question', scored: 1, mean: 1 },
      { metric: 'short', scored: 3, mean: 1 / 3 },
    ]);
  });
});

test('a release gets no verdict from a few sessions of like turns, where as many single cases give one', async () => {
  const verdictsOf = async (flow, sessionOf) => {
    for (const [release, from, good] of [
      ['1', -72_000, 30],
      ['2', 0, 10],
    ]) {
      const spans = Array.from({ length: 40 }, (_, at) =>
        turn(
          flow,
          sessionOf(`${release}-${Math.floor(at / 10)}`),
          from + at,
          at < good ? 'a' : 'a long input',
        ),
      );
      await server.send(otlp(spans.flat(), { 'service.version': release }));
    }
    return (await get('series', { flow, split: 'release' })).series.flatMap(({ changes }) => changes);
  };
  expect(await verdictsOf('single', () => undefined)).toMatchObject([{ metric: 'short', verdict: 'worse' }]);
  expect(await verdictsOf('alike', (id) => id)).toEqual([]);
  expect((await server.cli('series', '--flow', 'alike')).stderr).toContain('may be too narrow');
});

test('without a monitor a session gets no record and is still shown, and a backfill scores it later', async () => {
  const db = server.firestore();
  const countRecords = async () => (await db.collection('traces').count().get()).data().count;
  const before = await countRecords();
  await server.send(otlp([0, 1].flatMap((at) => turn('later', 'later-1', at, 'a'))));
  expect(await countRecords()).toBe(before + 2);
  await db.terminate();
  expect(await view('later-1')).toMatchObject({ turns: [{}, {}], scores: [], monitors: [] });

  const { cwd } = server;
  await server.stop();
  writeFileSync(
    join(cwd, 'tracegrade.config.mjs'),
    configOf("{ flow: 'later', per: 'session', idle: '1s', metrics: ['turn_count'] }"),
  );
  server = await startServer({ cwd });
  expect(await server.cli('backfill', '--flow', 'later')).toMatchObject({ code: 0 });
  await scoredAs('later-1', { turn_count: 2 });
});
