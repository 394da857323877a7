// Breakdowns, filters, search and export, on one server. The tests that change its data come last.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { brotliDecompressSync } from 'node:zlib';
import { parse } from 'csv-parse/sync';
import { asyncBufferFromFile, parquetReadObjects } from 'hyparquet';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { startModelServer } from '../support/model-server.js';
import { startServer } from '../support/server.js';
import { flowSpans, newId, otlp } from '../support/spans.js';

const START = Date.now() - 600_000;
const TENANTS = ['acme', 'globex', '=cmd() "x"', undefined];

const CASES = Array.from({ length: 120 }, (_, at) => ({
  traceId: newId(),
  start: START + at * 1000,
  tenant: TENANTS[at % 4],
  quality: at % 4 === 0 ? at / 1000 : 0.5 + at / 1000,
  model: at % 3 === 0 ? 'unheard-of' : 'mine',
  userId: `user-${at % 5}`,
  input: at === 7 ? { text: 'Où est mon <b>REMBOURSEMENT</b> ?' } : `Question ${at}`,
  durationMs: 100 + at,
}));
const spansOf = ({ tenant, quality, model, userId, ...flow }) =>
  flowSpans({
    ...flow,
    output: { quality },
    attributes: { 'app.tenant': tenant, 'user.id': userId },
    steps: [{ name: model, type: 'model', output: { usage: { inputTokens: 1000, outputTokens: 500 } } }],
  });
const idsOf = (items) => items.map(({ traceId }) => traceId);
const newest = (keep) => idsOf(CASES.filter(keep)).reverse();

let server, model;
const get = (path, query) => server.client.request(`GET /api/v1/${path}`, { query });
async function listed(query) {
  const traces = [];
  let cursor;
  do {
    const page = await get('traces', { limit: 25, ...query, cursor });
    traces.push(...page.traces);
    cursor = page.nextCursor;
  } while (cursor);
  return idsOf(traces);
}
const fileOf = (name) => readFileSync(join(server.cwd, name), 'utf8');

beforeAll(async () => {
  model = await startModelServer();
  server = await startServer({
    config: `export default {
      dimensions: { tenant: 'app.tenant' },
      prices: { mine: { input: 1, output: 4 }, scripted: { input: 10, output: 100 } },
      judge: ${JSON.stringify(model.judge)},
      settleAfter: '1s',
      metrics: [
        { name: 'quality', pass: { min: 0.5 }, score: ({ output }) => output.quality },
        { name: 'grade', score: ({ output }) => (output.quality < 0.5 ? 'poor' : 'fine') },
        { name: 'judged', rubric: 'It is polite.', scale: 'boolean' },
      ],
      monitors: [
        {
          flow: 'qaFlow',
          metrics: ['quality', 'grade'],
          alert: [{ metric: 'thumbs', min: 0.9, minScores: 2 }, { metric: 'cost', max: 0.001, maxCost: 0.2 }],
        },
        { flow: 'judgedFlow', metrics: ['judged'] },
      ],
    };`,
  });
  // This feedback comes before its trace.
  await server.post('/api/v1/feedback', { traceId: CASES[0].traceId, value: false });
  await server.send(otlp(CASES.flatMap(spansOf), { 'service.version': '1.0' }));
  for (const [at, value, metric] of [
    [1, true],
    [4, true],
    [4, false],
    [8, false],
    [9, 2, 'stars'],
  ])
    await server.post('/api/v1/feedback', { traceId: CASES[at].traceId, value, metric });
});
afterAll(() => Promise.all([server.stop(), model.stop()]));

