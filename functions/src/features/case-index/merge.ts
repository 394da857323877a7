// Merging an entry twice does no harm, and every write of a page has a precondition. So any number of callers may merge
// at once, and one that dies loses nothing.
import { chunk, groupBy } from '../../core/support/collections.js';
import { takeTurns } from '../../core/support/concurrency.js';
import {
  commitInOrder,
  type Database,
  isConflict,
  retryOnConflict,
} from '../../platform/firestore/database.js';
import { byPosition, currentEntries, type IndexEntry, isOlder, levelOf } from './entry.js';
import { readChanges } from './store/changes.js';
import { weightOf } from './store/codec.js';
import { findPage, findPagesToPrune, FULL_WEIGHT } from './store/pages.js';

export const CHANGES_PER_READ = 1000;
/** As much as is in memory at once, and as keeps the pages that one splits into within a commit. */
export const WEIGHT_PER_MERGE = 5 * FULL_WEIGHT;
const PAGES_PRUNED_PER_SWEEP = 20;

/** Within one instance, waiting is cheaper than merging the same changes twice. */
const inTurn = takeTurns();

async function mergeIntoLevel(db: Database, level: number, entries: IndexEntry[]): Promise<void> {
  let rest = entries.toSorted(byPosition);
  for (let [newest] = rest; newest; [newest] = rest) {
    const position = newest;
    rest = await retryOnConflict(async () => {
      const page = await findPage(db, level, position);
      const own = rest.filter((entry) => !isOlder(entry, page.floor));
      const merged = currentEntries([...page.entries(), ...own], Date.now());
      const added = new Set(own);
      if (merged.some((entry) => added.has(entry))) await page.replace(merged);
      return rest.slice(own.length);
    });
  }
}

/** Puts entries into their pages, unless those have later ones. */
export async function mergeEntries(db: Database, entries: IndexEntry[]): Promise<void> {
  for (const some of chunk(entries, WEIGHT_PER_MERGE, weightOf))
    await Promise.all([...groupBy(some, levelOf)].map(([level, own]) => mergeIntoLevel(db, level, own)));
}

/** Merges the stored changes and deletes them. Says whether it got to all that were there, or `deadline` came first. */
export function mergeChanges(db: Database, deadline: number): Promise<boolean> {
  return inTurn(['changes'], async () => {
    for (;;) {
      const { changes } = await readChanges(db, CHANGES_PER_READ);
      for (const some of chunk(changes, WEIGHT_PER_MERGE, ({ weight }) => weight)) {
        if (Date.now() > deadline) return false;
        await mergeEntries(
          db,
          some.flatMap(({ entries }) => entries()),
        );
        await commitInOrder(
          db,
          some.map(({ remove }) => remove),
        );
      }
      if (changes.length < CHANGES_PER_READ) return true;
    }
  });
}

/** Takes expired entries out of pages that no merge has touched lately. */
export async function prunePages(db: Database, now: number): Promise<void> {
  for (const page of await findPagesToPrune(db, now, PAGES_PRUNED_PER_SWEEP)) {
    await page.replace(currentEntries(page.entries(), now)).catch((error: unknown) => {
      // Whoever changed the page has pruned it.
      if (!isConflict(error)) throw error;
    });
  }
}
