import { once } from 'node:events';
import { createServer, request as forward } from 'node:http';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { hostingHeaders } from '../../dist/cli/package.js';
import { createClient } from '../../sdk/client.js';
import { runCli, tempFolder } from '../support/cli.js';
import { HttpReply, startModelServer } from '../support/model-server.js';
import { startServer, type TestServer } from '../support/server.js';

const CONFIG = `export default {
  extractors: { qa: { context: { outputOf: 'facts' } } },
  metrics: [{ name: 'short', score: ({ output }) => output.length < 10 }, { name: 'old', score: () => 1 }],
  monitors: [{ flow: '*', metrics: ['short'] }],
  redact: { patterns: [/hunter2/] },
};`;

let server: TestServer, key: string;
/** A Hosting site in front of the server, on which one path can be broken. */
let broken: { path: string; status: number; body: string } | undefined;
const site = createServer((request, response) => {
  if (broken && request.url.startsWith(broken.path))
    return response.writeHead(broken.status).end(broken.body);
  const { host, ...headers } = request.headers;
  const answered = (answer) => answer.pipe(response.writeHead(answer.statusCode, answer.headers));
  request.pipe(forward(server.url + request.url, { method: request.method, headers }, answered));
});

async function doctor({ cwd = server.cwd, given = key, timeout = '30' } = {}) {
  const url = `http://127.0.0.1:${site.address().port}`;
  const { code, stdout } = await runCli(['doctor', '--url', url, '--json', '--timeout', timeout], {
    cwd,
    env: { TRACEGRADE_KEY: given },
  });
  const { stages } = JSON.parse(stdout);
  return { code, stages, failed: stages.filter(({ state }) => state === 'failed') };
}

beforeAll(async () => {
  server = await startServer({ config: CONFIG, args: ['--auth'] });
  key = JSON.parse((await server.cli('keys', 'create', '--role', 'write', '--json')).stdout).key;
  await once(site.listen(0, '127.0.0.1'), 'listening');
});
afterAll(() => Promise.all([server.stop(), site.close()]));

test('every stage of a sound deployment passes, and its trace is in no list or number', async () => {
  const { code, stages } = await doctor();
  expect(stages.map(({ stage, state }) => `${stage} ${state}`)).toEqual(
    ['api', 'key', 'ingest', 'evaluate', 'indexes', 'backlog', 'models', 'config'].map(
      (stage) => `${stage} ok`,
    ),
  );
  expect(code).toBe(0);
  const client = createClient({ url: server.url, key });
  expect(await client.request('GET /api/v1/traces')).toEqual({ traces: [] });
  expect(await client.request('GET /api/v1/summary')).toMatchObject({ cases: 0, metrics: [] });
  const db = server.firestore();
  expect((await db.collection('rollups').get()).size).toBe(0);
  await db.terminate();
});

test('it names each part of the config that differs', async () => {
  const changed = CONFIG.replace('< 10', '< 20')
    .replace("'facts'", "'docs'")
    .replace("'old'", "'new'")
    .replace('hunter2', 'other');
  const { code, failed } = await doctor({ cwd: tempFolder({ 'tracegrade.config.mjs': changed }) });
  expect(code).toBe(1);
  expect(failed).toMatchObject([{ stage: 'config' }]);
  expect(failed[0].message.match(/\S+ \(.+?\)/g).sort()).toEqual([
    'extractors (changed)',
    'metrics.new (only local)',
    'metrics.old (only deployed)',
    'metrics.short (changed)',
    'redact (changed)',
  ]);
});

test('the fingerprint holds hashes only', async () => {
  const { fingerprint } = await createClient({ url: server.url, key }).request('GET /api/v1/deployment');
  expect(Object.values(fingerprint).join('')).toMatch(/^[0-9a-f]+$/);
});

test('without a key it stops there, and without a config it compares nothing', async () => {
  expect((await doctor({ given: '' })).failed).toMatchObject([{ stage: 'key' }]);
  const { code, stages } = await doctor({ cwd: tempFolder() });
  expect([code, stages.at(-1).state]).toEqual([0, 'skipped']);
});

test("Genkit's config alone is compared too", async () => {
  const cwd = tempFolder({
    'genkit-tools.conf.js':
      "module.exports = { evaluators: [{ flowName: 'qa', extractors: { context: 'docs' } }] };",
  });
  expect((await doctor({ cwd })).failed).toMatchObject([
    { stage: 'config', message: expect.stringContaining('It differs from genkit-tools.conf.js') },
  ]);
});

test('it calls each model once, and names the one that refuses', async () => {
  const model = await startModelServer();
  const config = `const judge = ${JSON.stringify(model.judge)};
    export default {
      judge,
      embedder: judge,
      metrics: [{ name: 'tone', rubric: 'Is it kind?', scale: ['kind', 'rude'], judge: { ...judge, model: 'retired' } }],
    };`;
  const judged = await startServer({ config });
  onTestFinished(() => Promise.all([judged.stop(), model.stop()]));
  model.reply = ({ body }) =>
    body.model === 'retired'
      ? new HttpReply(404, { error: { message: 'No such model' } })
      : { reason: 'r', score: 'yes' };

  const { code, stdout } = await judged.cli('doctor', '--json');
  const failed = JSON.parse(stdout).stages.filter(({ state }) => state === 'failed');
  expect([code, failed]).toMatchObject([1, [{ stage: 'models' }]]);
  expect(failed[0].message.match(/The (judge|embedder) \S+:/g)).toEqual([
    'The judge openai-compatible/retired:',
  ]);
  expect(failed[0].message).toContain('No such model');
  expect(model.calls).toHaveLength(3);
});

const backlog = (fields: object) =>
  JSON.stringify({ now: 1e9, parked: { blocks: [], traces: [] }, ...fields });

test.each([
  ['api', '/api', 200, '<html>'],
  ['ingest', '/v1', 200, '<html>'],
  ['evaluate', '/v1', 200, '{}'],
  ['indexes', '/api/v1/summary', 503, '{"error":{"message":"Failed."}}'],
  ['backlog', '/api/v1/backlog', 200, backlog({ waitingSince: 1e9 - 600_000 })],
  [
    'backlog',
    '/api/v1/backlog',
    200,
    backlog({ waits: [{ cause: 'outage', message: 'Down.', advice: 'Wait.' }] }),
  ],
])('it names the stage %s alone when %s is broken', async (stage, path, status, body) => {
  broken = { path, status, body };
  const result = await doctor({ timeout: stage === 'evaluate' ? '1' : '30' }).finally(
    () => (broken = undefined),
  );
  expect(result).toMatchObject({ code: 1, failed: [{ stage }] });
});

test("the local server sends Hosting's headers", async () => {
  const { headers } = await fetch(`${server.url}/traces`);
  expect(hostingHeaders()['Content-Security-Policy']).toContain("default-src 'self'");
  for (const [name, value] of Object.entries(hostingHeaders())) expect(headers.get(name)).toBe(value);
});