describe('the list', () => {
  test.each([
    [['tenant=acme', 'quality<0.1'], (each) => each.tenant === 'acme' && each.quality < 0.1],
    [['tenant!=acme'], (each) => each.tenant !== 'acme'],
    [['tenant='], (each) => !each.tenant],
    [['tenant="=cmd() \\"x\\""'], (each) => each.tenant === TENANTS[2]],
    [['grade=poor', 'model=mine'], (each) => each.quality < 0.5 && each.model === 'mine'],
    [['cost=0.003', 'latencyMs>=200'], (each) => each.model === 'mine' && each.durationMs >= 200],
    [['cost<1'], (each) => each.model === 'mine'],
    [['thumbs=false'], (_, at) => [0, 4, 8].includes(at)],
    [['stars<3'], (_, at) => at === 9],
  ])('is filtered by %j, page after page, and counted', async (where, keep) => {
    expect(await listed({ where })).toEqual(newest(keep));
    expect(await get('traces', { where, count: 'true', limit: 1 })).toMatchObject({
      total: newest(keep).length,
      exact: true,
    });
    expect(await listed({ where, userId: 'user-0' })).toEqual(
      newest((each, at) => keep(each, at) && at % 5 === 0),
    );
  });

  test('puts the worst first over all that match, and those without a value last', async () => {
    expect(await listed({ sort: 'quality' })).toEqual(idsOf(CASES.toSorted((a, b) => a.quality - b.quality)));
    const byCost = [...newest(({ model }) => model === 'mine'), ...newest(({ model }) => model !== 'mine')];
    expect(await listed({ sort: 'cost' })).toEqual(byCost);
  });

  test.each([
    [{ where: ['tenat=acme'] }, 'Did you mean "tenant"?'],
    [{ where: ['quality/tone<1'] }, 'there is no dimension, field, metric or feedback "quality/tone"'],
    [{ where: ['quality<0,1'] }, 'expected a number'],
    [{ where: ['thumbs=down'] }, 'are true or false'],
    [{ sort: 'tenant' }, 'has no worst'],
    [{ sort: 'quality', cursor: `1_${'0'.repeat(32)}` }, 'in another order'],
  ])('refuses %j', async (query, message) => {
    await expect(get('traces', query)).rejects.toMatchObject({
      status: 400,
      message: expect.stringContaining(message),
    });
  });

  test('finds text, gives the match as text, and says how far it has read', async () => {
    expect(await get('traces', { q: 'remboursement' })).toMatchObject({
      traces: [
        {
          traceId: CASES[7].traceId,
          matches: [{ field: 'input', before: 'Où est mon <b>', match: 'REMBOURSEMENT' }],
        },
      ],
      searched: { traces: 120, until: START },
    });
    expect(await listed({ q: 'QUESTION 1', where: ['tenant=acme'], limit: 2 })).toEqual(
      newest(({ input, tenant }) => tenant === 'acme' && input.startsWith('Question 1')),
    );
    // This is in the spans, but in no input or output.
    expect(await listed({ q: 'unheard-of' })).toEqual([]);
  });

  test('reads a few documents for a rare combination, and not every record', async () => {
    const before = await server.usage();
    expect(await listed({ flow: 'rareFlow', failing: 'quality' })).toEqual([]);
    expect((await server.usage()).reads - before.reads).toBeLessThan(
      CASES.filter(({ quality }) => quality < 0.5).length + 10,
    );
  });
});

