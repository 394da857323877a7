// The same commands for the rows of a run, which `--run` selects.
import { asText } from '../../functions/src/core/support/json.js';
import { cap } from '../../functions/src/core/support/text.js';
import type { ResponseOf } from '../../sdk/client.js';
import { print, printTable } from '../output/print.js';
import { printLabelled } from './corrected.js';

/** Without the metrics' scores, which would sway the reviewer. */
export function printRowQueue({ rows }: ResponseOf<'GET /api/v1/runs/:runId/reviews/queue'>): void {
  if (rows.length === 0) return print('No row awaits a review.');
  printTable(
    ['Row', 'Input', 'Output'],
    rows.map(({ id, repetition, input, output, error }) => [
      repetition === undefined ? id : `${id} --repetition ${repetition}`,
      cap(asText(input), 40),
      cap(error ?? asText(output), 60),
    ]),
  );
}

export function printRowReviews({ rows, labelled }: ResponseOf<'GET /api/v1/runs/:runId/reviews'>): void {
  if (rows.length === 0) return print('Nobody has reviewed a row of this run.');
  printTable(
    ['Row', 'Metric', 'Value', 'By', 'Comment'],
    rows.flatMap(({ id, reviews }) =>
      reviews.map(({ metric, value, by, comment }) => [id, metric, String(value), by, comment]),
    ),
  );
  if (labelled.length === 0) return;
  print('');
  printLabelled(labelled, 'random review');
}
