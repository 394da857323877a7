import pRetry from 'p-retry';
import type { Config } from '../../functions/src/config/config.js';
import { createJudging } from '../../functions/src/metrics/judges/create-judging.js';
import type { Judging } from '../../functions/src/metrics/judges/judging.js';
import type { Ledger } from '../../functions/src/metrics/judges/ledger.js';
import type { PayerOptions } from '../../functions/src/metrics/judges/payer.js';
import type { Client } from '../../sdk/client.js';

/** The judge is called from here, with this machine's key; the cache and the budget are the server's. */
export function paymentThrough(client: Client, { budget }: Config, cache: boolean): PayerOptions {
  const ledger: Ledger = {
    check: (keys) => client.request('POST /api/v1/judging/check', { body: { keys } }),
    async record(id, payments) {
      const request = { params: { id }, body: { payments } };
      await pRetry(() => client.request('PUT /api/v1/judging/payments/:id', request), {
        retries: 3,
        minTimeout: 250,
      });
    },
  };
  return { ledger, budget, account: 'runs', cache };
}

/** Repetitions pass `cache: false`. */
export function judgingForRun(client: Client, config: Config, { cache }: { cache: boolean }): Judging {
  return createJudging(paymentThrough(client, config, cache));
}
