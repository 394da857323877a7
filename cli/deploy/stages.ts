import { randomBytes } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { fingerprint } from '../../functions/src/config/fingerprint.js';
import { allows } from '../../functions/src/core/access/role.js';
import { plural } from '../../functions/src/core/support/text.js';
import { ApiError } from '../../sdk/client.js';
import { describeFiles, type LoadedConfig } from '../config/load.js';
import type { ConnectedServer } from '../server/connect.js';

export interface DoctorContext extends ConnectedServer {
  local: LoadedConfig;
  traceId: string;
  timeoutMs: number;
}

export interface Stage {
  name: string;
  /** The stage without which this one could only fail too. */
  after?: string;
  /** Says what it found, or throws what is wrong. */
  run(examination: DoctorContext): Promise<string>;
  /** The usual causes. */
  advice: string;
}

/** Hosting gives up on a function after a minute. */
const REQUEST_TIMEOUT_MS = 65_000;
/** The sweep sends overdue work again within two minutes. */
const STUCK_AFTER_MS = 300_000;

const inTime = (): { signal: AbortSignal } => ({ signal: AbortSignal.timeout(REQUEST_TIMEOUT_MS) });

async function checkHealth({ client, url }: DoctorContext): Promise<string> {
  await client.request('GET /api/v1/health', inTime());
  return `${url} answers.`;
}

async function checkKey({ client }: DoctorContext): Promise<string> {
  const { name, role } = await client.request('GET /api/v1/me', inTime());
  if (!allows(role, 'write')) throw new Error(`The key has the role "${role}", which cannot send a trace.`);
  return name === undefined ? 'This server needs no key.' : `${name} has the role "${role}".`;
}

/** One span that is no flow and no LLM work: it is stored and recorded, but neither listed, scored nor counted. */
async function sendProbe({ url, key, traceId }: DoctorContext): Promise<string> {
  const now = `${Date.now()}000000`;
  const spanId = randomBytes(8).toString('hex');
  const span = { traceId, spanId, name: 'tracegrade doctor', startTimeUnixNano: now, endTimeUnixNano: now };
  const response = await fetch(`${url}/v1/traces`, {
    method: 'POST',
    headers: { 'Content-Type': 'application/json', ...(key && { Authorization: `Bearer ${key}` }) },
    body: JSON.stringify({ resourceSpans: [{ scopeSpans: [{ spans: [span] }] }] }),
    ...inTime(),
  });
  const answer = (await response.json().catch(() => undefined)) as { message?: string } | undefined;
  if (response.ok && answer) return `Trace ${traceId} was stored and queued.`;
  throw new Error(
    `POST /v1/traces answered ${response.status}. ${answer?.message ?? 'The answer is not OTLP.'}`,
  );
}

async function awaitProbe({ client, traceId, timeoutMs }: DoctorContext): Promise<string> {
  const began = Date.now();
  while (Date.now() - began < timeoutMs) {
    try {
      await client.request('GET /api/v1/traces/:traceId', { params: { traceId }, ...inTime() });
      return `It was read back after ${((Date.now() - began) / 1000).toFixed(1)} s.`;
    } catch (error) {
      if (!(error instanceof ApiError && error.status === 404)) throw error;
    }
    await sleep(250);
  }
  throw new Error(`The trace was not evaluated within ${timeoutMs / 1000} s.`);
}

async function checkIndexes({ client }: DoctorContext): Promise<string> {
  const from = new Date().toISOString();
  await Promise.all([
    client.request('GET /api/v1/traces', { query: { limit: 1 }, ...inTime() }),
    // This reads the case index. A deployment of version 0.1.0 has none, and refuses the filter.
    client
      .request('GET /api/v1/traces', { query: { from, has: 'incomplete' }, ...inTime() })
      .catch((error: unknown) => {
        if (!(error instanceof ApiError && error.status === 400)) throw error;
      }),
    client.request('GET /api/v1/summary', { query: { from }, ...inTime() }),
    client.request('GET /api/v1/runs', { query: { limit: 1 }, ...inTime() }),
    client.request('GET /api/v1/backlog', inTime()),
  ]);
  return 'Traces, summaries and runs can be queried.';
}

