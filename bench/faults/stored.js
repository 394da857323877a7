// Reads what a server has stored. It borrows the product's decoders, and none of its counting.
import { setTimeout as sleep } from 'node:timers/promises';
import { useLocalProject } from '../../dist/cli/server/local-data.js';
import { chunk } from '../../dist/functions/src/core/support/collections.js';
import { openIndex, readNewestFirst } from '../../dist/functions/src/features/case-index/read.js';
import { readRollups } from '../../dist/functions/src/features/rollups/store/rollups.js';
import { decodeLine } from '../../dist/functions/src/features/traces/store/block-codec.js';
import { readBlocks } from '../../dist/functions/src/features/traces/store/blocks.js';
import { decodeRecord } from '../../dist/functions/src/features/traces/store/record-codec.js';
import { acrossPartitions, openDatabase } from '../../dist/functions/src/platform/firestore/database.js';
import { PARKED } from '../../dist/functions/src/platform/jobs/store.js';
import { describeEntry } from './audit.js';
import { withClient } from './callers.js';

export async function withDatabase({ grpcHost }, use) {
  const db = openDatabase('(default)', useLocalProject(grpcHost));
  try {
    return await use(db);
  } finally {
    await db.terminate();
  }
}

/** In the order in which one job turns into the next, so that none slips between two queries. */
async function listJobs(db, before, limit) {
  const jobs = [];
  for (const collection of [
    acrossPartitions(db.collection('blocks')),
    acrossPartitions(db.collection('traces')),
    db.collection('runTasks'),
  ]) {
    const { docs } = await collection
      .where('dueAt', '<=', before)
      .orderBy('dueAt')
      .select()
      .limit(limit)
      .get();
    jobs.push(...docs.map(({ ref }) => ref.path));
  }
  return jobs;
}

/** Waits until nothing is owed but what is parked, or until the deadline. The audit reports what is left. */
export async function waitUntilSettled(server, deadline) {
  const isOwing = () => server.undisturbed((life) => withDatabase(life, (db) => listJobs(db, PARKED - 1, 1)));
  while (Date.now() < deadline && (await isOwing()).length > 0) await sleep(250);
}

/** Every line of every block, whether or not a record lists the block, by trace id. Lines are bytes, which take no heap. */
export async function readLines(db) {
  const { docs } = await db.collection('blocks').select().get();
  const lines = new Map();
  for (const group of chunk(docs, 50)) {
    const ids = group.map(({ id }) => id);
    for (const block of await readBlocks(db, ids)) {
      for (const [traceId, ofBlock] of block.lines)
        lines.set(traceId, ofBlock.concat(lines.get(traceId) ?? []));
    }
  }
  return { blocks: docs.length, lines };
}

/** What the case index has for each trace, as text, which takes little memory. One entry is right, and two are not. */
export async function readEntries(db) {
  const entries = new Map();
  for await (const stretch of readNewestFirst(await openIndex(db), {})) {
    for (const { traceId, time, status, cases } of stretch.entries)
      entries.set(traceId, (entries.get(traceId) ?? '') + describeEntry(time, status, cases));
  }
  return entries;
}

/** The spans, by trace id and span id, the records and the entries of these traces. They are taken out of `lines` and `all`. */
export async function takeTraces(db, lines, all, traceIds) {
  const entries = new Map(traceIds.map((traceId) => [traceId, all.get(traceId)]));
  for (const traceId of traceIds) all.delete(traceId);
  const traces = new Map();
  for (const traceId of traceIds) {
    const spans = lines.get(traceId)?.flatMap((line) => decodeLine(line).spans);
    if (spans) traces.set(traceId, new Map(spans.map((span) => [span.spanId, span])));
    lines.delete(traceId);
  }
  const records = [];
  for (const ids of chunk(traceIds, 1000)) {
    records.push(
      ...(await db.getAll(...ids.map((id) => db.doc(`traces/${id}`)))).flatMap(
        (each) => decodeRecord(each) ?? [],
      ),
    );
  }
  return { traces, records, entries };
}

async function readRuns(client) {
  const { runs } = await client.request('GET /api/v1/runs');
  const read = [];
  for (const run of runs) {
    let rows = [];
    for (let offset = 0; offset !== undefined;) {
      const request = { params: { runId: run.id }, query: { offset } };
      const page = await client.request('GET /api/v1/runs/:runId/rows', request);
      rows = rows.concat(page.rows);
      offset = page.nextOffset;
    }
    read.push({ run, rows });
  }
  return read;
}

/** All that is stored beside the traces. */
export async function readTotals(server, db) {
  return {
    rollups: [...(await readRollups(db, 'hour', {})), ...(await readRollups(db, 'day', {}))],
    rollupsByFlow: [
      ...(await readRollups(db, 'hour', { by: 'flow' })),
      ...(await readRollups(db, 'day', { by: 'flow' })),
    ],
    breakdown: await withClient(server, (client) =>
      client.request('GET /api/v1/breakdown', { query: { by: 'flow' } }),
    ),
    jobs: await listJobs(db, PARKED, 1000),
    summary: await withClient(server, (client) => client.request('GET /api/v1/summary')),
    runs: await withClient(server, readRuns),
  };
}
