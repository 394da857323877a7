import { type Command, Option } from 'commander';
import { ANONYMOUS, describeSave } from '../../functions/src/core/scores/reviewer.js';
import type { Endpoint, RequestOf } from '../../sdk/client.js';
import { addExamples, decimal, isDecimal, wholeNumber } from '../options.js';
import { note, print } from '../output/print.js';
import { addRangeOptions, addServerOptions, ask, type QueryOptions } from '../server/options.js';
import { addFilterOptions } from '../traces/filter-options.js';
import { addChecking, sourceOption } from './checking.js';

/** "0,5" is refused: as a category it would silently spoil every mean. */
function reviewValue(text: string): boolean | number | string {
  if (/^(true|pass)$/i.test(text)) return true;
  if (/^(false|fail)$/i.test(text)) return false;
  return isDecimal(text.replace(',', '.')) ? decimal(text) : text;
}

type QueryOf<E extends Endpoint> =
  RequestOf<E> extends { query?: infer Query } ? QueryOptions<NonNullable<Query>> : never;
type Author = QueryOptions<{
  spanId?: string;
  session?: boolean;
  by?: string;
  comment?: string;
  run?: string;
  repetition?: number;
}>;
type OfRun = { run?: string };

const UNNAMED = `Without a key or --by, everyone reviews as "${ANONYMOUS}" and corrects the same review. Give each person a --by.`;

const printers = (): Promise<typeof import('./print.js')> => import('./print.js');

function byOption(): Option {
  return new Option('--by <name>', "the reviewer (default: the key's name)").env('TRACEGRADE_REVIEWER');
}

export function addReviewCommands(program: Command): void {
  const reviews = program
    .command('reviews')
    .description("give and read people's scores, and check a judge against them");
  addWriting(reviews);
  addReading(reviews);
  addChecking(reviews);
  addExamples(
    reviews,
    'reviews queue --metric faithfulness',
    'reviews add 455bdae67ad0397f0066f07fe2d4b530 faithfulness fail --comment "Invents a date"',
    'reviews queue --metric faithfulness --opinion second',
    'reviews agreement faithfulness',
    'reviews agreement polite --try',
    'reviews queue --run nightly',
    'reviews summary --source feedback --flow qaFlow',
  );
}

function addWriting(reviews: Command): void {
  const command = (usage: string): Command =>
    addServerOptions(reviews.command(usage))
      .option('--span-id <id>', "the case's flow span (default: the outermost)")
      .addOption(
        new Option('--session', "the id is a session's, and the review is of all of it").conflicts('spanId'),
      )
      .addOption(
        new Option('--run <run>', 'the id is that of a row of this run').conflicts(['spanId', 'session']),
      )
      .option('--repetition <number>', 'with --run, which repetition of the row', wholeNumber(1))
      .addOption(byOption())
      .option('--json', 'print JSON');

  command('add <traceId> <metric>')
    .description('score a case')
    .argument('<value>', 'pass, fail, true, false, a number or a category', reviewValue)
    .option('--comment <text>', "why; a correction keeps the earlier comment unless you give another, or ''")
    .action((traceId: string, metric: string, value: ReturnType<typeof reviewValue>, options: Author) =>
      ask(
        options,
        (client, { session, run, ...author }) => {
          const body = { ...author, metric, value };
          if (run !== undefined)
            return client.request('POST /api/v1/runs/:runId/reviews', {
              params: { runId: run },
              body: { ...body, rowId: traceId },
            });
          return session
            ? client.request('POST /api/v1/sessions/:sessionId/reviews', {
                params: { sessionId: traceId },
                body,
              })
            : client.request('POST /api/v1/traces/:traceId/reviews', { params: { traceId }, body });
        },
        ({ earlier }) => {
          print(describeSave(metric, { value, comment: options.comment }, earlier, JSON.stringify));
          if (earlier?.by === ANONYMOUS && options.by === undefined) note(UNNAMED);
        },
      ),
    );

  command('remove <traceId> <metric>')
    .description('take a review back')
    .action((traceId: string, metric: string, options: Author) =>
      ask(
        options,
        async (client, { session, run, ...author }) => {
          if (run !== undefined)
            return client.request('DELETE /api/v1/runs/:runId/reviews', {
              params: { runId: run },
              query: { ...author, metric, rowId: traceId },
            });
          const found =
            session &&
            (await client.request('GET /api/v1/sessions/:sessionId', { params: { sessionId: traceId } }));
          return client.request('DELETE /api/v1/traces/:traceId/reviews', {
            params: { traceId: found ? found.recordId : traceId },
            query: { ...author, metric },
          });
        },
        () => print(`Removed the review of ${metric}.`),
      ),
    );
}

function addReading(reviews: Command): void {
  const command = (usage: string): Command => addRangeOptions(addServerOptions(reviews.command(usage)));

  addFilterOptions(addServerOptions(reviews.command('queue')), 'search', 'origin')
    .option('--json', 'print JSON')
    .description('draw a random sample of cases that await a review')
    .option('--metric <name>', 'only cases that this metric scored')
    .option('--review-metric <name>', "the name that you score under, if not the metric's")
    .addOption(
      new Option(
        '--opinion <which>',
        'second: cases that one other person reviewed, or that are tied',
      ).choices(['first', 'second']),
    )
    .addOption(byOption())
    .option('--limit <count>', 'how many (default: 20)', wholeNumber(1, 100))
    .option('--run <run>', "draw from this run's rows, in place of production")
    .action(({ run, ...options }: QueryOf<'GET /api/v1/reviews/queue'> & OfRun & { limit?: number }) =>
      run !== undefined
        ? ask(
            options,
            (client, { by, ...query }) =>
              client.request('GET /api/v1/runs/:runId/reviews/queue', { params: { runId: run }, query }),
            async (answer) => (await import('./print-rows.js')).printRowQueue(answer),
          )
        : ask(
            options,
            (client, query) => client.request('GET /api/v1/reviews/queue', { query }),
            async (answer) => (await printers()).printQueue(answer),
          ),
    );

  command('list')
    .description('list reviews or feedback, newest trace first')
    .addOption(sourceOption())
    .option('--limit <count>', 'how many traces (default: 50)', wholeNumber(1, 200))
    .option('--cursor <cursor>', 'continue an earlier list')
    .addOption(
      new Option('--run <run>', "those of this run's rows, and how its scores agree with them").conflicts([
        'flow',
        'release',
        'from',
        'to',
        'source',
        'limit',
        'cursor',
      ]),
    )
    .action(({ run, ...options }: QueryOf<'GET /api/v1/reviews'> & OfRun) =>
      run !== undefined
        ? ask(
            options,
            (client) => client.request('GET /api/v1/runs/:runId/reviews', { params: { runId: run } }),
            async (answer) => (await import('./print-rows.js')).printRowReviews(answer),
          )
        : ask(
            options,
            (client, query) => client.request('GET /api/v1/reviews', { query }),
            async (answer) => (await printers()).printReviews(answer),
          ),
    );

  command('summary')
    .description('aggregate reviews or feedback')
    .addOption(sourceOption())
    .action((options: QueryOf<'GET /api/v1/reviews/summary'>) =>
      ask(
        options,
        (client, query) => client.request('GET /api/v1/reviews/summary', { query }),
        async (answer) => (await printers()).printReviewSummary(answer),
      ),
    );
}
