// List prices in dollars, for us-central1, with no free tier. docs/performance.md states the assumptions.
const PRICE = {
  read: 0.3 / 1e6,
  write: 0.9 / 1e6,
  delete: 0.1 / 1e6,
  byteMonth: 0.15 / 2 ** 30,
  messageByte: 40 / 2 ** 40,
  invocation: 0.4 / 1e6,
  cpuSecond: 0.000024,
  gibSecond: 0.0000025,
  schedulerJob: 0.1,
};

/** The least that is billed, once to publish and once to deliver. Ours hold a few ids. */
const MESSAGE_BYTES = 2 * 1000;

/** Assumed, since only Google Cloud can show them. The memory is what the triggers ask for. */
const INGEST = { gib: 1, secondsPerBatch: 0.1, secondsPerTrace: 0.0005 };
const EVALUATE = { gib: 2, secondsPerBatch: 0.2, secondsPerTrace: 0.0015 };
/** An instance is billed while it waits for the model, which is taken to need 2 s. One message's calls overlap. */
const JUDGE = { gib: 2, secondsPerBatch: 2.2, secondsPerTrace: 0.01 };
const SWEEP = { gib: 0.5, seconds: 0.5, perMonth: 30 * 24 * 60 };

function instancePrice({ gib }) {
  return PRICE.cpuSecond + gib * PRICE.gibSecond;
}

/** Dollars by item for a million traces that are kept for a month, from what was counted for each trace. */
export function priceOfMillion(each) {
  // Requests that share a message were in flight together, and an instance is billed once for that time.
  const { judgeMessages = 0 } = each;
  const compute = (work, messages = each.messages - judgeMessages) =>
    (messages * work.secondsPerBatch + work.secondsPerTrace) * instancePrice(work);
  const items = {
    Writes: each.writes * PRICE.write,
    Reads: each.reads * PRICE.read,
    'Deletes, by TTL': (each.documents + each.deletes) * PRICE.delete,
    Storage: (each.blockBytes + each.recordBytes + each.caseIndexBytes + each.indexBytes) * PRICE.byteMonth,
    Messages: each.messages * MESSAGE_BYTES * PRICE.messageByte,
    Invocations: each.invocations * PRICE.invocation,
    'Compute, assumed': compute(INGEST) + compute(EVALUATE),
    ...(judgeMessages > 0 && { "Judging's compute, assumed": compute(JUDGE, judgeMessages) }),
  };
  return Object.fromEntries(Object.entries(items).map(([item, dollars]) => [item, dollars * 1e6]));
}

/** Dollars by item for a month with no traffic, from what was counted for each sweep. */
export function priceOfIdleMonth(each) {
  return {
    Writes: SWEEP.perMonth * each.writes * PRICE.write,
    Reads: SWEEP.perMonth * each.reads * PRICE.read,
    Invocations: SWEEP.perMonth * PRICE.invocation,
    'Compute, assumed': SWEEP.perMonth * SWEEP.seconds * instancePrice(SWEEP),
    Scheduler: PRICE.schedulerJob,
  };
}

export function totalOf(items) {
  return Object.values(items).reduce((sum, dollars) => sum + dollars, 0);
}
