// Runs on conversations, against an endpoint that keeps what it was sent, and against the example's Genkit chat.
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { afterAll, expect, test } from 'vitest';
import { ROOT, runCli, tempFolder } from '../support/cli.js';
import { HttpReply, startModelServer } from '../support/model-server.js';
import { startServer } from '../support/server.js';

const calls = [];
const app = createServer(async (request, response) => {
  const body = await json(request);
  calls.push(body);
  if (body.message === 'crash') return response.writeHead(500).end('Broken.');
  const isForgetful = request.url === '/forgetful';
  response.setHeader('content-type', 'application/json');
  response.end(JSON.stringify(`${body.message} after ${isForgetful ? 0 : body.history.length}`));
});
await once(app.listen(0, '127.0.0.1'), 'listening');
const model = await startModelServer({
  reply({ prompt }) {
    if (!prompt.includes('You play a person')) return { reason: 'Scripted.', score: 'completed', turn: 1 };
    if (prompt.includes('unreachable')) return new HttpReply(400);
    return { done: prompt.includes('brief') && prompt.includes('more after 2'), message: 'more' };
  },
});
const targetAt = (path) =>
  JSON.stringify({
    url: `http://127.0.0.1:${app.address().port}/${path}`,
    body: { message: '${input}', history: '${history}', session: '${sessionId}' },
  });
const server = await startServer({
  config: `export default {
    judge: ${JSON.stringify(model.judge)},
    targets: { chat: ${targetAt('chat')}, forgetful: ${targetAt('forgetful')} },
    metrics: [
      { name: 'remembers', score: ({ input, output }) => output.endsWith(' ' + 2 * 'abcd'.indexOf(input[0])) },
      { name: 'counts_history', score: ({ output, history }) => output.endsWith(' ' + history.length) },
    ],
  };`,
});
afterAll(() => Promise.all([server.stop(), model.stop(), app.close().closeAllConnections()]));

async function play(target, rows, metrics, ...args) {
  calls.length = 0;
  const folder = tempFolder({ 'rows.json': JSON.stringify(rows) });
  const [input, output] = [join(folder, 'rows.json'), join(folder, 'out.json')];
  const result = await server.cli(
    'eval:flow',
    target,
    '--input',
    input,
    '-e',
    metrics,
    '-o',
    output,
    '--json',
    ...args,
  );
  expect(result.stdout, result.stderr).not.toBe('');
  const run = JSON.parse(result.stdout);
  const { rows: played } = await server.client.request('GET /api/v1/runs/:runId/rows', {
    params: { runId: run.runId },
  });
  return { run, rows: played, figuresOf: (name) => run.metrics.find(({ metric }) => metric === name) };
}

test('turns are played in order, with the history so far and one session id, until one fails', async () => {
  const { rows, figuresOf } = await play(
    'chat',
    [
      { testCaseId: 'texts', turns: ['a', 'b', 'c'] },
      {
        testCaseId: 'messages',
        turns: [
          { role: 'user', content: 'again' },
          { role: 'assistant', content: 'An old answer.' },
          { role: 'user', content: 'crash' },
          { role: 'user', content: 'never sent' },
        ],
      },
    ],
    'remembers,turn_count',
  );
  const callOf = (message) => calls.find((each) => each.message === message);
  expect(calls.map(({ message }) => message).sort()).toEqual(['a', 'again', 'b', 'c', 'crash']);
  expect(callOf('c').history.map(({ content }) => content)).toEqual(['a', 'a after 0', 'b', 'b after 2']);
  expect(callOf('crash').history[1].content).toBe('again after 0');
  expect(new Set(['a', 'b', 'c'].map((each) => callOf(each).session)).size).toBe(1);
  expect(callOf('again').session).not.toBe(callOf('a').session);
  expect(rows[1].error).toMatch(/^Turn 2: HTTP 500/);
  expect(figuresOf('remembers')).toMatchObject({ scored: 4, mean: 1, coverage: 4 / 6 });
  expect(rows[0].scores.find(({ metric }) => metric === 'turn_count').value).toBe(3);
});

