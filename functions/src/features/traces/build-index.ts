// Records that were stored before there was a case index are put into it, by the sweep and by whoever needs it first.
import { takeTurns } from '../../core/support/concurrency.js';
import { formatUtc } from '../../core/support/time.js';
import { type Database, isConflict } from '../../platform/firestore/database.js';
import { mergeChanges, mergeEntries, prunePages } from '../case-index/merge.js';
import { type OpenIndex, openIndex } from '../case-index/read.js';
import { readProgress } from '../case-index/store/progress.js';
import { parseCursor } from './cursor.js';
import { entryOf } from './index-entry.js';
import { listRecords, type RecordPage } from './store/records.js';

const RECORDS_PER_STEP = 1000;
const RECORDS_PROBED = 20;
const REQUEST_MS = 10_000;
/** Well within the sweep's minute. */
const SWEEP_MS = 40_000;

const built = new WeakSet<Database>();
const wasEmpty = new WeakSet<Database>();
const inTurn = takeTurns();

/** A record that changes meanwhile is in no danger: its own commit brings a later entry. */
export function indexRecords(db: Database, { records, changedAt }: RecordPage): Promise<void> {
  return mergeEntries(
    db,
    records.flatMap((record, at) => entryOf(record, changedAt[at]) ?? []),
  );
}

/** This version's commits index their own records, and reading those again would double what they cost. */
function areAllNew({ records }: RecordPage): boolean {
  const cases = records.flatMap((record) => record.cases);
  return cases.length > 0 && cases.every(({ steps }) => steps !== undefined);
}

/** Gives undefined once all records are indexed, and otherwise the time back to which they are. */
async function buildStep(db: Database): Promise<number | undefined> {
  if (built.has(db)) return undefined;
  const { value: progress, save } = await readProgress(db);
  if (progress.done) return void built.add(db);
  // A few records show whether a database that was empty has been filled by new traffic or from an old backup.
  const isProbe = wasEmpty.has(db) && !progress.cursor;
  const page = await listRecords(
    db,
    {},
    { limit: isProbe ? RECORDS_PROBED : RECORDS_PER_STEP, cursor: progress.cursor },
  );
  // An empty database may yet be filled from a backup.
  if (page.records.length === 0 && !page.nextCursor && !progress.cursor) return void wasEmpty.add(db);
  const isNew = isProbe && areAllNew(page);
  if (!isNew) await indexRecords(db, page);
  const cursor = isNew ? undefined : page.nextCursor;
  await save(cursor ? { cursor } : { done: true }).catch((error: unknown) => {
    // Another instance has taken the same step.
    if (!isConflict(error)) throw error;
  });
  return parseCursor(cursor)?.time;
}

async function buildIndex(db: Database, deadline: number): Promise<number | undefined> {
  for (;;) {
    const reached = await inTurn(['build'], () => buildStep(db));
    if (reached === undefined || Date.now() > deadline) return reached;
  }
}

export interface ReadyIndex extends OpenIndex {
  /** Says which traces of the range it still lacks, if it does lack any. */
  lacking?: string;
}

export async function readyIndex(db: Database, { from = 0 }: { from?: number }): Promise<ReadyIndex> {
  const reached = await buildIndex(db, Date.now() + REQUEST_MS);
  const index = await openIndex(db);
  if (reached === undefined || reached < from) return index;
  return {
    ...index,
    lacking: `Traces from before ${formatUtc(reached)} are left out. They were stored by an earlier version, and are still being indexed.`,
  };
}

export async function sweepIndex(db: Database): Promise<void> {
  const deadline = Date.now() + SWEEP_MS;
  await prunePages(db, Date.now());
  if (await mergeChanges(db, deadline)) await buildIndex(db, deadline);
}
