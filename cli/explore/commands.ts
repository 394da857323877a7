import { type Command, Option } from 'commander';
import { addExamples, wholeNumber } from '../options.js';
import { addServerOptions, connected, type QueryOptions } from '../server/options.js';
import { addFilterOptions } from '../traces/filter-options.js';
import type { BreakdownOptions } from './breakdown.js';
import type { ExportOptions } from './export.js';

export function addExploreCommands(program: Command): void {
  const breakdown = program
    .command('breakdown')
    .description('show cases, errors, latency, cost and scores for each group, the worst first')
    .requiredOption('--by <name>', 'a dimension, model, release, userId, sessionId, flow or label');
  const filters = addFilterOptions(breakdown, 'search').options.slice(1);
  addServerOptions(breakdown)
    .addOption(
      new Option(
        '--run <run>',
        "break this run's rows down, by any column, in place of production",
      ).conflicts(filters.map((option) => option.attributeName())),
    )
    .option(
      '--sort <name>',
      'a metric, feedback, errors, latencyMs, cost or cases (default: the first metric)',
    )
    .option('--limit <count>', 'how many groups', wholeNumber(1, 1000), 20)
    .option('--json', 'print JSON')
    .action((options: QueryOptions<BreakdownOptions>) =>
      connected(options, async ({ client }) =>
        (await import('./breakdown.js')).showBreakdown(client, options),
      ),
    );
  addExamples(
    breakdown,
    'breakdown --flow qaFlow --by tenant',
    'breakdown --by model --sort cost --from 2026-03-01',
    'breakdown --run nightly --by topic',
  );

  const exporting = program
    .command('export')
    .description('write one flat row for each production score to a file')
    .requiredOption('-o, --output <file>', 'a .jsonl, .csv or .parquet file')
    .addOption(
      new Option('--output-format <format>', 'the format, if its ending does not say').choices([
        'jsonl',
        'csv',
        'parquet',
      ]),
    )
    .option('--cursor <cursor>', 'only the traces that have changed since the export that gave this')
    .addOption(
      new Option(
        '--cursor-file <file>',
        'read the cursor from this file if it exists, and save the next one there',
      ).conflicts('cursor'),
    )
    .option('--all-cases', 'give a case that has no score a row too');
  addServerOptions(addFilterOptions(exporting, 'search'))
    .option('--json', 'print the number of rows and the next cursor as JSON')
    .action((options: QueryOptions<ExportOptions>) =>
      connected(options, async ({ client }) => (await import('./export.js')).exportScores(client, options)),
    );
  addExamples(
    exporting,
    'export --output scores.csv --flow qaFlow --from 2026-03-01',
    'export --output new-scores.parquet --cursor-file export.cursor',
  );
}
