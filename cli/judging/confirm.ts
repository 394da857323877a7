import { createInterface } from 'node:readline/promises';
import { describeEstimate, type Estimate } from '../../functions/src/metrics/judges/estimate.js';
import { InputError } from '../../functions/src/support/errors.js';

/** Asks before a large amount is spent. Where nobody can be asked, it takes `--force`. */
export async function confirmSpending(estimate: Estimate, force: boolean | undefined): Promise<void> {
  if (force || !estimate.large) return;
  const warning = `This takes ${describeEstimate(estimate)}.`;
  if (!process.stdin.isTTY) throw new InputError(`${warning} Add --force to go ahead.`);
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  const answer = await terminal.question(`${warning} Go ahead? [y/N] `).finally(() => terminal.close());
  if (!/^y(es)?$/i.test(answer.trim())) throw new InputError('Stopped before anything was spent.');
}
