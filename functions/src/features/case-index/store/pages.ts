// A page holds one level's entries from its own position up to that of the next page. A page that is full splits in one
// commit, and keeps its position. So a reader that goes from page to page meets each entry once, whatever is merged meanwhile.
import type { Query, QueryDocumentSnapshot } from '@google-cloud/firestore';
import { sum } from '../../../core/stats/intervals.js';
import { chunk } from '../../../core/support/collections.js';
import { PERIOD_MS } from '../../../core/support/time.js';
import { checkFormat, commit, type Database, type Write } from '../../../platform/firestore/database.js';
import { type IndexEntry, OLDEST, type Position } from '../entry.js';
import { decodeEntries, encodeToFit, FORMAT, lastExpiry, weightOf } from './codec.js';

const COLLECTION = 'indexPages';
/** A page splits past the first weight into pages of at most the second, which leaves room for late traces. */
export const FULL_WEIGHT = 48_000;
const SPLIT_WEIGHT = 36_000;
const MAX_PAGES_PER_READ = 8;

export interface IndexPage {
  floor: Position;
  /** The latest of its entries'. */
  changedAt: number;
  /** Newest first. */
  entries: () => IndexEntry[];
  /** Stores these entries, newest first, in its place. It fails with a conflict if the page has changed since it was read. */
  replace: (entries: IndexEntry[]) => Promise<void>;
}

interface PageFields extends Position {
  level: number;
  changedAt: number;
  data: Buffer;
}

function split(entries: IndexEntry[]): IndexEntry[][] {
  const weight = sum(entries.map(weightOf));
  if (weight <= FULL_WEIGHT) return [entries];
  const pages = Math.ceil(weight / SPLIT_WEIGHT);
  // The allowance keeps rounding from leaving a last page of a few entries.
  return chunk(entries, (weight / pages) * 1.02, weightOf);
}

function replacement(
  db: Database,
  level: number,
  floor: Position,
  all: IndexEntry[],
  stored?: QueryDocumentSnapshot,
): Write[] {
  const unchanged = { lastUpdateTime: stored?.updateTime };
  if (all.length === 0) return stored ? [{ apply: (batch) => batch.delete(stored.ref, unchanged) }] : [];
  return split(all)
    .flatMap(encodeToFit)
    .map(({ entries, data }, index, { length }) => {
      const isOldest = index === length - 1;
      const { time, traceId } = (!isOldest && entries.at(-1)) || floor;
      const expireAt = lastExpiry(entries);
      const firstExpiry = entries.reduce((first, each) => Math.min(first, each.expireAt), expireAt);
      const fields = {
        format: FORMAT,
        level,
        time,
        traceId,
        changedAt: entries.reduce((last, { changedAt }) => Math.max(last, changedAt), 0),
        // A page may span weeks. What has expired in it stays no longer than Firestore's TTL would leave a document.
        pruneAt: Math.min(expireAt, firstExpiry + PERIOD_MS.day),
        expireAt: new Date(expireAt),
        data,
      };
      const ref = db.collection(COLLECTION).doc(`${level}_${traceId}_${time}`);
      return {
        apply: (batch) =>
          isOldest && stored ? batch.update(ref, fields, unchanged) : batch.create(ref, fields),
      };
    });
}

function pageOf(document: QueryDocumentSnapshot): IndexPage {
  checkFormat(document, FORMAT);
  const db = document.ref.firestore;
  const { level, time, traceId, changedAt, data } = document.data() as PageFields;
  const floor = { time, traceId };
  return {
    floor,
    changedAt,
    entries: () => decodeEntries(data),
    replace: (entries) => commit(db, replacement(db, level, floor, entries, document)),
  };
}

/** Stands for what lies before a level's oldest page. */
function pageToBe(db: Database, level: number): IndexPage {
  return {
    floor: OLDEST,
    changedAt: 0,
    entries: () => [],
    replace: (entries) => commit(db, replacement(db, level, OLDEST, entries)),
  };
}

function newestFirst(db: Database, level: number): Query {
  return db
    .collection(COLLECTION)
    .where('level', '==', level)
    .orderBy('time', 'desc')
    .orderBy('traceId', 'desc');
}

/** The page in which an entry belongs. */
export async function findPage(db: Database, level: number, { time, traceId }: Position): Promise<IndexPage> {
  const [document] = (await newestFirst(db, level).startAt(time, traceId).limit(1).get()).docs;
  return document ? pageOf(document) : pageToBe(db, level);
}

/** The pages that may hold entries older than `before`, newest first. The last has the floor `OLDEST`. */
export async function* readPages(db: Database, level: number, before: Position): AsyncGenerator<IndexPage> {
  let last = before;
  // A list often wants one page, and a breakdown all.
  for (let count = 1; last.time > OLDEST.time; count = Math.min(2 * count, MAX_PAGES_PER_READ)) {
    const { docs } = await newestFirst(db, level).startAfter(last.time, last.traceId).limit(count).get();
    if (docs.length === 0) {
      yield pageToBe(db, level);
      return;
    }
    for (const document of docs) {
      const page = pageOf(document);
      last = page.floor;
      yield page;
    }
  }
}

export async function findPagesToPrune(db: Database, now: number, limit: number): Promise<IndexPage[]> {
  const query = db.collection(COLLECTION).where('pruneAt', '<=', now).orderBy('pruneAt');
  return (await query.limit(limit).get()).docs.map(pageOf);
}
