// The commit that stores a turn also puts off its session's job. That write has no precondition and follows no read, so
// turns never conflict with each other. Whoever is scoring the session meanwhile does meet a conflict, and looks again.
import { recordIdOf } from '../../../core/sessions/session.js';
import { groupBy } from '../../../core/support/collections.js';
import { MAX_SESSION_TURNS } from '../../../core/support/field-limits.js';
import { PERIOD_MS } from '../../../core/support/time.js';
import type { Database, Write } from '../../../platform/firestore/database.js';
import type { TraceRecord } from '../record.js';
import { encodeDueSession, recordRef } from './record-codec.js';
import { countRecords } from './records.js';

/** Traces of other flows may carry a session's id too. */
export const MAX_SESSION_TRACES = 2 * MAX_SESSION_TURNS;
const MAX_REMEMBERED = 50_000;

interface Seen {
  turns: number;
  /** Until then it is known to be past its limits, and its turns leave it alone. */
  fullUntil: number;
}
const seenBy = new WeakMap<Database, Map<string, Seen>>();

/**
 * An id that an app gives to all its users would never be idle, and every commit would write its one document. So an
 * instance that has seen many turns of a session counts them. If they are too many, it has that reported at once.
 */
async function idleAtOf(
  db: Database,
  id: string,
  sessionId: string,
  turns: number,
  idle: number,
): Promise<number | undefined> {
  const all = seenBy.get(db) ?? new Map<string, Seen>();
  seenBy.set(db, all);
  if (all.size > MAX_REMEMBERED) all.clear();
  const seen = all.get(id) ?? { turns: 0, fullUntil: 0 };
  all.set(id, seen);
  const now = Date.now();
  if (seen.fullUntil > now) return undefined;
  seen.turns += turns;
  if (seen.turns <= MAX_SESSION_TURNS) return now + idle;
  seen.turns = 0;
  if ((await countRecords(db, { sessionId }, MAX_SESSION_TRACES + 1)) <= MAX_SESSION_TRACES)
    return now + idle;
  seen.fullUntil = now + PERIOD_MS.hour;
  return now;
}

/** One write for each session of which these records bring a new or changed turn. */
export async function dueSessionWrites(
  db: Database,
  changes: { before: TraceRecord | undefined; after: TraceRecord }[],
): Promise<Write[]> {
  const turns = changes.flatMap(({ before, after }) =>
    before?.extracted === after.extracted ? [] : (after.turnOf ?? []).map((key) => ({ ...key, after })),
  );
  const writes = await Promise.all(
    [...groupBy(turns, recordIdOf)].map(async ([id, own]): Promise<Write[]> => {
      const [key] = own;
      const idleAt = key && (await idleAtOf(db, id, key.sessionId, own.length, key.idle));
      if (!key || !idleAt) return [];
      const fields = encodeDueSession(key, idleAt, Math.max(...own.map(({ after }) => after.expireAt)));
      return [{ bytes: 5000, apply: (batch) => batch.set(recordRef(db, id), fields, { merge: true }) }];
    }),
  );
  return writes.flat();
}
