import { encodeLine } from '../store/block-codec.js';
import { writeBlocks } from '../store/blocks.js';
import { coalesce } from '../support/coalesce.js';
import { InputError } from '../support/errors.js';
import { createRedactor } from '../traces/redact.js';
import type { Trace } from '../traces/span.js';
import type { EvaluateMessage } from './evaluate.js';
import type { Services } from './services.js';

/** Resolves once the traces are stored and queued. */
export type Ingest = (traces: Trace[]) => Promise<void>;

/** When Firestore slows down, senders are told to wait before the instance runs out of memory. */
const MAX_BYTES_IN_FLIGHT = 128 * 2 ** 20;

const ingesters = new WeakMap<Services, Ingest>();

function bytesOf(lines: Buffer[]): number {
  return lines.reduce((sum, line) => sum + line.length, 0);
}

async function store({ config, pace, db, queue }: Services, lines: Buffer[]): Promise<void> {
  const now = Date.now();
  const times = { receivedAt: now, dueAt: now + pace.overdueMs, expireAt: now + config.retention };
  const message: EvaluateMessage = { blockIds: await writeBlocks(db, lines, times) };
  await queue.publish('evaluate', message);
}

function createIngest(services: Services): Ingest {
  const redact = createRedactor(services.config.redact);
  const storeTogether = coalesce((requests: Buffer[][]) => store(services, requests.flat()), {
    full: 400_000,
    weigh: bytesOf,
    patienceMs: 50,
  });
  let bytesInFlight = 0;
  return async (traces) => {
    if (traces.length === 0) return;
    if (bytesInFlight > MAX_BYTES_IN_FLIGHT) throw new InputError('Too much is being stored at once. Try again.', 429);
    const lines = traces.map((trace) => encodeLine(redact(trace)));
    const bytes = bytesOf(lines);
    bytesInFlight += bytes;
    await storeTogether(lines).finally(() => (bytesInFlight -= bytes));
  };
}

/** Redacts traces, stores them and queues them. Requests in flight together share one commit and one publish. */
export function ingest(services: Services, traces: Trace[]): Promise<void> {
  const ingester = ingesters.get(services) ?? createIngest(services);
  ingesters.set(services, ingester);
  return ingester(traces);
}
