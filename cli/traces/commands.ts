import type { Command } from 'commander';
import { addExamples, wholeNumber } from '../options.js';
import { printJson } from '../output/print.js';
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

  const explain = addServerOptions(program.command('explain <traceId>'))
    .description('say, for each monitor, why a trace has or has not got a score')
    .option('--json', 'print the whole trace as JSON')
    .action((traceId: string, options: QueryOptions) =>
      connected(options, async ({ client }) => {
        const trace = await client.request('GET /api/v1/traces/:traceId', { params: { traceId } });
        if (options.json) printJson(trace);
        else await (await import('./explain.js')).explainTrace(client, trace);
      }),
    );
  addExamples(explain, 'explain 455bdae67ad0397f0066f07fe2d4b530');

  const tryOut = addServerOptions(program.command('try <traceId>'))
    .description(
      'show the steps, cases and scores that the local config gives on a stored trace, saving nothing',
    )
    .option('--json', 'print JSON')
    .action((traceId: string, options: QueryOptions) =>
      connected(options, async ({ client }) => (await import('./try.js')).tryTrace(client, traceId, options)),
    );
  addExamples(tryOut, 'try 455bdae67ad0397f0066f07fe2d4b530 --config draft.config.ts');
}
