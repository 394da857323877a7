import { type Command, InvalidArgumentError } from 'commander';
import type { Limit } from '../../functions/src/core/comparisons/gates.js';
import type { Client } from '../../sdk/client.js';
import { decimal } from '../options.js';
import type { PreparedGates } from './check-gates.js';

export interface GateOptions {
  min?: Limit[];
  max?: Limit[];
  minCoverage?: number;
  baseline?: string;
  margin?: Partial<Limit>[];
  junit?: string;
  markdown?: string;
  json?: boolean;
  labels?: string;
}

export function addGateOptions(command: Command): Command {
  return command
    .option(
      '--min <metric=value>',
      'fail if the mean is lower; may repeat. With --labels, METRIC/corrected is the corrected mean',
      addLimit,
    )
    .option(
      '--max <metric=value>',
      'fail if the mean is higher; may repeat. `cost` is dollars a row',
      addLimit,
    )
    .option(
      '--min-coverage <share>',
      'fail if a smaller share of rows is scored (with any gate: 0.95)',
      share,
    )
    .option('--baseline <run>', 'fail if worse than this run: an id, a name or an --output file', notEmpty)
    .option(
      '--margin <[metric=]value>',
      'fail unless surely no worse than the baseline by more; may repeat',
      addMargin,
    )
    .option('--junit <file>', 'write the gates as JUnit XML', notEmpty)
    .option('--markdown <file>', 'write a summary for a pull request', notEmpty);
}

/**
 * Call it before the run, so that a mistake costs nothing and a baseline's name cannot mean the new run. `logsAnyKey` says
 * that a limit may name a key which is not known until a Prompt flow has logged it.
 */
export async function prepareGates(
  options: GateOptions,
  client: Client,
  metrics: string[],
  logsAnyKey = false,
): Promise<PreparedGates> {
  return (await import('./check-gates.js')).resolveGates(options, client, metrics, logsAnyKey);
}

function addLimit(text: string, earlier: Limit[] = []): Limit[] {
  const at = text.lastIndexOf('=');
  if (at < 1) throw new InvalidArgumentError('Expected a metric and a number, such as faithfulness=0.8.');
  return [...earlier, { metric: text.slice(0, at).trim(), value: decimal(text.slice(at + 1)) }];
}

function addMargin(text: string, earlier: Partial<Limit>[] = []): Partial<Limit>[] {
  const added = text.includes('=') ? addLimit(text) : [{ value: decimal(text) }];
  if (added.some(({ value }) => value <= 0))
    throw new InvalidArgumentError('Expected a margin above 0, such as 0.05.');
  return [...earlier, ...added];
}

function share(text: string): number {
  const value = decimal(text);
  if (value >= 0 && value <= 1) return value;
  throw new InvalidArgumentError('Expected a share from 0 to 1, such as 0.95.');
}

/** An unset variable in a CI script must not switch a gate off. */
function notEmpty(text: string): string {
  if (text.trim()) return text;
  throw new InvalidArgumentError('It is empty.');
}
