// The one way from a filter to a page of records, for the list and for all that acts on its traces.
import { z } from 'zod';
import type { CaseRecord } from '../../core/cases/record.js';
import { chunk } from '../../core/support/collections.js';
import { InputError } from '../../core/support/errors.js';
import type { Services } from '../../platform/services.js';
import { describeSample } from '../case-index/read.js';
import { type ReadyIndex, readyIndex } from './build-index.js';
import { type Candidate, type Candidates, newestCandidates, worstCandidates } from './candidates.js';
import type { Subject } from './conditions.js';
import { formatCursor, parseCursor, type Place } from './cursor.js';
import { createMatcher, matchRecord, tagsOfFilter, type TraceFilter } from './filter.js';
import type { TraceRecord } from './record.js';
import { searchTraces, type TextMatch } from './search.js';
import { listRecords, MAX_SPAN_BYTES, readRecords } from './store/records.js';

/** What one page may spend. It then ends with a cursor, however few traces it has. */
const BUDGET = { ms: 8000, searchedTraces: 20_000, searchReads: 2000 };
/** A search reads this many traces at once, or fewer if they are large. */
const TRACES_PER_SEARCH = 500;

export const searchedSchema = z.object({
  traces: z.number().describe('How many traces this page has searched.'),
  until: z.number().optional().describe('The start of the oldest, in epoch milliseconds.'),
});

export interface PageRequest {
  limit: number;
  cursor?: string;
  /** The worst by this come first, and otherwise the newest. */
  sort?: Subject;
  /** Ends the page before its traces' spans would overfill a response. */
  withSpans?: boolean;
}

export interface FoundTrace {
  record: TraceRecord;
  /** Those of its cases that match. */
  cases: CaseRecord[];
  matches?: TextMatch[];
}

export interface FoundTraces {
  traces: FoundTrace[];
  /** Absent on the last page. A page may be short, or even empty, and still have one. */
  nextCursor?: string;
  searched?: z.infer<typeof searchedSchema>;
  /** How many match in all, where the order made it necessary to see them all. */
  counted?: { total: number; share: number };
  warnings: string[];
}

/** Firestore finds records by one tag, which will do where few of those fail the other filters. */
export function isFoundByTag(filter: TraceFilter): boolean {
  const { sessionId, userId, conditions = [], has, q } = filter;
  if (q !== undefined || has === 'incomplete' || has === 'parked') return false;
  if ((sessionId ?? userId) !== undefined) return true;
  const origin = filter.origin === 'production' ? undefined : filter.origin;
  return conditions.length === 0 && tagsOfFilter({ ...filter, origin }).length <= 1;
}

interface Taken extends Pick<FoundTraces, 'searched'> {
  taken: (Candidate & Pick<FoundTrace, 'matches'>)[];
  next?: Place;
}

/** Takes candidates until the page is full or its budget is spent. */
async function takePage(
  services: Services,
  source: AsyncIterable<Candidates> | Candidates[],
  sought: string | undefined,
  { limit, withSpans }: PageRequest,
): Promise<Taken> {
  const deadline = Date.now() + BUDGET.ms;
  const searched: Taken['searched'] = { traces: 0 };
  const page: Taken = { taken: [], searched: sought === undefined ? undefined : searched };
  let [bytes, reads] = [0, 0];
  const isSpent = (): boolean =>
    Date.now() > deadline ||
    reads >= BUDGET.searchReads ||
    (!!sought && searched.traces >= BUDGET.searchedTraces);
  const weigh = ({ entry }: Candidate): number =>
    Math.max(1, (entry.bytes * TRACES_PER_SEARCH) / MAX_SPAN_BYTES);

  for await (const { candidates, next } of source) {
    for (const some of chunk(candidates, TRACES_PER_SEARCH, weigh)) {
      if (page.next && isSpent()) return page;
      const found = sought === undefined ? undefined : await searchTraces(services, sought, some);
      reads += found?.reads ?? 0;
      for (const candidate of some) {
        const matches = found?.matches.get(candidate.traceId);
        if (!found || matches) {
          if (withSpans) bytes += candidate.entry.bytes;
          if (page.taken.length === limit || (page.taken.length > 0 && bytes > MAX_SPAN_BYTES)) return page;
          page.taken.push({ ...candidate, matches });
        }
        page.next = candidate;
        searched.traces++;
        searched.until = Math.min(searched.until ?? Infinity, candidate.time);
      }
    }
    page.next = next;
    if (isSpent()) break;
  }
  return page;
}

async function findByTag({ db }: Services, filter: TraceFilter, request: PageRequest): Promise<FoundTraces> {
  const { records, nextCursor } = await listRecords(db, filter, request);
  const match = createMatcher(filter);
  const traces = records.map((record) => ({ record, cases: matchRecord(record, match) ?? [] }));
  return { traces, nextCursor, warnings: [] };
}

async function findInIndex(
  services: Services,
  index: ReadyIndex,
  filter: TraceFilter,
  request: PageRequest,
): Promise<FoundTraces> {
  const { sort, limit, cursor } = request;
  const after = parseCursor(cursor);
  const count = filter.q === undefined ? limit : BUDGET.searchedTraces;
  const worst = sort && (await worstCandidates(index, filter, { sort, count, after }));
  const source = worst ? [worst] : newestCandidates(index, filter, after);
  const { taken, next, searched } = await takePage(services, source, filter.q, request);

  const matchesOf = new Map(taken.map(({ traceId, matches }) => [traceId, matches]));
  const match = createMatcher(filter);
  // A record may have changed since the index was read.
  const traces = (await readRecords(services.db, [...matchesOf.keys()])).flatMap((record) => {
    const matches = matchesOf.get(record.traceId);
    const cases = matchRecord(record, match)?.filter(
      ({ spanId }) => matches?.some((each) => each.spanId === spanId) ?? true,
    );
    return cases ? { record, cases, matches } : [];
  });
  return {
    traces,
    nextCursor: next && formatCursor(next),
    searched,
    counted: filter.q === undefined ? worst : undefined,
    warnings: [index.lacking ?? [], worst && worst.share < 1 ? describeSample(worst.share) : []].flat(),
  };
}

export async function findTraces(
  services: Services,
  filter: TraceFilter,
  request: PageRequest,
): Promise<FoundTraces> {
  const { sort, cursor } = request;
  if (cursor !== undefined && (parseCursor(cursor)?.badness === undefined) !== (sort === undefined))
    throw new InputError('The cursor is from a list in another order.');
  if (!sort && isFoundByTag(filter)) return findByTag(services, filter, request);
  const index = await readyIndex(services.db, filter);
  // Records are dearer to read, but they leave nothing out.
  if (index.lacking && !sort && filter.q === undefined) return findByTag(services, filter, request);
  return findInIndex(services, index, filter, request);
}
