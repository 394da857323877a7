import { z } from 'zod';
import type { RunRow } from '../../runs/run.js';
import type { Database } from '../database.js';
import { readPages } from '../pages.js';
import { listShards } from './shards.js';

export const runCopySchema = z.object({ runId: z.string(), testCaseIds: z.array(z.string()) });
type RunCopy = z.infer<typeof runCopySchema>;

/** The runs that hold a row made from one of these traces. A run outlives its traces, so erasure must name them. */
export async function findRunCopies(db: Database, traceIds: ReadonlySet<string>): Promise<RunCopy[]> {
  const copies: RunCopy[] = [];
  for (const { ref } of (await db.collection('runs').select().get()).docs) {
    const pages = (await listShards(db, ref.id)).flatMap((shard) => (shard.traced ? shard.pages : []));
    const ids = new Set<string>();
    for await (const rows of readPages<RunRow>(ref, pages)) {
      for (const row of rows) if (row.traceIds?.some((id) => traceIds.has(id))) ids.add(row.id);
    }
    if (ids.size > 0) copies.push({ runId: ref.id, testCaseIds: [...ids] });
  }
  return copies;
}