test('a simulated user plays a goal until it is done or at its limit, and its failure is not the app’s', async () => {
  const { rows, figuresOf } = await play(
    'chat',
    [
      { testCaseId: 'done', goal: 'Get help', persona: 'brief' },
      { testCaseId: 'endless', goal: 'Get help', persona: 'talkative', maxTurns: 3 },
      { testCaseId: 'failed', goal: 'unreachable', persona: 'anyone' },
    ],
    'goal_completion,turn_count',
    '--force',
  );
  expect(
    rows.map(({ columns }) => [columns.simulated, columns.turns.length, columns.stoppedAtLimit]),
  ).toEqual([
    [true, 2, false],
    [true, 3, true],
    [true, 0, false],
  ]);
  expect(rows[2].error).toBeUndefined();
  expect(figuresOf('turn_count')).toMatchObject({ scored: 2, errored: 1, mean: 2.5 });
  expect(figuresOf('goal_completion')).toMatchObject({ scored: 2, errored: 1 });
});

test('conversations in a table, beside empty cells, are scored as they are in JSON', async () => {
  const cell = '"[{""input"":""a"",""output"":""a 0""},{""input"":""b"",""output"":""b 0""}]"';
  const file = join(tempFolder({ 'rows.csv': `input,output,goal,turns\n,,,${cell}\n` }), 'rows.csv');
  const { stdout } = await server.cli('eval:run', file, '-e', 'counts_history', '--json');
  expect(JSON.parse(stdout).metrics).toMatchObject([{ scored: 2, mean: 0.5 }]);
});

test('a case with a history is a conversation to a metric of sessions, and what is no list of turns is not counted', async () => {
  const history = [
    { speaker: 'user', text: 'Where is my parcel?' },
    { speaker: 'agent', text: 'Which one?' },
  ];
  const rows = [
    { history, question: 'Where is my parcel?', answer: 'I cannot say.' },
    { turns: [{ asked: 'a' }, { answered: 'b' }] },
  ];
  const file = join(tempFolder({ 'rows.json': JSON.stringify(rows) }), 'rows.json');
  const { stdout, stderr } = await server.cli(
    'eval:run',
    file,
    '-e',
    'repeated_question,turn_count',
    '--json',
  );
  expect(stderr).not.toContain('skip every row');
  expect(JSON.parse(stdout).metrics).toMatchObject([
    { scored: 1, skipped: 1, mean: 1 },
    { scored: 1, skipped: 1, mean: 2 },
  ]);
});

test('Compare pairs conversations, and not their turns', async () => {
  const rows = Array.from({ length: 12 }, (_, at) => ({ testCaseId: `c${at}`, turns: ['a', 'b', 'c', 'd'] }));
  const [before, after] = [await play('chat', rows, 'remembers'), await play('forgetful', rows, 'remembers')];
  const { metrics } = await server.client.request('GET /api/v1/compare', {
    query: { baseline: before.run.runId, candidate: after.run.runId },
  });
  expect(metrics[0]).toMatchObject({ metric: 'remembers', pairs: 12, difference: -0.75, verdict: 'worse' });
});

test("the example's Genkit chat gets a session id of the run's own, and shows its bug", async () => {
  const data = tempFolder();
  const args = ['--input', 'conversations.jsonl', '-e', 'answered,turn_count', '--data', data];
  const output = join(data, 'out.json');
  const result = await runCli(['eval:flow', 'chat', ...args, '-o', output, '--', 'node', 'app.js'], {
    cwd: join(ROOT, 'examples/chat'),
  });
  expect(result, result.stderr).toMatchObject({ code: 0 });
  const turns = JSON.parse(readFileSync(output, 'utf8')).map((row) => row.turns);
  expect(turns.map((each) => each.map((turn) => turn.output))).toEqual([
    ['Dogs live for 10 to 13 years.', 'Parrots can live for more than 50 years.'],
    ['Cats live for 12 to 18 years.', 'I do not know.'],
  ]);
  // The app keeps each chat under its id, so a first turn has a short prompt only if the id is new.
  expect(
    turns.map(([first, second]) => first.inputTokens < 7 && second.inputTokens > first.inputTokens),
  ).toEqual([true, true]);
});
