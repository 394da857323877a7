// Each kind of target in a run of the CLI, and what becomes of its traces.
import { fork } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, expect, onTestFinished, test } from 'vitest';
import { startFlow } from '../runs/support.js';
import { ROOT, runCli, tempFolder } from '../support/cli.js';
import { withPython } from '../support/python.js';
import { startServer } from '../support/server.js';
import { flowSpans, otlp } from '../support/spans.js';

const server = await startServer({
  config: `export default {
    metrics: [{ name: 'seen', score: () => true }],
    monitors: ['chat', 'echo', 'shoutFlow', 'failing', 'late'].map((flow) => ({ flow, metrics: ['seen'] })),
  };`,
});
afterAll(() => server.stop());

async function startApp(path, env) {
  const app = fork(`tests/fixtures/${path}`, {
    env: { ...process.env, ...env },
    execArgv: [],
    stdio: 'ignore',
  });
  onTestFinished(() => void app.kill());
  return (await once(app, 'message'))[0];
}

/** Runs `eval:flow` on the target `app`, and gives the rows of its result file. */
async function evaluate(
  target,
  data,
  { files, metric = '() => 1', use = 'm', args = ['--url', server.url], imports = '' } = {},
) {
  const cwd = tempFolder({
    'tracegrade.config.mjs': `${imports} export default { targets: { app: ${target} }, metrics: [{ name: 'm', score: ${metric} }] };`,
    'rows.json': JSON.stringify(data),
    ...files,
  });
  symlinkSync(join(ROOT, 'node_modules'), join(cwd, 'node_modules'), 'junction');
  const command = ['eval:flow', 'app', '--input', 'rows.json', '-e', use, '-o', 'out.json', ...args];
  const result = await runCli(command, { cwd, env: { APP_EXPORTS_TO: server.url } });
  return { ...result, rows: () => JSON.parse(readFileSync(join(cwd, 'out.json'), 'utf8')) };
}

const countOf = async (flow) =>
  (await server.client.request('GET /api/v1/summary', { query: { flow } })).cases;

async function expectTraced(rows) {
  expect(rows).toMatchObject(
    ['owls', 'bats'].map((each) => ({
      output: `About ${each}.`,
      context: [`A fact on ${each}.`],
      toolCalls: [{ name: 'weigh' }],
      metrics: [{ score: 1 }],
    })),
  );
  expect(await server.trace(rows[0].traceIds[0])).toMatchObject({
    status: 'complete',
    cases: [{ origin: 'run', scores: [] }],
  });
  expect(await countOf('chat')).toBe(0);
}

const metric = '({ context }) => context.length';

test("an endpoint's own trace gives the row its context and tool calls, and is not production's", async () => {
  const url = await startApp('targets/traced-server.js', { APP_EXPORTS_TO: server.url });
  const target = `{ url: '${url}', body: { q: '\${input.question}' }, output: '$.answer' }`;
  const { rows } = await evaluate(
    target,
    [{ question: 'owls' }, { question: 'bats' }].map((input) => ({ input })),
    { metric },
  );
  await expectTraced(rows());
});

test("so does a function's", async () => {
  const files = { 'traced.js': readFileSync('tests/fixtures/targets/traced.js') };
  const { rows } = await evaluate('answer', ['owls', 'bats'], {
    metric,
    files,
    imports: "import { answer } from './traced.js';",
  });
  await expectTraced(rows());
});

test("a Genkit flow's traces are a run's behind either handler, and its other callers' stay production's", async () => {
  const base = await startApp('exporter/hosts.js', {
    TRACEGRADE_URL: server.url,
    GCLOUD_PROJECT: 'demo-app',
  });
  const runs = await Promise.all(
    ['express/echo', 'callable/shout', 'callable/failing'].map((path) =>
      evaluate(`{ url: '${base}/${path}' }`, ['hi'], { metric: '({ toolCalls }) => toolCalls.length' }),
    ),
  );
  for (const { rows } of runs.slice(0, 2))
    expect((await server.trace(rows()[0].traceIds[0])).cases).toMatchObject([{ origin: 'run' }]);

  const post = (headers) =>
    fetch(`${base}/express/echo`, {
      method: 'POST',
      body: '{"data":1}',
      headers: { 'content-type': 'application/json', ...headers },
    }).then((response) => response.text());
  await post({
    traceparent: `00-${runs[0].rows()[0].traceIds[0].replace(/.$/, (digit) => (digit === '0' ? '1' : '0'))}-${'1'.repeat(16)}-01`,
  });
  await post({});
  await post({ traceparent: `00-${'a'.repeat(32)}-${'1'.repeat(16)}-01` });
  await server.idle();
  expect(await Promise.all(['echo', 'shoutFlow', 'failing'].map(countOf))).toEqual([2, 0, 0]);
});

