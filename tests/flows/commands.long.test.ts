import { execFile } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { afterAll, expect, test } from 'vitest';
import { startCollector } from '../exporter/collector.js';
import { ROOT, runCli, tempFolder } from '../support/cli.js';
import { startServer } from '../support/server.js';

const EXAMPLE = join(ROOT, 'examples/genkit');
const FIXTURE_APP = ['--', process.execPath, join(ROOT, 'tests/fixtures/flows/app.js')];
const FACTS = ['Dogs descend from wolves', 'Dogs chase their own tails when they are bored'];

const server = await startServer({ args: ['--', process.execPath, join(EXAMPLE, 'app.js')] });
afterAll(() => server.stop());

const run = promisify(execFile);
const readJson = (folder: string, name: string) => JSON.parse(readFileSync(join(folder, name), 'utf8'));
const elsewhere = (cwd: string, ...args: string[]) =>
  runCli(args, { cwd, env: { TRACEGRADE_URL: server.url } });

test("a batch is labelled and extracted, by our command with the folder's extractors and by Genkit's own", async () => {
  const inputs = readJson(EXAMPLE, 'testInputs.json').map(({ input }) => input);
  const file = join(EXAMPLE, 'testInputs.json');
  const batch = await server.cli('flow:batchRun', 'qaFlow', file, '--label', 'first', '--output', 'out.json');
  expect(batch).toMatchObject({ code: 0, stdout: '' });
  const outputs = readJson(server.cwd, 'out.json');
  expect(outputs.map(({ input }) => input)).toEqual(inputs);
  expect(outputs[0]).toEqual({ input: inputs[0], output: `${FACTS[0]}.` });

  const folder = tempFolder({ 'genkit-tools.conf.js': readFileSync(join(EXAMPLE, 'genkit-tools.conf.js')) });
  await elsewhere(folder, 'eval:extractData', 'qaFlow', '--label', 'first', '--output', 'facts.json');
  const rows = readJson(folder, 'facts.json');
  expect(rows).toHaveLength(inputs.length);
  expect(rows.find(({ input }) => input === inputs[0])).toEqual({
    ...outputs[0],
    testCaseId: expect.any(String),
    context: FACTS.map((fact) => `${fact}.`),
    traceIds: [expect.any(String)],
  });

  const home = tempFolder({
    'package.json': '{}',
    'configstore/@genkit-ai/tools-common.json': '{ "userSettings": { "analyticsOptOut": true } }',
  });
  const args = [
    '--no-update-notification',
    'eval:extractData',
    'qaFlow',
    '--label',
    'first',
    '--output',
    'facts.json',
  ];
  await run(process.execPath, [join(ROOT, 'node_modules/.bin/genkit'), ...args], {
    cwd: home,
    env: { HOME: home, XDG_CONFIG_HOME: home, GENKIT_TELEMETRY_SERVER: server.url },
  });
  const theirs = readJson(home, 'facts.json');
  expect(theirs).toHaveLength(inputs.length);
  expect(theirs).toContainEqual(expect.objectContaining({ ...outputs[0], context: FACTS }));
});

test('flow:run passes a context, and a flow that throws exits with 2 and writes nothing', async () => {
  const args = ['flow:run', 'membersFlow', '"Where do dogs come from?"', '--output', 'member.json'];
  const refused = await server.cli(...args);
  expect(refused).toMatchObject({ code: 2, stdout: '', stderr: expect.stringContaining('verified email') });
  expect(existsSync(join(server.cwd, 'member.json'))).toBe(false);

  const allowed = await server.cli(...args, '-w', '-c', '{"auth":{"email_verified":true}}');
  expect(allowed).toMatchObject({ code: 0, stdout: `${FACTS[0]}.\n` });
  const { cases } = await server.trace(/Trace ID: (\w+)/.exec(allowed.stderr)[1]);
  expect(cases.map(({ flow }) => flow)).toEqual(['membersFlow', 'qaFlow']);
});

test("flow:run streams, writes a result of 0, and keeps the app's output off its own", async () => {
  const folder = tempFolder();
  const ran = await elsewhere(
    folder,
    'flow:run',
    'echo',
    '0',
    '--stream',
    '--output',
    'out.json',
    ...FIXTURE_APP,
  );
  expect(ran).toMatchObject({ code: 0, stdout: '"one"\n{\n  "two": 2\n}\n0\n' });
  expect(ran.stderr).toContain('noise from the app');
  expect(readJson(folder, 'out.json')).toBe(0);
});

test('a failed input keeps its place, and a crash keeps the results so far', async () => {
  const folder = tempFolder({ 'inputs.json': '[null, "fail", {"a": 1}, "crash", 5]' });
  const ran = await elsewhere(
    folder,
    'flow:batchRun',
    'echo',
    'inputs.json',
    '--concurrency',
    '1',
    ...FIXTURE_APP,
  );
  expect(ran).toMatchObject({ code: 2, stderr: expect.stringContaining('Input 2 failed: asked to fail') });
  expect(JSON.parse(ran.stdout)).toEqual([
    { input: null, output: null },
    { input: 'fail', error: 'asked to fail' },
    { input: { a: 1 }, output: { a: 1 } },
    { input: 'crash', error: expect.stringContaining('exited with code 3') },
    { input: 5, error: expect.stringContaining('Not run') },
  ]);
});

test('a refused key stops the command before the app is started', async () => {
  const { url } = await startCollector({ status: 401 });
  expect(await runCli(['flow:run', 'echo', '--url', url, ...FIXTURE_APP])).toEqual({
    code: 2,
    stdout: '',
    stderr: 'Error: The flow was not run, because the server refused the key (HTTP 401).\n',
  });
});

test.each([
  [['flow:run', 'qaFlow', 'dogs'], 'A text needs its own quotes'],
  [['flow:run', 'qaFlow', '1', '--context', '[]'], 'Expected an object'],
  [['flow:run', 'qaFlw'], 'Did you mean "qaFlow"?'],
  [['flow:batchRun', 'qaFlow', 'missing.json'], 'Cannot read missing.json'],
])('%j is refused', async (args, message) => {
  expect(await server.cli(...args)).toMatchObject({ code: 2, stderr: expect.stringContaining(message) });
});

test('the exporter delivers 1,000 of 1,000 concurrent flows, and --maxRows says when it cuts', async () => {
  const app = join(ROOT, 'tests/fixtures/exporter/thousand.js');
  expect((await run(process.execPath, [app], { env: { TRACEGRADE_URL: server.url } })).stderr).toBe('');

  const extract = (maxRows: string) =>
    server.cli('eval:extractData', 'qaFlow', '--release', 'r1', '--maxRows', maxRows);
  const all = await extract('1000');
  const rows = JSON.parse(all.stdout);
  expect(new Set(rows.map(({ input }) => input)).size).toBe(1000);
  expect(new Set(rows.map(({ context }) => context.join()))).toEqual(new Set([FACTS.join()]));
  expect(all.stderr).not.toContain('--maxRows');
  expect((await extract('2')).stderr).toContain('Raise --maxRows');
});
