import { randomUUID } from 'node:crypto';
import { setImmediate } from 'node:timers/promises';
import { messageOf } from '../../support/errors.js';
import { Held } from './failures.js';
import { MAX_LEDGER_BATCH, type Clearance, type Ledger, type Payment } from './ledger.js';

export interface BatchedLedger {
  check: (key: string | undefined) => Promise<Clearance>;
  record: (payment: Payment) => Promise<void>;
}

/** Lets each call use the ledger by itself, while calls that come together share one request. */
export function batchLedger(ledger: Ledger): BatchedLedger {
  return {
    check: batched((keys) => ledger.check(keys.filter((key) => key !== undefined))),
    record: batched((payments) => ledger.record(randomUUID(), payments)),
  };
}

function batched<Item, Result>(send: (items: Item[]) => Promise<Result>): (item: Item) => Promise<Result> {
  let open: { items: Item[]; result: Promise<Result> } | undefined;
  let previous: Promise<unknown> = Promise.resolve();

  async function sendInTurn(items: Item[]): Promise<Result> {
    await Promise.allSettled([previous, setImmediate()]);
    if (open?.items === items) open = undefined;
    return send(items).catch((error: unknown) => {
      const reason = `The judge's budget and cache could not be reached: ${messageOf(error)}`;
      throw new Held({ cause: 'outage', reason });
    });
  }

  return (item) => {
    if (!open || open.items.length === MAX_LEDGER_BATCH) {
      const items: Item[] = [];
      open = { items, result: sendInTurn(items) };
      previous = open.result;
    }
    open.items.push(item);
    return open.result;
  };
}
