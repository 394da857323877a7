import { once } from 'node:events';
import { createServer } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';

export const JUDGE_MS = 100;

/** Our `maliciousness` reads `score`, and Genkit's reads `verdict`. */
const VERDICT = JSON.stringify({ reason: 'Scripted.', score: 'benign', verdict: false });

const REPLY = JSON.stringify({
  model: 'scripted',
  choices: [{ index: 0, finish_reason: 'stop', message: { role: 'assistant', content: VERDICT } }],
  usage: { prompt_tokens: 100, completion_tokens: 20 },
});

/** Runs `use` beside a scripted judge that speaks OpenAI's chat protocol, takes any load, and counts its calls. */
export async function withJudge(use) {
  const server = createServer(async (request, response) => {
    judge.calls++;
    request.resume();
    await sleep(JUDGE_MS);
    response.writeHead(200, { 'content-type': 'application/json' }).end(REPLY);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const baseUrl = `http://127.0.0.1:${server.address().port}/v1`;
  const judge = { calls: 0, config: { provider: 'openai-compatible', baseUrl, model: 'scripted' } };
  try {
    return await use(judge);
  } finally {
    server.close().closeAllConnections();
  }
}
