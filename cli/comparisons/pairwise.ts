import {
  DEFAULT_CRITERION,
  judgePairs,
  pairJobs,
  type Pairwise,
} from '../../functions/src/core/comparisons/pairwise/judge.js';
import { findPairs, firstOfEach } from '../../functions/src/core/comparisons/pairwise/pairs.js';
import { assertJudgeable, estimateJudging } from '../../functions/src/core/metrics/estimate.js';
import type { RunRow } from '../../functions/src/core/runs/run.js';
import { InputError } from '../../functions/src/core/support/errors.js';
import type { Client } from '../../sdk/client.js';
import { confirmSpending, judgingForRun } from '../budget/judging.js';
import { loadConfig } from '../config/load.js';
import { note, print, printTable } from '../output/print.js';

export interface PairwiseOptions {
  config?: string;
  pairwise?: string | true;
  pairs?: number;
  force?: boolean;
}

/** The local config's judge is asked, under the server's budget and cache. */
export async function askPairwise(
  client: Client,
  before: RunRow[],
  after: RunRow[],
  options: PairwiseOptions,
): Promise<Pairwise> {
  const { config } = await loadConfig(options.config);
  const found = findPairs(before, after);
  if (found.ids.length === 0)
    throw new InputError(
      `No row has the same input and an output in both runs. ${found.warnings.join(' ')}`.trim(),
    );
  const criterion = (typeof options.pairwise === 'string' && options.pairwise.trim()) || DEFAULT_CRITERION;
  const rows = [firstOfEach(before), firstOfEach(after)] as const;
  const question = { criterion, judge: config.judge, found, rows, limit: options.pairs ?? Infinity };
  const jobs = pairJobs(question);
  assertJudgeable(jobs.slice(0, 1).map(({ metric }) => metric));
  await confirmSpending(estimateJudging(jobs, config.prices), options.force);
  const pairwise = await judgePairs(question, judgingForRun(client, config, { cache: true }));
  if (pairwise.judged === pairwise.counts.same && pairwise.counts.errored > 0)
    throw new InputError(pairwise.warnings.join(' '));
  return pairwise;
}

export function printPairwise({ summary, counts, rows, warnings }: Pairwise, shown: number): void {
  print(`\n${summary}`, 'bold');
  print(`Of the ties, ${counts.flipped} changed with the order, and ${counts.same} had equal outputs.`);
  const lost = rows.filter(({ outcome }) => outcome === 'baseline').slice(0, shown);
  if (lost.length > 0) {
    print('');
    printTable(
      ['The candidate lost', "The judge's reasons"],
      lost.map(({ id, reason }) => [id, reason]),
    );
  }
  for (const warning of warnings) note(`Warning: ${warning}`);
}
