import type { Command } from 'commander';
import { addExamples, addServerOptions, connected, type ServerOptions, wholeNumber } from '../options.js';
import { pauseMonitors, resumeMonitors, showSpend } from './spend.js';
import type { SynthesizeOptions } from './synthesize.js';

export function addJudgingCommands(program: Command): void {
  const monitors = program.command('monitors').description("pause or resume the monitors' judges");
  addServerOptions(monitors.command('pause'))
    .description('stop monitors from paying judges, with no redeploy')
    .action((options: ServerOptions) => connected(options, ({ client }) => pauseMonitors(client)));
  addServerOptions(monitors.command('resume'))
    .description('let monitors pay judges again, also for the scores that waited')
    .action((options: ServerOptions) => connected(options, ({ client }) => resumeMonitors(client)));

  addServerOptions(program.command('spend'))
    .description("show judges' calls and tokens for each day")
    .option('--days <n>', 'how many days, from today back', wholeNumber(1, 366), 7)
    .option('--json', 'print JSON')
    .action((options: ServerOptions & { days: number; json?: boolean }) =>
      connected(options, ({ client }) => showSpend(client, options)),
    );

  const synthesize = program
    .command('synthesize')
    .description('have the judge write test questions, with answers, from documents')
    .argument('<files...>', 'PDF, Markdown or text files')
    .requiredOption('--dataset <name>', 'the dataset to create or add to')
    .option('--questions <n>', 'the most questions for one passage', wholeNumber(1, 20), 2)
    .option('--passages <n>', 'use only this many passages, spread evenly (default: all)', wholeNumber(1))
    .option('--dry-run', 'print the calls and tokens to expect, and spend nothing')
    .option('--force', 'do not ask before spending a large amount')
    .option('--json', 'print JSON')
    .action(async (files: string[], options: SynthesizeOptions) =>
      (await import('./synthesize.js')).synthesizeDataset(files, options),
    );
  addExamples(
    addServerOptions(synthesize),
    'synthesize handbook.pdf docs/*.md --dataset handbook --passages 50',
  );
}