describe('a breakdown', () => {
  test('has every figure of each group, the worst first, and adds up to the series', async () => {
    const { exact, groups, total, warnings } = await get('breakdown', { flow: 'qaFlow', by: 'tenant' });
    expect([exact, groups.map(({ key }) => key)]).toEqual([true, [...TENANTS.slice(0, 3), null]]);
    expect(groups[0]).toMatchObject({
      cases: 30,
      cost: 0.06,
      unpriced: 10,
      latencyMs: { p50: 156 },
      metrics: [
        { metric: 'grade', categories: [{ category: 'poor', count: 30 }] },
        { metric: 'quality', mean: expect.closeTo(0.058), passRate: { failed: 30 } },
        { metric: 'thumbs', source: 'feedback', scored: 3, mean: 0, coverage: 0.1 },
      ],
    });
    expect(warnings.join()).toMatch(/"unheard-of" have tokens but no cost.*not a random sample/);
    const [{ total: sums }] = (await get('series', { flow: 'qaFlow' })).series;
    expect(sums).toMatchObject({
      cases: 120,
      cost: 0.24,
      unpriced: 40,
      feedback: [{ metric: 'stars' }, { metric: 'thumbs', scored: 4, mean: 0.25 }],
    });
    expect(total).toMatchObject({ cases: 120, cost: 0.24, unpriced: 40 });
  });

  test('takes filters, and refuses what it cannot group by', async () => {
    const { groups } = await get('breakdown', {
      by: 'model',
      where: ['tenant=acme'],
      sort: 'cost',
      limit: 1,
    });
    expect(groups).toMatchObject([{ key: 'mine', cases: 20 }]);
    await expect(get('breakdown', { by: 'plan' })).rejects.toThrow('Valid are: tenant, flow');
    await expect(get('breakdown', { by: 'model', sort: 'qualty' })).rejects.toThrow(
      'Did you mean "quality"?',
    );
  });

  test('is printed by its command', async () => {
    const { stdout } = await server.cli(
      'breakdown',
      '--by',
      'tenant',
      '--where',
      'quality<0.9',
      '--limit',
      '1',
    );
    expect(stdout).toMatch(
      /\nacme +30 +poor 100%.* 0\.058 \(.*\$0\.06 \(10 cases unpriced\) +\$0\.003\nAll +120/,
    );
  });
});

describe('the same filter serves', () => {
  const where = ['tenant=acme', 'quality<0.02'];
  const wanted = newest(({ tenant, quality }) => tenant === 'acme' && quality < 0.02);

  test('the review queue and a backfill', async () => {
    expect(idsOf((await get('reviews/queue', { where })).cases).sort()).toEqual(wanted.toSorted());
    expect(await server.client.request('POST /api/v1/backfill', { body: { where } })).toMatchObject({
      traces: 5,
    });
  });

  test('a dataset, and a run, which has costs and breaks down', async () => {
    expect(
      (await server.cli('datasets', 'add-traces', 'poor', ...where.flatMap((each) => ['--where', each])))
        .code,
    ).toBe(0);
    const { rows } = await server.client.request('GET /api/v1/datasets/:datasetId/rows', {
      params: { datasetId: 'poor' },
    });
    expect(rows.flatMap(({ traceIds }) => traceIds)).toEqual(wanted);

    const run = await server.cli(
      'eval:run',
      '--from-traces',
      '--search',
      'question',
      '--where',
      'model=mine',
      '-e',
      'quality',
      '--name',
      'mine',
      '--max',
      'cost=0.002',
    );
    expect([run.code, run.stdout]).toEqual([
      1,
      expect.stringMatching(/cost \$0\.24, or \$0\.003 a row[^]*FAILED {2}cost max/),
    ]);
    const breakdown = (by) =>
      server.client.request('GET /api/v1/runs/:runId/breakdown', {
        params: { runId: 'mine' },
        query: { by },
      });
    expect((await breakdown('tenant')).groups[0]).toMatchObject({ key: 'acme', cases: 20, cost: 0.06 });
    await expect(breakdown('tenat')).rejects.toThrow('Did you mean "tenant"?');
  });
});

test('alerts fire on feedback, on the cost of a case and on spend', async () => {
  await expect
    .poll(async () => (await get('alerts')).events.map(({ message }) => message).sort())
    .toEqual([
      expect.stringMatching(/^A case costs \$0\.003 .*80 cases, 40 unpriced\), above 0.001/),
      expect.stringMatching(/^Since .* have cost \$0\.24 \(40 cases unpriced\), which is over \$0\.20/),
      expect.stringMatching(/^thumbs is .* not a random sample/),
    ]);
});

