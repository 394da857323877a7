import { randomUUID } from 'node:crypto';
import pLimit, { type LimitFunction } from 'p-limit';
import { digest } from '../../support/hash.js';
import { type Breakers, createBreakers, MONITOR_RULES, RUN_RULES } from '../providers/breaker.js';
import { BadReply, HoldError } from '../providers/failures.js';
import type { Reply } from '../providers/generate.js';
import { batchLedger } from './batched-ledger.js';
import type { Budget } from './budget.js';
import { type Account, type Ledger, MAX_CACHED_REPLY } from './ledger.js';

/** One question to anything that costs money. */
export interface PaidCall<T> {
  /** Who is asked. Calls to one service share its rate limit. */
  service: string;
  /** All that the reply depends on. Without it the reply is not cached. */
  request?: unknown;
  /** `problem` says what was wrong with the reply before. */
  send(problem?: string): Promise<Reply>;
  /** Throws BadReply. */
  read(text: string): T | Promise<T>;
}

export interface CallOwner {
  traceIds: string[];
  /** Told of every reply, usable or not. */
  onReply(reply: Reply, cached: boolean): void;
}

export type MakePaidCall = <T>(call: PaidCall<T>, owner: CallOwner) => Promise<T>;

export interface BillingOptions {
  ledger: Ledger;
  budget: Budget;
  account: Account;
  /** False for repetitions, which the cache would make identical. */
  cache: boolean;
  /** Given where they must outlast one batch. */
  breakers?: Breakers;
  /** Once it has aborted, no more calls are made. Those under way are still counted and cached. */
  signal?: AbortSignal;
}

/** One cap for all the batches that a process works on at once. */
const slots = new WeakMap<Budget, LimitFunction>();

export function createPaidCalls(options: BillingOptions): MakePaidCall {
  const { ledger, budget, account, cache } = options;
  const breakers = options.breakers ?? createBreakers(account === 'runs' ? RUN_RULES : MONITOR_RULES);
  const slot = slots.get(budget) ?? pLimit(budget.concurrency);
  slots.set(budget, slot);
  const { check, record } = batchLedger(ledger);
  const inFlight = new Map<string, Promise<unknown>>();
  let unrecorded: HoldError | undefined;

  function pay<T>(call: PaidCall<T>, owner: CallOwner, key: string | undefined): Promise<T> {
    const breaker = breakers(call.service);
    const caller = key ?? (owner.traceIds.join() || randomUUID());

    // The budget is read and the payment recorded inside the slot, so only calls in flight are ever uncounted.
    async function attempt(problem?: string): Promise<T> {
      const { cached, hold } = await check(key);
      const known = cached.find((reply) => reply.key === key);
      if (known) {
        owner.onReply({ ...known, inputTokens: 0, outputTokens: 0 }, true);
        return call.read(known.text);
      }
      if (hold) throw new HoldError(hold);
      if (unrecorded) throw unrecorded;
      const reply = await breaker.send(() => {
        options.signal?.throwIfAborted();
        return call.send(problem);
      });
      owner.onReply(reply, false);
      const { text, model, inputTokens, outputTokens, pricing, stopped } = reply;
      let keep;
      try {
        if (stopped) throw new BadReply(stopped, text);
        const value = await call.read(text);
        if (key && text.length <= MAX_CACHED_REPLY) {
          keep = { key, text, model, traceIds: owner.traceIds };
        }
        return value;
      } finally {
        // What is paid for is used even if it cannot be counted, but nothing more is bought.
        await record({ inputTokens, outputTokens, pricing, reply: keep }).catch(
          (error: HoldError) => (unrecorded = error),
        );
      }
    }

    const ask = (problem?: string): Promise<T> => breaker.retry(caller, () => slot(attempt, problem));
    return ask().catch((error: unknown) => {
      if (error instanceof BadReply) return ask(error.problem);
      throw error;
    });
  }

  return async (call, owner) => {
    if (!cache || call.request === undefined) return pay(call, owner, undefined);
    const key = digest(JSON.stringify([call.service, call.request]));
    const sameCall = inFlight.get(key);
    if (sameCall) {
      // The same question is being asked now, and its reply will then be in the cache.
      await Promise.allSettled([sameCall]);
      return pay(call, owner, key);
    }
    const result = pay(call, owner, key).finally(() => inFlight.delete(key));
    inFlight.set(key, result);
    return result;
  };
}
