import { FieldValue } from '@google-cloud/firestore';
import { type DailySpend, dayOf, type Pause, type Spend } from '../../../core/judges/billing/budget.js';
import type { Account, Payment } from '../../../core/judges/billing/ledger.js';
import { costOf } from '../../../core/prices/cost.js';
import { sum } from '../../../core/stats/intervals.js';
import { fractionOf } from '../../../core/support/hash.js';
import {
  checkFormat,
  commit,
  type Database,
  isConflict,
  retryOnConflict,
  type Write,
} from '../../../platform/firestore/database.js';

const FORMAT = 1;
/** One document takes only a few writes a second. It may be raised, but never lowered. */
const DOCUMENTS_PER_DAY = 4;
/** Far longer than anything retries. */
const RECEIPT_MS = 86_400_000;

export async function readSpend(db: Database, days: string[]): Promise<DailySpend[]> {
  const ids = days.flatMap((day) => Array.from({ length: DOCUMENTS_PER_DAY }, (_, part) => `${day}_${part}`));
  const documents = await db.getAll(...ids.map((id) => db.collection('judgeSpend').doc(id)));
  const existing = documents.filter(({ exists }) => exists);
  for (const document of existing) checkFormat(document, FORMAT);
  const total = (day: string, account: Account): Spend => {
    const { cost, priced, ...counts } = addUp(
      existing.filter(({ id }) => id.startsWith(day)).map((part) => (part.get(account) ?? {}) as Amounts),
    );
    return { ...counts, ...costOf(cost, priced, counts.calls) };
  };
  return days.map((day) => ({ day, monitors: total(day, 'monitors'), runs: total(day, 'runs') }));
}

/** Version 0.1.0 stored the first three alone. `priced` counts the calls that `cost` is the sum of. */
const AMOUNTS = ['calls', 'inputTokens', 'outputTokens', 'cost', 'priced'] as const;
type Amounts = Partial<Record<(typeof AMOUNTS)[number], number>>;

function addUp(parts: Amounts[]): Required<Amounts> {
  const totals = AMOUNTS.map((name) => [name, sum(parts.map((part) => part[name] ?? 0))]);
  return Object.fromEntries(totals) as Required<Amounts>;
}

/**
 * Adds payments to today's spend, once for each `id`. The precondition is on a receipt and not on the totals, so
 * workers never conflict with each other.
 */
export async function addSpend(
  db: Database,
  { id, account, payments }: { id: string; account: Account; payments: (Payment & { cost?: number })[] },
): Promise<void> {
  const totals = Object.entries(
    addUp(payments.map((payment) => ({ ...payment, calls: 1, priced: Number(payment.cost !== undefined) }))),
  );
  const increments = Object.fromEntries(totals.map(([name, value]) => [name, FieldValue.increment(value)]));
  const part = db
    .collection('judgeSpend')
    .doc(`${dayOf(Date.now())}_${Math.floor(fractionOf(id) * DOCUMENTS_PER_DAY)}`);
  const receipt = db.collection('judgeReceipts').doc(id);
  const writes: Write[] = [
    {
      apply: (batch) =>
        batch.create(receipt, { format: FORMAT, expireAt: new Date(Date.now() + RECEIPT_MS) }),
    },
    { apply: (batch) => batch.set(part, { format: FORMAT, [account]: increments }, { merge: true }) },
  ];
  await retryOnConflict(() =>
    commit(db, writes).catch(async (error: unknown) => {
      if (!isConflict(error) || !(await receipt.get()).exists) throw error;
    }),
  );
}

const PAUSE_PATH = 'settings/monitors';

/** Who paused the monitors' judges and when, if they are paused. */
export async function readPause(db: Database): Promise<Pause | undefined> {
  const document = await db.doc(PAUSE_PATH).get();
  checkFormat(document, FORMAT);
  return document.get('pause') as Pause | undefined;
}

export async function writePause(db: Database, pause: Pause | undefined): Promise<void> {
  await db.doc(PAUSE_PATH).set({ format: FORMAT, pause });
}
