import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';

/** A deployed flow that shouts its input back, and fails on those in `broken`. It can be held up. */
export async function startFlow() {
  const flow = {
    url: '',
    calls: [] as string[],
    broken: new Set<string>(),
    traceIds: new Map<string, string>(),
    /** Calls for these inputs wait until `release`. */
    held: new Set<string>(),
    waiting: [] as (() => void)[],
    release() {
      flow.held.clear();
      for (const resume of flow.waiting.splice(0)) resume();
    },
    /** The inputs of the calls since this was last asked. */
    takeCalls: () => flow.calls.splice(0).sort(),
    stop() {
      server.closeAllConnections();
      server.close();
    },
  };
  const server = createServer(async (request, response) => {
    const { data } = await json(request);
    flow.calls.push(data);
    if (flow.held.has(data)) await new Promise<void>((resume) => flow.waiting.push(resume));
    if (flow.traceIds.has(data)) response.setHeader('x-genkit-trace-id', flow.traceIds.get(data));
    if (flow.broken.has(data)) response.writeHead(500).end(JSON.stringify({ message: `No ${data} today.` }));
    else response.end(JSON.stringify({ result: data.toUpperCase() }));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  flow.url = `http://127.0.0.1:${server.address().port}`;
  return flow;
}

export const shouted = (inputs: string[]) =>
  inputs.map((input) => ({ testCaseId: input, input, reference: input.toUpperCase() }));

export const numbered = (count: number) => Array.from({ length: count }, (_, index) => `q${index}`);

export const aggregateOf = (run, metric: string) =>
  (run.aggregates ?? run.metrics).find((each) => each.metric === metric);
