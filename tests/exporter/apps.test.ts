import { execFile } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { hostname, tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect, onTestFinished, test, vi } from 'vitest';
import { enableTracegrade, withTracegrade } from '../../sdk/genkit.js';
import { startCollector } from './collector.js';

const runApp = (file: string, env: object, ...args: string[]) =>
  promisify(execFile)(process.execPath, [`tests/fixtures/exporter/${file}`, ...args], {
    env: { ...process.env, ...env },
  });

test('a CommonJS app sends its trace before it exits, and nothing about its host', async () => {
  const { url, spans, requests } = await startCollector({ status: 503 });
  const env = { TRACEGRADE_URL: url, TRACEGRADE_KEY: 'secret\n', K_REVISION: 'app-00007' };
  const { stdout, stderr } = await runApp('commonjs.cjs', env);

  expect(stderr).toBe('');
  expect(JSON.parse(stdout)).toEqual({ traceId: spans[0].traceId });
  expect(spans.map(({ name, attributes }) => [name, attributes['tracegrade.sequence']])).toEqual([
    ['first', 1],
    ['second', 2],
    ['steps', 0],
  ]);
  expect(spans[0].resource).toEqual({ 'tracegrade.release': 'app-00007' });
  expect(requests[0].headers.authorization).toBe('Bearer secret');
  for (const detail of [`"${hostname()}"`, 'commonjs.cjs']) expect(requests[0].text).not.toContain(detail);
});

test('a late start and a refused key are warnings, and the app ends well', async () => {
  const { url, requests } = await startCollector({ status: 401 });
  const { stderr } = await runApp('late.js', { TRACEGRADE_URL: url });

  expect(stderr).toContain('called after a flow had started');
  expect(stderr).toContain('dropped 1 span: the server refused the key');
  expect(requests.map(({ text }) => text.match(/before|after/)[0])).toEqual(['after']);
});

test.each(['first', 'second'])('enabled %s, it shares spans with enableFirebaseTelemetry', async (order) => {
  const { url, spans, requests } = await startCollector();
  const home = mkdtempSync(join(tmpdir(), 'tracegrade-'));
  onTestFinished(() => rmSync(home, { recursive: true }));
  // With a project and credentials at hand, Google's libraries do not go looking for them.
  const credentials = join(home, 'credentials.json');
  writeFileSync(
    credentials,
    JSON.stringify({ type: 'service_account', client_email: 'x', private_key: 'x' }),
  );
  const env = { HOME: home, GCLOUD_PROJECT: 'demo-app', GOOGLE_APPLICATION_CREDENTIALS: credentials };
  const { stdout, stderr } = await runApp('firebase.js', { ...env, TRACEGRADE_URL: url }, order);

  expect(stderr).not.toContain('tracegrade');
  // Its auto-instrumentation would have added spans for the exporter's own request.
  expect(JSON.parse(stdout.trim().split('\n').at(-1))).toEqual(['inside', 'both', 'outside']);
  expect(spans.map(({ name }) => name)).toEqual(['inside', 'both']);
  expect(requests.at(-1).text).toContain('secret question');
});

test.each([
  [{ url: '' }, 'there is no url'],
  [{ url: 'localhost:4318' }, 'the url must look like'],
  [{ url: 'http://user:secret@127.0.0.1' }, 'with no password'],
  [{ url: 'http://127.0.0.1', key: 'two\nsecret lines' }, 'the key holds a character'],
])('the options %j give a warning that quotes no secret', (options, message) => {
  const warn = vi.spyOn(console, 'warn').mockImplementation(() => {});
  enableTracegrade(options);
  expect(warn.mock.lastCall[0]).toContain(message);
  expect(warn.mock.lastCall[0]).not.toContain('secret');
});

test('a wrapped handler keeps its result and its error', async () => {
  const handler = withTracegrade(async (input: number) => input || Promise.reject(new Error('zero')));
  expect(await handler(7)).toBe(7);
  await expect(handler(0)).rejects.toThrow('zero');
});
