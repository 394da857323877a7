import { type Command, Option } from 'commander';
import type { RequestOf } from '../../sdk/client.js';
import { addExamples } from '../options.js';
import { addRangeOptions, addServerOptions, ask, type QueryOptions } from '../server/options.js';

type SeriesQuery = NonNullable<RequestOf<'GET /api/v1/series'>['query']>;

export function addRollupCommands(program: Command): void {
  const series = addRangeOptions(addServerOptions(program.command('series')))
    .description('show production scores, feedback, errors, latency, tokens and cost over time')
    .addOption(
      new Option('--period <period>', 'the last 24 hours (the default) or 30 days').choices(['hour', 'day']),
    )
    .addOption(new Option('--split <by>', 'a series for each flow or release').choices(['flow', 'release']))
    .addOption(new Option('--metric <name>', "show only this metric's scores").conflicts('json'))
    .action(({ metric, ...options }: QueryOptions<SeriesQuery> & { metric?: string }) =>
      ask(
        options,
        (client, query) => client.request('GET /api/v1/series', { query }),
        async (answer) => (await import('./series.js')).printSeries(answer, metric),
      ),
    );
  addExamples(series, 'series --flow qaFlow --period day', 'series --flow qaFlow --split release');
}