test("an app that ignores traceparent and names its own trace has that taken out of production's figures", async () => {
  const flow = await startFlow();
  onTestFinished(() => flow.stop());
  const [early, late] = ['a', 'b'].map((input) => flowSpans({ name: 'late', input, output: input }));
  flow.traceIds.set('a', early[0].traceId).set('b', late[0].traceId);
  await server.send(otlp(early));
  expect(await countOf('late')).toBe(1);
  await evaluate(`{ url: '${flow.url}' }`, ['a', 'b'], { use: 'exact_match' });
  await server.send(otlp(late));
  await expect.poll(() => countOf('late')).toBe(0);
  expect((await server.trace(late[0].traceId)).cases).toMatchObject([{ origin: 'run' }]);
});

test('a function that throws, hangs or exits fails its row alone, and is not pointed at the local database', async () => {
  const target = `{ timeout: '1s', async call(input, { history, data }) {
    if (input === 'throw') throw new Error('No.');
    if (input === 'hang') await new Promise(() => {});
    if (input === 'exit') process.exit(0);
    if (input !== 'void') return [input, history.length, data.lang, process.env.FIRESTORE_EMULATOR_HOST ?? 'own'];
  } }`;
  const good = { input: 'ok', lang: 'en', history: [{ role: 'user', content: 'Hi' }] };
  const { rows } = await evaluate(
    target,
    [...['throw', 'hang', 'exit', 'void'].map((input) => ({ input })), good],
    { args: ['--batchSize', '1'] },
  );
  expect(rows().map(({ output, error }) => output ?? error)).toEqual([
    'No.',
    expect.stringContaining('1 s'),
    expect.stringContaining('exit'),
    'The function returned nothing.',
    ['ok', 1, 'en', 'own'],
  ]);
});

test("a Genkit agent or model is given the row's earlier turns, or the run says that it cannot be", async () => {
  const history = [
    { role: 'user', content: 'Hi' },
    { role: 'assistant', content: 'Hello' },
  ];
  const cwd = tempFolder({ 'rows.json': JSON.stringify([{ input: 'More?', history }, { input: 'fail' }]) });
  const [guide, model, stored] = await Promise.all(
    ['guide', '/model/repeats', 'stored'].map(async (target, index) => {
      const app = ['--', process.execPath, join(ROOT, 'tests/fixtures/targets/agents.js')];
      const args = [
        'eval:flow',
        target,
        '--input',
        'rows.json',
        '--url',
        server.url,
        '-o',
        `${index}.json`,
        ...app,
      ];
      const { stderr } = await runCli(args, { cwd });
      const rows = JSON.parse(readFileSync(join(cwd, `${index}.json`), 'utf8'));
      return {
        warned: stderr.includes('will answer without them'),
        answers: rows.map(({ output, error }) => output ?? error),
      };
    }),
  );
  const failed = expect.stringContaining('The model failed.');
  expect(guide).toEqual({ warned: false, answers: ['user: Hi | model: Hello | user: More?', failed] });
  expect(model).toEqual(guide);
  expect(stored).toEqual({ warned: true, answers: ['user: More?', failed] });
  const { traces } = await server.client.request('GET /api/v1/traces', { query: { flow: 'guide' } });
  expect(traces.map(({ cases }) => cases[0].origin)).toEqual(['run', 'run']);
});

withPython('Python targets', () => {
  const files = {
    'app.py': `async def answer(input, history, lang="none"):
    if input == "raise":
        raise ValueError("No.")
    return {"text": input, "turns": len(history), "lang": lang}

def by_field(question):
    return question.upper()
`,
  };

  test('a function gets the input, the history and the columns that it names', async () => {
    const history = [{ role: 'user', content: 'Hi' }];
    const [named, byField, missing] = await Promise.all([
      evaluate("{ python: './app.py:answer' }", [{ input: 'a', history, lang: 'fr' }, { input: 'raise' }], {
        files,
      }),
      evaluate("{ python: './app.py:by_field' }", [{ input: { question: 'a' } }, { input: 'b' }], { files }),
      evaluate("{ python: './app.py:answr' }", ['a'], { files }),
    ]);
    expect(named.rows()).toMatchObject([
      { output: { text: 'a', turns: 1, lang: 'fr' } },
      { error: expect.stringMatching(/ValueError: No.[^]*app.py/) },
    ]);
    expect(byField.rows().map(({ output }) => output)).toEqual(['A', 'B']);
    expect(missing).toMatchObject({
      code: 2,
      stdout: '',
      stderr: expect.stringContaining('has no function "answr"'),
    });
  });
});
