import type { Command } from 'commander';
import { addServerOptions, connected, type ServerOptions, wholeNumber } from '../options.js';
import { pauseMonitors, resumeMonitors, showSpend } from './spend.js';

export function addJudgingCommands(program: Command): void {
  const monitors = program.command('monitors').description("Pause or resume the monitors' judges");
  addServerOptions(monitors.command('pause'))
    .description('Stop monitors from paying judges, with no redeploy')
    .action((options: ServerOptions) => connected(options, ({ client }) => pauseMonitors(client)));
  addServerOptions(monitors.command('resume'))
    .description('Let monitors pay judges again, also for the scores that waited')
    .action((options: ServerOptions) => connected(options, ({ client }) => resumeMonitors(client)));

  addServerOptions(program.command('spend'))
    .description("Show judges' calls and tokens for each day")
    .option('--days <n>', 'how many days, from today back', wholeNumber(1, 366), 7)
    .option('--json', 'print JSON')
    .action((options: ServerOptions & { days: number; json?: boolean }) =>
      connected(options, ({ client }) => showSpend(client, options)),
    );
}