async function checkBacklog({ client }: DoctorContext): Promise<string> {
  const { now, waitingSince = now, parked, waits } = await client.request('GET /api/v1/backlog', inTime());
  // A deployment of version 0.1.0 does not say what waits.
  const describe = (causes: string[]): string =>
    (waits ?? [])
      .flatMap(({ cause, message, advice }) => (causes.includes(cause) ? `${message} ${advice}` : []))
      .join(' ');
  const stuck = describe(['parked', 'outage']);
  if (stuck) throw new Error(stuck);
  const count = parked.blocks.length + parked.traces.length;
  if (count > 0) throw new Error(`${plural(count, 'item')} failed repeatedly, and will not be tried again.`);
  // A pause, a budget and a rate limit are no fault of the deployment, but they do hold scores back.
  if (now - waitingSince < STUCK_AFTER_MS)
    return describe(['paused', 'budget', 'rate-limit']) || 'Nothing is overdue or parked.';
  throw new Error(`Spans have been waiting for ${Math.round((now - waitingSince) / 60_000)} minutes.`);
}

async function callModels({ client }: DoctorContext): Promise<string> {
  const answer = await client
    .request('POST /api/v1/deployment/model-checks', inTime())
    .catch((error: unknown) => {
      if (!(error instanceof ApiError && error.status === 404)) throw error;
    });
  if (!answer) return 'The deployed version is too old to call them.';
  const problems = answer.models.flatMap(({ use, model, problem }) =>
    problem ? `The ${use} ${model}: ${problem}` : [],
  );
  if (problems.length > 0) throw new Error(problems.join(' '));
  return (
    answer.models.map(({ use, model }) => `The ${use} ${model} answers.`).join(' ') || 'None is configured.'
  );
}

async function compareConfigs({ client, local }: DoctorContext): Promise<string> {
  const theirs = new Map(
    Object.entries((await client.request('GET /api/v1/deployment', inTime())).fingerprint),
  );
  const ours = new Map(Object.entries(fingerprint(local.config)));
  const differences = [...new Set([...ours.keys(), ...theirs.keys()])]
    .filter((part) => ours.get(part) !== theirs.get(part))
    .map(
      (part) =>
        `${part} (${!theirs.has(part) ? 'only local' : ours.has(part) ? 'changed' : 'only deployed'})`,
    );
  const files = describeFiles(local.files);
  if (differences.length > 0) throw new Error(`It differs from ${files} in: ${differences.join(', ')}.`);
  return `It is the same as ${files}.`;
}

/** In the order that a trace meets them. */
export const STAGES: Stage[] = [
  {
    name: 'api',
    run: checkHealth,
    advice:
      "Give the Hosting site's URL. Its /api rewrite must reach tracegrade-api, and that must be public.",
  },
  {
    name: 'key',
    after: 'api',
    run: checkKey,
    advice:
      'TRACEGRADE_KEY needs the role write or admin. If the server failed, it cannot read Firestore: check the database and the roles of its service account.',
  },
  {
    name: 'ingest',
    after: 'key',
    run: sendProbe,
    advice:
      'The /v1 rewrite must reach tracegrade-ingest, which must be able to write to Firestore and to publish.',
  },
  {
    name: 'evaluate',
    after: 'ingest',
    run: awaitProbe,
    advice: 'See the log of tracegrade-evaluateTraces. If it is empty, Pub/Sub cannot invoke that function.',
  },
  {
    name: 'indexes',
    after: 'key',
    run: checkIndexes,
    advice: 'Deploy the Firestore indexes. They take some minutes to build.',
  },
  {
    name: 'backlog',
    after: 'indexes',
    run: checkBacklog,
    advice: 'See `tracegrade backlog`, and the logs of tracegrade-sweep and tracegrade-evaluateTraces.',
  },
  {
    name: 'models',
    after: 'key',
    run: callModels,
    advice:
      "Check the model's name and its secret. Vertex AI also needs aiplatform.googleapis.com enabled, and roles/aiplatform.user.",
  },
  {
    name: 'config',
    after: 'key',
    run: compareConfigs,
    advice: 'Deploy the functions to apply the local config.',
  },
];
