// Text is in no index. A search reads the blocks of the traces that meet the other filters, and cuts their cases again.
import { z } from 'zod';
import { extractTraces } from '../../core/cases/extract.js';
import { createTextSearch, excerptSchema } from '../../core/filters/text-search.js';
import type { Services } from '../../platform/services.js';
import type { IndexedCase, IndexEntry } from '../case-index/entry.js';
import { readRecords } from './store/records.js';
import { readTraces } from './store/spans.js';

const FIELDS = ['input', 'output'] as const;

export const textMatchSchema = excerptSchema.extend({ spanId: z.string(), field: z.enum(FIELDS) });
export type TextMatch = z.infer<typeof textMatchSchema>;

/** Gives the matches by trace id, and how many documents were read for them. */
export async function searchTraces(
  { config, db }: Services,
  sought: string,
  candidates: { entry: IndexEntry; cases: IndexedCase[] }[],
): Promise<{ matches: Map<string, TextMatch[]>; reads: number }> {
  const entries = candidates.flatMap(({ entry, cases }) => (cases.length > 0 ? entry : []));
  const records = await readRecords(
    db,
    entries.flatMap(({ traceId, blocks }) => (blocks ? [] : traceId)),
  );
  const listed = entries.flatMap(({ traceId, blocks }) =>
    blocks ? { traceId, blocks: blocks.map((id): [string] => [id]) } : [],
  );
  const sources = [...listed, ...records];
  const traces = [...(await readTraces(db, sources)).values()];
  const extractions = await extractTraces(
    traces.map((trace) => ({ trace, settled: true })),
    config.extractors,
  );
  const casesOf = new Map(traces.map(({ traceId }, at) => [traceId, extractions[at]?.cases]));

  const find = createTextSearch(sought);
  const matches = new Map<string, TextMatch[]>();
  for (const { entry, cases } of candidates) {
    const wanted = new Set(cases.map(({ spanId }) => spanId));
    const found = (casesOf.get(entry.traceId) ?? [])
      .filter(({ spanId }) => wanted.has(spanId))
      .flatMap(({ spanId, input, flowInput, output }) =>
        FIELDS.flatMap((field) => {
          const excerpt = find(field === 'input' ? [input, flowInput] : output);
          return excerpt ? { spanId, field, ...excerpt } : [];
        }),
      );
    if (found.length > 0) matches.set(entry.traceId, found);
  }
  const blockIds = new Set(sources.flatMap(({ blocks }) => blocks.map(([id]) => id)));
  return { matches, reads: records.length + blockIds.size };
}
