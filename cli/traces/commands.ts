import type { Command } from 'commander';
import { addExamples, wholeNumber } from '../options.js';
import { addServerOptions, connected, type QueryOptions } from '../server/options.js';
import { addFilterOptions } from './filter-options.js';
import type { ListOptions } from './list.js';

export function addTraceCommands(program: Command): void {
  const traces = addFilterOptions(addServerOptions(program.command('traces')))
    .description('list or search stored traces, with their scores')
    .option(
      '--sort <name>',
      'the worst first by this metric, feedback, cost or latencyMs (default: the newest)',
    )
    .option('--count', 'also count all that match')
    .option('--limit <count>', 'how many', wholeNumber(1), 20)
    .option('--cursor <cursor>', 'continue an earlier list')
    .option('--json', 'print JSON')
    .action((options: QueryOptions<ListOptions>) =>
      connected(options, async ({ client }) => (await import('./list.js')).listTraces(client, options)),
    );
  addExamples(
    traces,
    'traces --flow qaFlow --failing mentions_dogs',
    'traces --search refund --where tenant=acme',
    'traces --where "quality<0.1" --sort quality --count',
    'traces --from 2026-03-01 --has error --json',
  );
}
