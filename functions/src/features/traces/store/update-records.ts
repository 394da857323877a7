import { type DocumentData, type DocumentSnapshot, FieldValue } from '@google-cloud/firestore';
import { sum } from '../../../core/stats/intervals.js';
import { chunk } from '../../../core/support/collections.js';
import { takeTurns } from '../../../core/support/concurrency.js';
import {
  commit,
  commitInOrder,
  type Database,
  mayBeTooLarge,
  retryOnConflict,
  type Write,
} from '../../../platform/firestore/database.js';
import { changeWrites } from '../../case-index/store/changes.js';
import { entryChanges } from '../index-entry.js';
import type { TraceRecord } from '../record.js';
import { dueSessionWrites } from './due-sessions.js';
import { decodeRecord, encodeRecord, fitRecord, recordRef } from './record-codec.js';
import { recount } from './recount.js';

const RECORDS_PER_READ = 400;
/** Half of what a commit may hold, which leaves room for the entries of indexes and the final writes. */
const BYTES_PER_COMMIT = 5 * 2 ** 20;
const FINAL_BYTES_PER_COMMIT = 2 * 2 ** 20;

/** Preconditions settle races between instances. Within one, waiting is cheaper than reading and deciding again. */
const inTurn = takeTurns();

export interface RecordLookup {
  traceId: string;
  /** Undefined if there is none yet. */
  record: TraceRecord | undefined;
}

/**
 * Gives the new record for each one found, in order, or undefined to leave it. It must not mutate what it is
 * given. It is called again for those that another writer changed meanwhile, and that writer may have been this
 * very call, so it must do nothing where its work is already done. It must not update records itself.
 */
export type RecordChange = (
  found: RecordLookup[],
) => Promise<(TraceRecord | undefined)[]> | (TraceRecord | undefined)[];

interface Decision {
  document: DocumentSnapshot;
  before: TraceRecord | undefined;
  after: TraceRecord | undefined;
}

/** `set` takes no precondition, and `update` keeps a field unless it is told to delete it. */
function withDeletes(fields: DocumentData): DocumentData {
  return Object.fromEntries(
    Object.entries(fields).map(([name, value]) => [name, value ?? FieldValue.delete()]),
  );
}

function recordWrite(document: DocumentSnapshot, after: TraceRecord): Write {
  const fields = encodeRecord(after);
  return {
    bytes: Buffer.byteLength(fields.json + fields.tags.join()) + 1000,
    apply(batch) {
      if (document.exists)
        batch.update(document.ref, withDeletes(fields), { lastUpdateTime: document.updateTime });
      else batch.create(document.ref, fields);
    },
  };
}

/**
 * The only way in which records change. Each commit holds records, a precondition on what was read of them, the
 * matching increments of the rollups and their entries of the case index, so an effect happens once however often it is attempted.
 * `finalWrites` join the last commit, or follow it if they are large. Returns the records as they are afterwards.
 */
export async function updateRecords(
  db: Database,
  traceIds: Iterable<string>,
  change: RecordChange,
  finalWrites: (records: TraceRecord[]) => Write[] = () => [],
): Promise<TraceRecord[]> {
  const groups = chunk(new Set(traceIds), RECORDS_PER_READ);
  let done: TraceRecord[] = [];
  for (const group of groups) {
    const decisions = new Map<string, Decision>();
    const attempt = async (): Promise<TraceRecord[]> => {
      await decide(await db.getAll(...group.map((traceId) => recordRef(db, traceId))), decisions, change);
      const records = done.concat(
        [...decisions.values()].flatMap(({ before, after }) => after ?? before ?? []),
      );
      await commitDecisions(db, [...decisions.values()], group === groups.at(-1) ? finalWrites(records) : []);
      return records;
    };
    done = await inTurn(group, () => retryOnConflict(attempt));
  }
  return done;
}

/** `updateRecords` for a change that looks at one record at a time. */
export function updateEachRecord(
  db: Database,
  traceIds: Iterable<string>,
  change: (lookup: RecordLookup) => TraceRecord | undefined,
): Promise<TraceRecord[]> {
  return updateRecords(db, traceIds, (lookups) => lookups.map(change));
}

/** After a conflict, only the records that have changed are decided again. */
async function decide(
  documents: DocumentSnapshot[],
  decisions: Map<string, Decision>,
  change: RecordChange,
): Promise<void> {
  const open = documents.filter((document) => {
    const earlier = decisions.get(document.id)?.document;
    return !earlier || earlier.updateTime?.valueOf() !== document.updateTime?.valueOf();
  });
  if (open.length === 0) return;
  const found = open.map((document) => ({ traceId: document.id, record: decodeRecord(document) }));
  const changed = await change(found);
  open.forEach((document, index) => {
    const after = changed[index];
    decisions.set(document.id, { document, before: found[index]?.record, after: after && fitRecord(after) });
  });
}

function sizeOf(writes: Write[]): number {
  return sum(writes.map(({ bytes = 0 }) => bytes));
}

async function commitDecisions(db: Database, decisions: Decision[], finalWrites: Write[]): Promise<void> {
  if (sizeOf(finalWrites) > FINAL_BYTES_PER_COMMIT) {
    await commitDecisions(db, decisions, []);
    return commitInOrder(db, finalWrites);
  }
  const changes = decisions.flatMap(({ after, ...rest }) => (after ? { ...rest, after } : []));
  const { records, rollups } = await recount(db, changes);
  const writes = [
    ...changes.map(({ document, after }, index) => recordWrite(document, records[index] ?? after)),
    ...rollups,
    ...(await dueSessionWrites(db, changes)),
    ...changeWrites(
      db,
      changes.flatMap(({ before, after }, index) => entryChanges(before, records[index] ?? after)),
    ),
  ];
  if (changes.length <= 1 || sizeOf(writes) <= BYTES_PER_COMMIT) {
    try {
      return await commit(db, [...writes, ...finalWrites]);
    } catch (error) {
      // The sizes are estimates, which leave out what a record was before and the entries of its indexes.
      if (!mayBeTooLarge(error) || changes.length <= 1) throw error;
    }
  }
  const half = Math.ceil(changes.length / 2);
  await commitDecisions(db, changes.slice(0, half), []);
  await commitDecisions(db, changes.slice(half), finalWrites);
}
