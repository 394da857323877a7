import { execFile } from 'node:child_process';
import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import ts from 'typescript';
import { expect, onTestFinished, test } from 'vitest';
import { evaluate, GateError } from '../../testing/index.js';
import { ROOT, runCli, tempFolder } from '../support/cli.js';
import { startModelServer } from '../support/model-server.js';
import { startServer } from '../support/server.js';

const data = ['ant', 'bee', 'cow', 'doe'].map((input) => ({
  testCaseId: input,
  input,
  reference: input.toUpperCase(),
}));
const task = async (input) => (input === 'cow' ? 'moo' : input.toUpperCase());

test('it scores a task with built-ins, inline metrics and a judge, with no server', async () => {
  const model = await startModelServer();
  onTestFinished(() => model.stop());
  const result = await evaluate({
    data,
    task,
    config: { judge: model.judge },
    metrics: [
      'exact_match',
      { name: 'polite', rubric: 'Is it polite?', scale: 'boolean' },
      {
        name: 'size',
        score: ({ output }) => output.length,
        aggregate: (rows, { logMetric }) => logMetric('rows', rows.length),
      },
    ],
    gates: { min: { exact_match: 0.75 }, max: { size: 3 } },
  });
  expect(result).toMatchObject({
    passed: true,
    metrics: { exact_match: { mean: 0.75 }, polite: { scored: 4 }, size: { mean: 3 } },
    logged: { rows: 4 },
    runId: undefined,
  });
  expect(result.rows.map(({ output }) => output)).toEqual(['ANT', 'BEE', 'moo', 'DOE']);
});

test('a missed gate rejects, and names the rows to look at', async () => {
  const error = await evaluate({
    data,
    task,
    metrics: ['exact_match'],
    gates: { min: { exact_match: 1 } },
  }).catch((error) => error);
  expect(error).toBeInstanceOf(GateError);
  expect(error.message).toMatch(/gate exact_match min failed[^]*cow: exact_match is false for moo/);
  expect(error.result).toMatchObject({ passed: false, metrics: { exact_match: { mean: 0.75 } } });
});

test('a task that fails or hangs on the hard rows does not pass on the rest', async () => {
  const flaky = (input) => (input === 'cow' ? new Promise(() => {}) : input.toUpperCase());
  await expect(
    evaluate({
      data,
      task: flaky,
      timeout: '50ms',
      metrics: ['exact_match'],
      gates: { min: { exact_match: 1 } },
    }),
  ).rejects.toThrow(/coverage failed: 3 of 4[^]*cow: the task failed/);
  await expect(
    evaluate({ data, task: () => Promise.reject(new Error('No.')), metrics: ['exact_match'] }),
  ).rejects.toThrow('No row was scored');
});

test.each([
  [{ gate: {} }, 'unknown key "gate"'],
  [{ gates: { exact_match: 1 } }, 'Valid keys are: min, max'],
  [{ gates: { min: { exact: 1 } } }, 'Valid are: exact_match'],
  [{ metrics: ['coherence'] }, 'judge'],
  [{ data: [] }, 'no rows'],
])('%j is refused before the task runs', async (options, message) => {
  const calls = [];
  await expect(
    evaluate({ data, task: (input) => calls.push(input), metrics: ['exact_match'], ...options }),
  ).rejects.toThrow(message);
  expect(calls).toEqual([]);
});

test('it stores the run on a server that is named, and gates on a stored baseline', async () => {
  const { url, client, stop } = await startServer();
  onTestFinished(() => stop());
  const many = Array.from({ length: 10 }, (_, index) => ({ input: `q${index}`, reference: `Q${index}` }));
  const { runId } = await evaluate({ data: many, task, metrics: ['exact_match'], name: 'main', url });
  expect(await client.request('GET /api/v1/runs/:runId', { params: { runId } })).toMatchObject({
    name: 'main',
    state: 'done',
    aggregates: [{ mean: 1 }],
  });
  await expect(
    evaluate({
      data: many,
      task: (input) => input,
      metrics: ['exact_match'],
      gates: { baseline: 'main' },
      url,
    }),
  ).rejects.toThrow('worse than the baseline');
});

function project(files) {
  const cwd = tempFolder({ 'package.json': '{ "type": "module" }', 'node_modules/.keep': '', ...files });
  symlinkSync(ROOT, join(cwd, 'node_modules/tracegrade'), 'junction');
  return cwd;
}

test("with only a name it stores the run in the folder's data, leaves the environment as it was, and ends", async () => {
  const cwd = project({
    'rows.csv': 'input,reference\nant,ANT\n',
    'run.js': `import { evaluate } from 'tracegrade/testing';
      const task = (input) => (process.env.FIRESTORE_EMULATOR_HOST ? 'redirected' : input.toUpperCase());
      await evaluate({ data: 'rows.csv', task, metrics: ['exact_match'], name: 'first' });
      const { comparison } = await evaluate({ data: 'rows.csv', task, metrics: ['exact_match'], name: 'second', gates: { baseline: 'first' } });
      console.log(comparison.metrics[0].candidateMean, process.env.GCLOUD_PROJECT);`,
  });
  expect((await promisify(execFile)(process.execPath, ['run.js'], { cwd })).stdout).toBe('1 undefined\n');
  expect((await runCli(['runs'], { cwd })).stdout).toMatch(/second .* done[^]*first .* done/);
});

test('the task and the metrics are typed from the data', () => {
  const lines = `import { defineMetric } from '${ROOT}functions/src/public.js';
    import { evaluate } from '${ROOT}testing/index.js';
    const data = [{ input: { word: 'a' }, reference: 1, lang: 'en' }];
    const { rows } = await evaluate({ data, task: async ({ word }) => ({ size: word.length }), metrics: [
      'exact_match', defineMetric({ name: 'd', score: () => 1 }), { name: 'r', rubric: 'Good?', scale: 'boolean' },
      { name: 'm', score: ({ output, reference, lang, context }) => output.size - reference + lang.length + context.length },
      { name: 'wrong', score: ({ output }) => output.length },
    ] });
    rows[0]?.output?.size.toFixed();
    await evaluate({ data, task: ({ sentence }) => sentence, metrics: ['exact_match'] });
    await evaluate({ data: [{ output: [1] }], metrics: [{ name: 'm', score: ({ output }) => output.map((each) => each + 1).length }] });
    await evaluate({ data: 'rows.csv', task: (input: string) => input.length, metrics: [{ name: 'm', score: ({ output }) => output + 1 }] });`;
  const file = join(project({ 'typed.ts': lines }), 'typed.ts');
  const options = {
    strict: true,
    module: ts.ModuleKind.NodeNext,
    lib: ['lib.es2024.d.ts'],
    types: [],
    skipLibCheck: true,
  };
  const program = ts.createProgram([file], options);
  const problems = program
    .getSemanticDiagnostics(program.getSourceFile(file))
    .map(({ messageText }) => ts.flattenDiagnosticMessageText(messageText, ' '));
  expect(problems).toEqual([
    expect.stringContaining("'length' does not exist"),
    expect.stringContaining("'sentence' does not exist"),
  ]);
});
