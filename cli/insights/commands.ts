import { type Command, Option } from 'commander';
import type { RequestOf } from '../../sdk/client.js';
import { addExamples, addServerOptions, wholeNumber } from '../options.js';
import { addRangeOptions, ask, type Options } from './ask.js';
import type { CompareOptions } from './compare.js';
import { addReviewCommands } from './review-commands.js';

type SeriesQuery = NonNullable<RequestOf<'GET /api/v1/series'>['query']>;

export function addInsightCommands(program: Command): void {
  const compare = addServerOptions(program.command('compare <baseline> <candidate>'))
    .description('compare two runs row by row; each is an id, a name or an --output file')
    .option('--rows <count>', 'how many of the rows that got worse to show', wholeNumber(0), 10)
    .option('--markdown <file>', 'write a summary for a pull request')
    .option('--json', 'print JSON, with every changed and unpaired row')
    .action(async (baseline: string, candidate: string, options: CompareOptions) =>
      (await import('./compare.js')).compare(baseline, candidate, options),
    );
  addExamples(compare, 'compare main new-prompt', 'compare before.json after.json --json');

  const series = addRangeOptions(addServerOptions(program.command('series')))
    .description('show production scores, errors, latency and tokens over time')
    .addOption(
      new Option('--period <period>', 'the last 24 hours (the default) or 30 days').choices(['hour', 'day']),
    )
    .addOption(new Option('--split <by>', 'a series for each flow or release').choices(['flow', 'release']))
    .addOption(new Option('--metric <name>', "show only this metric's scores").conflicts('json'))
    .action(({ metric, ...options }: Options<SeriesQuery> & { metric?: string }) =>
      ask(
        options,
        (client, query) => client.request('GET /api/v1/series', { query }),
        async (answer) => (await import('./production.js')).printSeries(answer, metric),
      ),
    );
  addExamples(series, 'series --flow qaFlow --period day', 'series --flow qaFlow --split release');

  const alerts = addServerOptions(program.command('alerts'))
    .description('show the state of each alert, and the latest that fired or recovered')
    .option('--json', 'print JSON')
    .action((options: Options<object>) =>
      ask(
        options,
        (client) => client.request('GET /api/v1/alerts'),
        async (answer) => (await import('./production.js')).printAlerts(answer),
      ),
    );
  addExamples(alerts, 'alerts --json');

  addReviewCommands(program);
}
