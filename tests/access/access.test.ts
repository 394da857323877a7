import { afterAll, beforeAll, expect, test } from 'vitest';
import { ROUTES } from '../../functions/src/api/routes.js';
import { EXPORT_PATHS } from '../../functions/src/features/ingest/receive.js';
import { runCli } from '../support/cli.js';
import { startServer, type TestServer } from '../support/server.js';
import { flowSpans, otlp } from '../support/spans.js';

let server: TestServer;
const keys: Record<string, string> = {};

function call(endpoint: string, key?: string, body: unknown = { notAKey: true }) {
  const [method, path] = endpoint.split(' ');
  return fetch(server.url + path.replace(/:\w+/g, 'x'), {
    method,
    headers: { 'content-type': 'application/json', ...(key && { authorization: `Bearer ${key}` }) },
    body: method === 'GET' ? undefined : JSON.stringify(body),
  });
}

beforeAll(async () => {
  server = await startServer({ args: ['--auth'] });
  keys.admin = JSON.parse((await server.cli('keys', 'create', '--role', 'admin', '--json')).stdout).key;
  for (const role of ['ingest', 'read', 'write'])
    keys[role] = (await (await call('POST /api/v1/keys', keys.admin, { role })).json()).key;
});
afterAll(() => server.stop());

const MAY_CALL = {
  ingest: ['ingest', 'write', 'admin'],
  read: ['read', 'write', 'admin'],
  write: ['write', 'admin'],
  admin: ['admin'],
};
const TABLE = [
  ...ROUTES,
  ...[...EXPORT_PATHS.keys()].map((path) => ({ endpoint: `POST ${path}`, role: 'ingest' })),
];

test('only health is open to anyone, and a reader or an app can change nothing of consequence', () => {
  const endpoints = (role: string) =>
    TABLE.filter((route) => route.role === role).map(({ endpoint }) => endpoint);
  expect(endpoints('anyone')).toEqual(['GET /api/v1/health']);
  expect(endpoints('read').filter((endpoint) => !endpoint.startsWith('GET '))).toEqual([]);
  expect(endpoints('ingest').filter((endpoint) => !endpoint.startsWith('POST '))).toEqual([]);
});

test.each(TABLE.filter(({ role }) => role !== 'anyone'))(
  '$endpoint needs $role',
  async ({ endpoint, role }) => {
    for (const key of [undefined, `tg_${'0'.repeat(48)}`, 'a.b.c'])
      expect((await call(endpoint, key)).status).toBe(401);
    for (const [held, key] of Object.entries(keys)) {
      const { status } = await call(endpoint, key);
      if (MAY_CALL[role].includes(held)) expect([200, 400, 404, 409]).toContain(status);
      else expect(status).toBe(403);
    }
  },
);

test('health needs no key, and an unknown path tells a stranger nothing', async () => {
  expect((await call('GET /api/v1/health')).status).toBe(200);
  expect((await call('GET /api/v1/nothing')).status).toBe(401);
});

test('two keys of one name are two reviewers', async () => {
  const spans = flowSpans({ input: 'q', output: 'a' });
  await call('POST /v1/traces', keys.ingest, otlp(spans));
  const path = `/api/v1/traces/${spans[0].traceId}/reviews`;
  const newKey = async () =>
    (await (await call('POST /api/v1/keys', keys.admin, { role: 'write', name: 'team' })).json()).key;
  const [first, second] = [await newKey(), await newKey()];
  const review = (key: string, value: number) => call(`POST ${path}`, key, { metric: 'stars', value });
  await expect.poll(async () => (await review(first, 1)).status).toBe(200);
  expect((await call(`DELETE ${path}?metric=stars`, second)).status).toBe(404);
  await review(second, 2);
  expect((await (await review(first, 3)).json()).reviews).toMatchObject([
    { by: 'team', value: 2 },
    { by: 'team', value: 3 },
  ]);
});

test('keys are stored hashed, listed without their secret, and refused once revoked', async () => {
  const remote = (...args: string[]) =>
    runCli(['keys', ...args, '--url', server.url], { env: { TRACEGRADE_KEY: keys.admin } });
  const { key, id } = JSON.parse(
    (await remote('create', '--role', 'read', '--name', 'dashboard', '--json')).stdout,
  );
  expect((await call('GET /api/v1/me', key)).status).toBe(200);

  const db = server.firestore();
  const stored = JSON.stringify((await db.collection('keys').get()).docs.map((each) => each.data()));
  await db.terminate();
  for (const text of [stored, (await remote('list')).stdout]) {
    expect(text).toContain('dashboard');
    expect(text).not.toContain(key.slice(3));
  }

  expect((await remote('revoke', id)).code).toBe(0);
  expect((await call('GET /api/v1/me', key)).status).toBe(401);
  expect(await runCli(['keys', 'list', '--url', server.url])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('TRACEGRADE_KEY'),
  });
});

test('OpenAPI describes every route, with its role and schemas', async () => {
  const { paths } = await (await call('GET /api/v1/openapi.json', keys.read)).json();
  for (const { endpoint, role } of TABLE) {
    const [method, path] = endpoint.split(' ');
    const { security } = paths[path.replace(/:(\w+)/g, '{$1}')][method.toLowerCase()];
    expect(security).toEqual(role === 'anyone' ? [] : [{ bearer: [role] }]);
  }
  const { parameters, responses } = paths['/api/v1/summary'].get;
  expect(parameters.map(({ name }) => name)).toEqual(['flow', 'from', 'to']);
  expect(responses[200].content['application/json'].schema.required).toEqual([
    'cases',
    'metrics',
    'feedback',
  ]);
  expect(JSON.stringify(paths)).not.toContain('"$ref"');
});
