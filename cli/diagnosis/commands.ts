import { type Command, Option } from 'commander';
import { addExamples } from '../options.js';
import { addServerOptions, connected, type QueryOptions } from '../server/options.js';
import { addFilterOptions } from '../traces/filter-options.js';
import type { DiagnoseOptions } from './diagnose.js';

export function addDiagnoseCommand(program: Command): void {
  const command = program
    .command('diagnose')
    .description('say why a score changed: which step broke, which group got worse, or who is asking')
    .argument('<metric>', 'a metric, feedback, errors, latencyMs or cost')
    .option('--baseline <release>', 'the release to compare with')
    .option('--candidate <release>', 'the release in question')
    .addOption(
      new Option(
        '--since <time>',
        'compare the cases from this ISO time on with those before (default: find when the change began)',
      ).conflicts(['baseline', 'candidate']),
    )
    .option('--baseline-run <run>', 'the run to compare with, in place of production')
    .option('--candidate-run <run>', 'the run in question');
  addServerOptions(addFilterOptions(command, 'search'))
    .option('--json', 'print JSON')
    .action((metric: string, options: QueryOptions<DiagnoseOptions>) =>
      connected(options, async ({ client }) =>
        (await import('./diagnose.js')).showDiagnosis(client, metric, options),
      ),
    );
  addExamples(
    command,
    'diagnose faithfulness --flow qaFlow',
    'diagnose errors --flow qaFlow --baseline 2.3.1 --candidate 2.4.0',
    'diagnose latencyMs --since 2026-03-01T12:00Z',
    'diagnose faithfulness --baseline-run main --candidate-run my-branch',
  );
}
