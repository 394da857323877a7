// The app's exporter and the API's client, which try again as real ones do.
import pRetry, { AbortError } from 'p-retry';
import { createClient } from '../../dist/sdk/client.js';
import { postTraces } from '../../dist/sdk/exporter/post.js';
import { otlpBody } from '../workload/traces.js';

const PATIENCE = { retries: 30, minTimeout: 20, maxTimeout: 1000, randomize: true };

/** Resolves, once the server has acknowledged the spans, to the number of retries. What OTLP would drop is an error. */
export function exportSpans(server, spans) {
  const body = otlpBody(spans).toString();
  return pRetry(async (attempt) => {
    const { state, rejected, reason } = await postTraces(
      await server.up(),
      body,
      new AbortController().signal,
    );
    if (state === 'retry') throw new Error(reason);
    if (state === 'refused' || rejected > 0) throw new AbortError(`Spans were dropped: ${reason}`);
    return attempt - 1;
  }, PATIENCE);
}

/** Repeats `call` while the server is unreachable or says that it is unavailable. */
export function withClient(server, call) {
  return pRetry(async () => call(createClient(await server.up())), {
    ...PATIENCE,
    shouldRetry: ({ error }) => error.status === 0 || error.status === 503,
  });
}

/** A call that failed may have been stored, so each attempt first looks for its result. */
export async function startRun(server, { name, rows, metrics }) {
  await withClient(server, async (client) => {
    const { datasets } = await client.request('GET /api/v1/datasets');
    if (datasets.some(({ id }) => id === name)) return;
    await client.request('POST /api/v1/datasets', { body: { id: name, rows } });
  });
  await withClient(server, async (client) => {
    const { runs } = await client.request('GET /api/v1/runs', { query: { name } });
    if (runs.length === 0)
      await client.request('POST /api/v1/runs', { body: { name, dataset: name, metrics } });
  });
}
