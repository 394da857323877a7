import { readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { ROOT, runCli, tempFolder } from '../support/cli.js';
import { firebaseTools, readJson } from './support.js';

const PROJECT = {
  'firebase.json':
    '\ufeff{\r\n\t// Ours.\r\n\t"firestore": { "rules": "firestore.rules" },\r\n\t"functions": [{ "source": "server" }]\r\n}',
  '.firebaserc': '{"projects":{"default":"demo-shop"}}',
  'firestore.rules': 'service cloud.firestore {}',
  'firestore.indexes.json': '{"indexes":[]}',
  'server/package.json': '{"type":"module"}',
  'server/genkit-tools.conf.js':
    "module.exports = { evaluators: [{ flowName: 'qa', extractors: { context: 'facts' } }] };",
};

function contents(folder: string) {
  const paths = readdirSync(folder, { recursive: true }).map((name) => name.replaceAll('\\', '/'));
  const read = (path: string) => (statSync(path).isFile() ? readFileSync(path, 'utf8') : 'a folder');
  return Object.fromEntries(paths.map((name) => [name, read(join(folder, name))]));
}

test("it adds a deployment beside the project's own, changes none of its files, and is safe to repeat", async () => {
  const cwd = tempFolder(PROJECT);
  const first = await runCli(['init', '--region', 'europe-west1'], { cwd });
  expect(first).toMatchObject({ code: 0, stderr: '' });
  expect(first.stdout).toContain('The extractors in server/genkit-tools.conf.js are deployed');
  expect(contents(cwd)).toMatchObject(PROJECT);

  const added = readJson(cwd, 'firebase.tracegrade.json');
  const fits = firebaseTools('firebaseConfigValidate').getValidator();
  expect(fits(added), JSON.stringify(fits.errors)).toBe(true);
  expect(added).toMatchObject({
    firestore: { database: 'tracegrade', location: 'europe-west1' },
    functions: { codebase: 'tracegrade', source: 'tracegrade-functions' },
    hosting: { target: 'tracegrade' },
  });

  expect(await runCli(['bundle', '--config', 'server/tracegrade.config.mjs'], { cwd })).toMatchObject({
    code: 0,
  });
  expect(contents(cwd)['tracegrade-functions/lib/tracegrade.config.js']).toContain('context: "facts"');

  writeFileSync(join(cwd, 'tracegrade-functions/index.js'), '// Edited.');
  const before = contents(cwd);
  const second = await runCli(['init'], { cwd });
  expect(second.code).toBe(0);
  expect(second.stdout).not.toMatch(/Created|set:/);
  const moved = await runCli(['init', '--region', 'us-east1'], { cwd });
  expect(moved.stdout).toContain('In firebase.tracegrade.json, set each region to us-east1');
  expect(contents(cwd)).toEqual(before);
});

test("in the project's root the config is TypeScript, as the README has it, and can be deployed", async () => {
  const cwd = tempFolder({ 'firebase.json': '{}' });
  expect((await runCli(['init'], { cwd })).stdout).toContain('Created  tracegrade.config.ts');
  expect((await runCli(['bundle'], { cwd })).code).toBe(0);
  expect(contents(cwd)['tracegrade-functions/lib/tracegrade.config.js']).toContain('has_output');
});

test("a config that was there is kept, and cannot be deployed into the project's own database", async () => {
  const config = { 'tracegrade.config.ts': 'export default {};' };
  const cwd = tempFolder({ ...PROJECT, ...config });
  const { stdout } = await runCli(['init'], { cwd });
  expect(stdout).toContain("1. In tracegrade.config.ts, set: deployment: { databaseId: 'tracegrade'");
  expect(stdout).toContain('To use the extractors in server/genkit-tools.conf.js');
  expect(contents(cwd)).toMatchObject(config);
  expect(await runCli(['bundle'], { cwd })).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('the config uses "(default)"'),
  });
});

test.each([
  ['a broken firebase.json', { 'firebase.json': '{"functions": ' }, [], '.', 'firebase.json'],
  ['a broken config', { 'tracegrade.config.js': 'export default { metric: [] };' }, [], '.', 'metric'],
  ['a bad region', {}, ['--region', 'Europe'], '.', 'expected a region'],
  ['a folder that is taken', { 'tracegrade-functions/package.json': '{}' }, [], '.', 'holds another package'],
  ['a file in the way', { 'tracegrade-functions': '' }, [], '.', 'Nothing was changed'],
  ['the wrong folder', {}, [], 'server', "beside the project's firebase.json"],
])('%s is named, and nothing is written', async (_name, files, args, folder, message) => {
  const cwd = tempFolder({ ...PROJECT, ...files });
  const before = contents(cwd);
  expect(await runCli(['init', ...args], { cwd: join(cwd, folder) })).toMatchObject({
    code: 2,
    stderr: expect.stringContaining(message),
  });
  expect(contents(cwd)).toEqual(before);
});

test('the codebase lists the tested Functions Framework, and an older one is told to', async () => {
  const framework = '@google-cloud/functions-framework';
  const version = readJson(ROOT, 'package.json').devDependencies[framework];
  const cwd = tempFolder(PROJECT);
  expect((await runCli(['init'], { cwd })).stdout).not.toContain(framework);
  const written = readJson(cwd, 'tracegrade-functions/package.json');
  expect(written.dependencies[framework]).toBe(version);

  delete written.dependencies[framework];
  writeFileSync(join(cwd, 'tracegrade-functions/package.json'), JSON.stringify(written));
  expect((await runCli(['init'], { cwd })).stdout).toContain(
    `add to the dependencies: "${framework}": "${version}"`,
  );
});
