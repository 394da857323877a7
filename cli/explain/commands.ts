import type { Command } from 'commander';
import { addExamples } from '../options.js';
import { printJson } from '../output/print.js';
import { addServerOptions, connected, type QueryOptions } from '../server/options.js';

export function addExplainCommands(program: Command): void {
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
