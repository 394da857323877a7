import { createJudging } from '../../metrics/judges/create-judging.js';
import type { Judging } from '../../metrics/judges/judging.js';
import type { Services } from '../services.js';
import { storedLedger } from './ledger.js';

/** Spends from the budget for runs. Repetitions pass `cache: false`. */
export function judgingForRun(services: Services, { cache }: { cache: boolean }): Judging {
  return createJudging({
    ledger: storedLedger(services, 'runs'),
    budget: services.config.budget,
    account: 'runs',
    cache,
  });
}
