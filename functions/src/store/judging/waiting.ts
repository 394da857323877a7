import type { Database } from '../database.js';
import { PARKED, reschedule } from '../debts.js';
import { acrossShards } from '../shards.js';

/** The `dueAt` of a record that waits for a pause to end or for budget. Sweep passes it by, so it costs nothing. */
export const WAITING = PARKED - 1;

export async function anyWaiting(db: Database): Promise<boolean> {
  const query = acrossShards(db.collection('traces'))
    .where('dueAt', '>=', WAITING)
    .where('dueAt', '<=', WAITING);
  return !(await query.orderBy('dueAt').select().limit(1).get()).empty;
}

/** Makes some waiting records due again, and gives their trace ids. */
export async function wakeWaiting(db: Database, limit: number, dueAt: number): Promise<string[]> {
  const woken = await reschedule(db, 'traces', [WAITING, WAITING], limit, () => ({ dueAt, attempts: 0 }));
  return woken.map(({ id }) => id);
}
