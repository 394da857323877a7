// The commands that hold a metric against reviews, and improve it by them.
import { type Command, Option } from 'commander';
import { plural } from '../../functions/src/core/support/text.js';
import { decimal, wholeNumber } from '../options.js';
import { print } from '../output/print.js';
import { addRangeOptions, addServerOptions, ask, connected, type QueryOptions } from '../server/options.js';
import type { ExampleOptions } from './examples.js';
import type { TryOptions } from './try.js';

type Range = Pick<TryOptions, 'flow' | 'release' | 'from' | 'to'>;

export function sourceOption(): Option {
  return new Option('--source <source>', "the team's reviews (the default) or users' feedback").choices([
    'review',
    'feedback',
  ]);
}

function addScaleOptions(command: Command): Command {
  return command
    .option('--review-metric <name>', "the name that people scored under, if not the metric's")
    .option('--threshold <number>', "from which a score passes (default: the metric's pass rule)", decimal)
    .option(
      '--review-threshold <number>',
      'from which a numeric review passes (default: --threshold)',
      decimal,
    );
}

export function addChecking(reviews: Command): void {
  const command = (usage: string): Command => addRangeOptions(addServerOptions(reviews.command(usage)));

  addScaleOptions(command('agreement <metric>'))
    .description("measure how well a metric's scores agree with people's")
    .addOption(sourceOption())
    .option('--try', "score the reviewed cases with the local config's metric, save nothing, and compare")
    .option('-f, --force', 'with --try, do not ask before many judge calls')
    .action(
      (metric: string, { try: isTrial, force, ...options }: QueryOptions<TryOptions> & { try?: boolean }) =>
        isTrial
          ? connected(options, async ({ client }) =>
              (await import('./try.js')).tryAgreement(client, metric, { ...options, force }),
            )
          : connected(options, async ({ client }) =>
              (await import('./agreement.js')).showAgreement(client, metric, options),
            ),
    );

  command('corrected [metric]')
    .description(
      'say what people would have said of all cases, from the scores of all and the random reviews of a few',
    )
    .option('--review-metric <name>', "the name that people scored under, if not the metric's")
    .option('--review-threshold <number>', 'from which a numeric review passes', decimal)
    .action((metric: string | undefined, options: QueryOptions<Range>) =>
      ask(
        options,
        (client, query) => client.request('GET /api/v1/reviews/corrected', { query: { ...query, metric } }),
        async ({ metrics }) => (await import('./corrected.js')).printCorrections(metrics),
      ),
    );

  addScaleOptions(command('examples <metric>'))
    .description("draw a rubric's `examples` from the cases on which it disagrees with people")
    .option('--limit <count>', 'how many', wholeNumber(1, 20), 4)
    .option('-o, --output <file>', 'write them to this JSON file')
    .action((metric: string, options: QueryOptions<ExampleOptions>) =>
      connected(options, async ({ client }) =>
        (await import('./examples.js')).drawExamples(client, metric, options),
      ),
    );

  command('save <dataset>')
    .description('keep the reviewed cases as a labelled dataset, which outlives their traces')
    .option('--metric <name>', 'only cases with a review of this name')
    .action((datasetId: string, options: QueryOptions<Range & { metric?: string }>) =>
      ask(
        options,
        (client, body) =>
          client.request('POST /api/v1/datasets/:datasetId/reviews', { params: { datasetId }, body }),
        ({ dataset: { id, version, changes }, cases, leftOut }) => {
          const name = options.metric ?? 'NAME';
          print(
            `Saved ${plural(cases, 'reviewed case')} to ${id}@${version}: ${changes.added} new, ${changes.changed} changed.`,
          );
          if (leftOut > 0)
            print(
              `Left out: ${plural(leftOut, 'review')} of a whole session, or of a case whose spans have expired.`,
              'yellow',
            );
          print(
            `To hold a metric against them: tracegrade eval:run ${id} --evaluators ${name} --labels reviews.${name}`,
          );
        },
      ),
    );
}
