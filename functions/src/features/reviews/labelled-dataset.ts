// Reviews expire with their traces. As the rows of a dataset they stay, and a run can hold any metric against them.
import { rowsOfCases } from '../../core/datasets/cases.js';
import type { Dataset } from '../../core/datasets/dataset.js';
import type { RawRow } from '../../core/datasets/row.js';
import { consensusOf } from '../../core/reviews/consensus.js';
import { withoutAlias } from '../../core/scores/keys.js';
import type { Review } from '../../core/scores/review.js';
import { chunk, groupBy } from '../../core/support/collections.js';
import { InputError } from '../../core/support/errors.js';
import type { Services } from '../../platform/services.js';
import { changeOrCreate } from '../datasets/change.js';
import { loadTraces } from '../traces/load.js';
import { readRecords } from '../traces/store/records.js';
import { readReviewedCases, type ReviewedCase, type ReviewFilter } from './reviewed-cases.js';

const MAX_CASES = 2000;
const TRACES_PER_READ = 100;

/** Where the reviewers are tied, the label is left empty. */
function labelsOf(reviews: Review[]): RawRow {
  const byName = [...groupBy(reviews, ({ metric }) => withoutAlias(metric))];
  const comments = reviews.flatMap(({ metric, by, comment }) => (comment ? { metric, by, comment } : []));
  return {
    reviews: Object.fromEntries(
      byName.map(([name, own]) => [name, consensusOf(own.map(({ value }) => value))?.value ?? null]),
    ),
    ...(comments.length > 0 && { reviewComments: comments }),
  };
}

async function rowsOf(services: Services, cases: ReviewedCase[]): Promise<RawRow[]> {
  const byTrace = groupBy(cases, ({ traceId }) => traceId);
  const rows: RawRow[] = [];
  for (const traceIds of chunk(byTrace.keys(), TRACES_PER_READ)) {
    for (const { record, trace, settled } of await loadTraces(
      services,
      await readRecords(services.db, traceIds),
    )) {
      for (const { spanId, reviews } of byTrace.get(record.traceId) ?? []) {
        const [row] = await rowsOfCases([{ trace, settled, spanIds: [spanId] }], services.config.extractors);
        // Two answers to one question are two labelled cases, so each has an id of its own.
        if (row)
          rows.push({
            ...row,
            caseKey: undefined,
            testCaseId: `${record.traceId}-${spanId}`,
            ...labelsOf(reviews),
          });
      }
    }
  }
  return rows;
}

export async function saveLabelledDataset(
  services: Services,
  id: string,
  { metric, ...filter }: Omit<ReviewFilter, 'source'> & { metric?: string },
  by?: string,
): Promise<{ dataset: Dataset; cases: number; leftOut: number }> {
  const found = await readReviewedCases(services.db, { ...filter, source: 'review' });
  const cases = found.cases.filter(({ reviews }) =>
    reviews.some((review) => withoutAlias(review.metric) === withoutAlias(metric ?? review.metric)),
  );
  if (found.truncated || cases.length > MAX_CASES)
    throw new InputError(
      `Over ${MAX_CASES} reviewed cases match. Save them in parts, with a range of time for each.`,
      413,
    );
  const rows = await rowsOf(
    services,
    cases.filter(({ turns }) => turns === undefined),
  );
  if (rows.length === 0)
    throw new InputError('No reviewed case matches, or none whose spans are still stored.', 404);
  const known = services.config.catalogue.findByKey(metric ?? '');
  // The labels are of the recorded outputs, so the dataset names no flow to call.
  const settings = { type: 'raw' as const, ...(known && { metrics: [known.name] }) };
  const dataset = await changeOrCreate(services.db, id, { rows }, settings, by);
  return { dataset, cases: rows.length, leftOut: cases.length - rows.length };
}
