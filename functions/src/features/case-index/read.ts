import pLimit from 'p-limit';
import { sum } from '../../core/stats/intervals.js';
import { groupBy } from '../../core/support/collections.js';
import { InputError } from '../../core/support/errors.js';
import { checkRange } from '../../core/support/time.js';
import type { Database } from '../../platform/firestore/database.js';
import {
  byPosition,
  currentEntries,
  type IndexEntry,
  isOlder,
  LEVEL_SHARES,
  levelOf,
  NEWEST,
  OLDEST,
  type Position,
} from './entry.js';
import { CHANGES_PER_READ, mergeChanges, WEIGHT_PER_MERGE } from './merge.js';
import { readChanges } from './store/changes.js';
import { readPages } from './store/pages.js';

/** About as many cases as one request can read well within its minute and its memory. */
export const MAX_CASES_READ = 1_200_000;
const CATCH_UP_MS = 25_000;

export interface IndexRange {
  from?: number;
  to?: number;
  /** Only entries that are older than this. */
  before?: Position;
  /** Only entries that changed after this `readAt`. */
  changedAfter?: number;
}

export interface OpenIndex {
  db: Database;
  /** Every change that was committed by this time, in microseconds, is read. Later ones may be. */
  readAt: number;
  /** The entries that are not merged yet, by level and newest first. */
  unmerged: Map<number, IndexEntry[]>;
}

/** Changes are read before any page. One that is merged meanwhile is then met twice, and never missed. */
export async function openIndex(db: Database): Promise<OpenIndex> {
  for (const deadline = Date.now() + CATCH_UP_MS; ;) {
    const { changes, readAt } = await readChanges(db, CHANGES_PER_READ);
    if (changes.length < CHANGES_PER_READ && sum(changes.map(({ weight }) => weight)) <= WEIGHT_PER_MERGE) {
      const entries = changes.flatMap((change) => change.entries()).sort(byPosition);
      return { db, readAt, unmerged: groupBy(entries, levelOf) };
    }
    if (!(await mergeChanges(db, deadline)))
      throw new InputError('The case index is catching up with new traces. Try again in a minute.', 429);
  }
}

/** Entries, newest first. With them, all that are not older than `floor` have been given. */
export interface Stretch {
  entries: IndexEntry[];
  floor: Position;
}

async function* readLevel(
  index: OpenIndex,
  level: number,
  range: IndexRange,
): AsyncGenerator<Stretch, undefined> {
  const { from = 0, to = NEWEST.time, before = NEWEST, changedAfter = -1 } = range;
  const end = { time: to, traceId: '' };
  let ceiling = isOlder(before, end) ? before : end;
  for await (const page of readPages(index.db, level, ceiling)) {
    const isWithin = (entry: IndexEntry): boolean =>
      entry.time >= from && isOlder(entry, ceiling) && !isOlder(entry, page.floor);
    const stored = page.changedAt > changedAfter ? page.entries() : [];
    const entries = currentEntries(
      stored.concat(index.unmerged.get(level) ?? []).filter(isWithin),
      Date.now(),
    );
    const isLast = page.floor.time < Math.max(0, from);
    yield {
      entries: entries.filter(({ status, changedAt }) => status !== 'gone' && changedAt > changedAfter),
      floor: isLast ? OLDEST : page.floor,
    };
    if (isLast) return;
    ceiling = page.floor;
  }
}

/** All entries of a range. The last stretch has the floor `OLDEST`. */
export async function* readNewestFirst(index: OpenIndex, range: IndexRange): AsyncGenerator<Stretch> {
  checkRange(range);
  const levels = LEVEL_SHARES.map((_, level) => ({
    stretches: readLevel(index, level, range),
    floor: NEWEST,
  }));
  let held: IndexEntry[] = [];
  for (let floor = NEWEST; floor !== OLDEST;) {
    for (const level of levels) {
      if (level.floor !== floor) continue;
      const { value } = await level.stretches.next();
      held = held.concat(value?.entries ?? []);
      level.floor = value?.floor ?? OLDEST;
    }
    // Below the floor of the level that has got least far, that level may still have entries.
    [floor = OLDEST] = levels.map((level) => level.floor).sort(byPosition);
    const entries = held.sort(byPosition).filter((entry) => !isOlder(entry, floor));
    held = held.slice(entries.length);
    yield { entries, floor };
  }
}

/** An instance serves many requests at once, and has the memory for only so many of these. */
const scanSlot = pLimit(2);

/**
 * Shows `visit` the entries of a range, in no order, and gives the share of them that it was shown. That is a uniform
 * sample if there are more than about `maxCases` cases, or once `isEnough` says so.
 */
export function scanIndex(
  index: OpenIndex,
  range: IndexRange,
  visit: (entry: IndexEntry) => void,
  { maxCases = MAX_CASES_READ, isEnough }: { maxCases?: number; isEnough?: () => boolean } = {},
): Promise<number> {
  checkRange(range);
  return scanSlot(async () => {
    let cases = 0;
    for (const [level, share] of LEVEL_SHARES.entries()) {
      for await (const { entries } of readLevel(index, level, range)) {
        for (const entry of entries) {
          cases += entry.cases.length || 1;
          visit(entry);
        }
      }
      const nextShare = LEVEL_SHARES[level + 1] ?? share;
      if ((cases * nextShare) / share > maxCases || isEnough?.()) return share;
    }
    return 1;
  });
}

export function describeSample(share: number): string {
  return `This range has more than about ${MAX_CASES_READ.toLocaleString('en-US')} cases, so a random 1 in ${1 / share} of its traces was read. Narrow the range of time to read them all.`;
}