describe('an export', () => {
  test('has the same rows as JSON Lines, CSV and Parquet', async () => {
    for (const name of ['a.jsonl', 'a.csv', 'a.parquet'])
      expect((await server.cli('export', '--output', name)).code).toBe(0);
    const lines = fileOf('a.jsonl')
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line));
    expect(lines).toHaveLength(2 * 120 + 5);
    expect(lines.filter(({ traceId }) => traceId === CASES[4].traceId)).toMatchObject([
      {
        flow: 'qaFlow',
        metric: 'quality',
        state: 'scored',
        value: 0.004,
        passed: false,
        tenant: 'acme',
        cost: 0.003,
      },
      { metric: 'grade', value: 'poor' },
      { metric: 'thumbs', value: false, scoredBy: 'feedback' },
    ]);
    const cells = parse(fileOf('a.csv'), { columns: true });
    expect(cells.map(({ value, tenant }) => [value, tenant])).toEqual(
      lines.map(({ value, tenant }) => [String(value), tenant?.replace(/^=/, "'=") ?? '']),
    );
    const file = await asyncBufferFromFile(join(server.cwd, 'a.parquet'));
    expect(
      (await parquetReadObjects({ file })).map((row) => [
        row.valueText ?? row.value,
        row.tenant,
        row.startedAt.toISOString(),
      ]),
    ).toEqual(
      lines.map(({ value, tenant, startedAt }) => [
        typeof value === 'string' ? value : Number(value),
        tenant,
        startedAt,
      ]),
    );
  });

  test('brings a score that came late, of however old a trace, and nothing that has not changed', async () => {
    async function next() {
      await server.cli('export', '--output', 'next.jsonl', '--cursor-file', 'cursor');
      return fileOf('next.jsonl')
        .split('\n')
        .filter(Boolean)
        .map((line) => JSON.parse(line));
    }
    await server.post('/api/v1/monitors/pause', {});
    await server.send(
      otlp(flowSpans({ name: 'judgedFlow', start: START - 86_400_000, input: 'a', output: 'b' })),
    );
    const pending = (await next()).at(-1);
    expect(pending).toMatchObject({ metric: 'judged', state: 'pending', value: null });
    await server.post('/api/v1/monitors/resume', {});
    await expect.poll(() => listed({ where: ['judged=true'] })).toHaveLength(1);
    const late = await next();
    expect(late).toMatchObject([{ traceId: pending.traceId, state: 'scored', value: true }]);
    expect(late[0].updatedAt > pending.updatedAt).toBe(true);
    expect((await get('judging/spend', { days: 1 })).days[0].monitors).toMatchObject({
      calls: 1,
      cost: 0.003,
      unpriced: 0,
    });
  });

  test('leaves the file and the cursor as they were if it is refused', async () => {
    const before = [fileOf('next.jsonl'), fileOf('cursor')];
    const { code, stderr } = await server.cli(
      'export',
      '-o',
      'next.jsonl',
      '--cursor-file',
      'cursor',
      '--where',
      'tenat=a',
    );
    expect([code, stderr]).toEqual([2, expect.stringMatching(/^Error: where "tenat=a"/)]);
    expect([fileOf('next.jsonl'), fileOf('cursor')]).toEqual(before);
  });
});

test('a trace is found as incomplete, and is in the index once after its root has moved its start', async () => {
  const [child, root] = flowSpans({
    name: 'lateFlow',
    start: START - 5000,
    steps: [{ name: 'mine', type: 'model' }],
  });
  await server.send(otlp([child]));
  await expect.poll(() => listed({ has: 'incomplete' })).toEqual([root.traceId]);
  await server.send(otlp([root]));
  expect(await listed({ has: 'incomplete' })).toEqual([]);
  expect((await get('breakdown', { flow: 'lateFlow', by: 'release' })).total.cases).toBe(1);
});

test('parked traces are found', async () => {
  const db = server.firestore();
  await db.doc(`traces/${CASES[50].traceId}`).update({ dueAt: Number.MAX_SAFE_INTEGER, attempts: 10 });
  await db.terminate();
  expect(await listed({ has: 'parked' })).toEqual([CASES[50].traceId]);
});

test('erasure leaves no user, session or dimension in the index, and takes the feedback out of the sums', async () => {
  const secrets = { 'user.id': 'secret-user', 'session.id': 'secret-session', 'app.tenant': 'secret-tenant' };
  const spans = flowSpans({ name: 'erasedFlow', attributes: secrets });
  await server.send(otlp(spans));
  await server.post('/api/v1/feedback', { traceId: spans[0].traceId, value: true });
  const db = server.firestore();
  async function indexText(...collections) {
    const found = await Promise.all(collections.map((name) => db.collection(name).get()));
    return found.flatMap(({ docs }) => docs.map((each) => brotliDecompressSync(each.get('data')))).join();
  }
  await expect.poll(() => indexText('indexPages')).toContain('secret-tenant');
  await server.post('/api/v1/feedback', { traceId: spans[0].traceId, value: false });
  await server.post('/api/v1/erasures', { userId: 'secret-user' });
  expect(await indexText('indexChanges', 'indexPages')).not.toContain('secret');
  await db.terminate();
  expect((await get('summary', { flow: 'erasedFlow' })).feedback).toEqual([]);
});
