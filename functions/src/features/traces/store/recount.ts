import type { Database, Write } from '../../../platform/firestore/database.js';
import { asCounted } from '../../rollups/bounds.js';
import { type Countable, findOtherCategories, findOthers } from '../../rollups/store/names.js';
import { rollupWrites } from '../../rollups/store/rollups.js';
import { overflowCases } from '../overflow.js';
import { casesWithFeedback, hasFeedback, needsFullCount, type TraceRecord } from '../record.js';

function countableOf(record: TraceRecord | undefined, fully: boolean): Countable {
  if (!record) return { cases: [] };
  const listed = fully
    ? casesWithFeedback(record)
    : record.cases.map((each) => ({ ...each, sessionId: undefined }));
  return { cases: [...listed, ...overflowCases(record)], namedFlows: record.namedFlows };
}

/** The increments that these changes of records bring, and each new record with the names that it is counted under. */
export async function recount(
  db: Database,
  changes: { before: TraceRecord | undefined; after: TraceRecord }[],
): Promise<{ records: TraceRecord[]; rollups: Write[] }> {
  // A lease, for one, leaves the cases as they are, and as they are counted.
  const moved = changes.filter(
    ({ before, after }) =>
      before?.cases !== after.cases || (before.reviews !== after.reviews && hasFeedback(after)),
  );
  const removed = moved.map(({ before }) => ({
    ...countableOf(before, !!before?.fullyCounted),
    others: before?.others,
  }));
  const added = moved.map(({ after }) => countableOf(after, true));
  const [unmarked, others] = await Promise.all([
    findOtherCategories(
      db,
      removed.map((each) => (each.others ? { cases: [] } : each)),
    ),
    findOthers(db, added),
  ]);
  const rollups = await rollupWrites(
    db,
    removed.flatMap((each, index) => asCounted(each.cases, each.others ?? unmarked[index])),
    added.flatMap(({ cases }, index) => asCounted(cases, others[index])),
  );
  const marks = new Map(
    moved.map(({ after }, index) => [after, others[index]?.length ? others[index] : undefined]),
  );
  const records = changes.map(({ after }): TraceRecord =>
    marks.has(after)
      ? { ...after, others: marks.get(after), fullyCounted: needsFullCount(after) || undefined }
      : after,
  );
  return { records, rollups };
}
