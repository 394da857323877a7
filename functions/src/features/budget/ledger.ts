import pRetry from 'p-retry';
import { budgetHold, costOfPayment, dayOf, PAUSED } from '../../core/judges/billing/budget.js';
import type { Account, Hold, Ledger } from '../../core/judges/billing/ledger.js';
import type { BillingOptions } from '../../core/judges/billing/paid-calls.js';
import { createJudging, type Judging } from '../../core/judges/judging.js';
import { commitInOrder, WRITE_RETRIES } from '../../platform/firestore/database.js';
import type { Services } from '../../platform/services.js';
import { readReplies, replyWrite } from './store/replies.js';
import { addSpend, readPause, readSpend } from './store/spend.js';

const CACHE_MS = 7 * 86_400_000;

/** Why this account may not pay now, if it may not. */
export async function readHold({ config, db }: Services, account: Account): Promise<Hold | undefined> {
  const [pause, [today]] = await Promise.all([
    account === 'monitors' ? readPause(db) : undefined,
    readSpend(db, [dayOf(Date.now())]),
  ]);
  return pause ? PAUSED : budgetHold(config.budget, account, today);
}

export function storedLedger(services: Services, account: Account): Ledger {
  const { config, db } = services;
  return {
    async check(keys) {
      const [cached, hold] = await Promise.all([readReplies(db, keys), readHold(services, account)]);
      return { cached, hold };
    },
    async record(id, payments) {
      const expireAt = Date.now() + Math.min(CACHE_MS, config.retention);
      const replies = payments.flatMap(({ reply }) => (reply ? replyWrite(db, reply, expireAt) : []));
      const priced = payments.map((payment) => ({ ...payment, cost: costOfPayment(payment, config.prices) }));
      await Promise.all([
        pRetry(() => addSpend(db, { id, account, payments: priced }), WRITE_RETRIES),
        pRetry(() => commitInOrder(db, replies), WRITE_RETRIES),
      ]);
    },
  };
}

/** Spends from the budget for runs. Repetitions pass `cache: false`. */
export function judgingForRun(
  services: Services,
  options: Pick<BillingOptions, 'cache' | 'signal'>,
): Judging {
  const ledger = storedLedger(services, 'runs');
  return createJudging({ ledger, budget: services.config.budget, account: 'runs', ...options });
}
