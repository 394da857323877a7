import { chunk } from '../../../core/support/collections.js';
import { mergeTrace } from '../../../core/traces/merge.js';
import type { Trace } from '../../../core/traces/span.js';
import type { Database } from '../../../platform/firestore/database.js';
import { decodeLine } from './block-codec.js';
import { type Block, readBlocks } from './blocks.js';

/** A block may hold a megabyte of other traces, so only so many are in memory at once. */
const BLOCKS_PER_READ = 64;

/**
 * The merged spans of each record, by trace id. A trace is left out if any of its blocks has expired: what
 * remains would pass for the whole. `inHand` are blocks that need no reading.
 */
export async function readTraces(
  db: Database,
  records: { traceId: string; blocks: [id: string, ...unknown[]][] }[],
  inHand: Block[] = [],
): Promise<Map<string, Trace>> {
  const parts = new Map(records.map(({ traceId }) => [traceId, new Map<string, Trace[]>()]));
  const unread = new Set(records.flatMap(({ blocks }) => blocks.map(([id]) => id)));
  const take = (block: Block): void => {
    if (!unread.delete(block.id)) return;
    for (const [traceId, lines] of block.lines) parts.get(traceId)?.set(block.id, lines.map(decodeLine));
  };
  inHand.forEach(take);
  for (const ids of chunk(unread, BLOCKS_PER_READ)) (await readBlocks(db, ids)).forEach(take);

  const traces = new Map<string, Trace>();
  for (const { traceId, blocks } of records) {
    const inOrder = blocks.map(([id]) => parts.get(traceId)?.get(id));
    if (inOrder.length > 0 && inOrder.every((part) => part !== undefined))
      traces.set(traceId, mergeTrace(traceId, inOrder.flat()));
  }
  return traces;
}
