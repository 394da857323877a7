import { type Command, Option } from 'commander';
import { addExamples, wholeNumber } from '../options.js';
import { addServerOptions, connected, type ServerOptions } from '../server/options.js';
import { addFilterOptions } from '../traces/filter-options.js';
import type { BackfillOptions } from './backfill.js';

export function addMonitorCommands(program: Command): void {
  const backfill = addFilterOptions(addServerOptions(program.command('backfill')), 'origin')
    .description("apply the server's monitors, dimensions and prices to stored traces")
    .option('--monitor <name>', 'only this monitor')
    .addOption(
      new Option('--no-metrics', 'run no metric, and so no judge').conflicts(['monitor', 'retryErrors']),
    )
    .option('--retry-errors', 'also run errored scores again')
    .option('--rate <count>', 'traces a second, at most', wholeNumber(1), 400)
    .option('--dry-run', 'count the calls, tokens and dollars, and change nothing')
    .option('--restart', 'do not resume an interrupted backfill')
    .option('--json', 'print JSON')
    .action((options: ServerOptions & BackfillOptions) =>
      connected(options, async (server) => (await import('./backfill.js')).backfill(server, options)),
    );
  addExamples(
    backfill,
    'backfill --from 2026-03-01 --dry-run',
    'backfill --flow qaFlow --retry-errors',
    'backfill --no-metrics',
  );

  const backlog = addServerOptions(program.command('backlog'))
    .description('show what is waiting to be scored, and what was parked after failing')
    .option('--retry', 'try parked work again')
    .option('--json', 'print JSON')
    .action((options: ServerOptions & { retry?: boolean; json?: boolean }) =>
      connected(options, async ({ client }) => (await import('./backlog.js')).showBacklog(client, options)),
    );
  addExamples(backlog, 'backlog', 'backlog --retry');
}
