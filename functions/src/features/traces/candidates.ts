// The traces of the case index that meet a filter, in the order of a list.
import { type IndexedCase, type IndexEntry, OLDEST } from '../case-index/entry.js';
import { type OpenIndex, readNewestFirst, scanIndex } from '../case-index/read.js';
import { badnessOf, type Subject } from './conditions.js';
import { byPlace, type Place } from './cursor.js';
import { createMatcher, type TraceFilter } from './filter.js';

export interface Candidate extends Place {
  entry: IndexEntry;
  /** Those of its cases that match. */
  cases: IndexedCase[];
}

export interface Candidates {
  candidates: Candidate[];
  /** Where to go on after them. Absent at the end. */
  next?: Place;
}

export async function* newestCandidates(
  index: OpenIndex,
  filter: TraceFilter,
  before: Place | undefined,
): AsyncGenerator<Candidates> {
  const match = createMatcher(filter);
  for await (const { entries, floor } of readNewestFirst(index, { ...filter, before })) {
    const candidates = entries.flatMap((entry) => {
      const cases = match(entry);
      return cases ? { time: entry.time, traceId: entry.traceId, entry, cases } : [];
    });
    yield { candidates, next: floor === OLDEST ? undefined : floor };
  }
}

/** Cases without a value come last. */
export function rankOf(sort: Subject, each: IndexedCase): number {
  return badnessOf(sort, each) ?? -Infinity;
}

/** The worst `count` after a place, how many match in all, and the share of the traces that was read. */
export async function worstCandidates(
  index: OpenIndex,
  filter: TraceFilter,
  { sort, count, after }: { sort: Subject; count: number; after?: Place },
): Promise<Candidates & { total: number; share: number }> {
  const match = createMatcher(filter);
  const kept: Candidate[] = [];
  let [total, remaining] = [0, 0];
  const share = await scanIndex(index, filter, (entry) => {
    const cases = match(entry);
    if (!cases) return;
    total++;
    const badness = cases.reduce((worst, each) => Math.max(worst, rankOf(sort, each)), -Infinity);
    const candidate = { badness, time: entry.time, traceId: entry.traceId, entry, cases };
    if (after && byPlace(candidate, after) <= 0) return;
    remaining++;
    if (kept.push(candidate) >= 4 * count) kept.sort(byPlace).splice(count);
  });
  kept.sort(byPlace).splice(count);
  return { candidates: kept, next: remaining > count ? kept.at(-1) : undefined, total, share };
}

export async function countCandidates(
  index: OpenIndex,
  filter: TraceFilter,
): Promise<{ total: number; share: number }> {
  const match = createMatcher(filter);
  let total = 0;
  const share = await scanIndex(index, filter, (entry) => (total += Number(match(entry) !== undefined)));
  return { total, share };
}
