import { anyWaiting, wakeWaiting } from '../../store/judging/waiting.js';
import { publishToJudges } from '../rescore.js';
import type { Services } from '../services.js';
import { readHold } from './ledger.js';

/** A backlog may be far more than a day's budget pays for, so it is woken a part at a time. */
const WOKEN_PER_SWEEP = 500;

/** Sends the scores that waited for a pause or for budget back to the judges, once neither holds them. */
export async function sweepJudging(services: Services): Promise<void> {
  const { db, pace } = services;
  if (!(await anyWaiting(db)) || (await readHold(services, 'monitors'))) return;
  await publishToJudges(services, await wakeWaiting(db, WOKEN_PER_SWEEP, Date.now() + pace.overdueMs));
}
