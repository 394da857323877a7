import { z } from 'zod';
import { caseRecordSchema } from '../../core/cases/record.js';
import { reviewSchema } from '../../core/scores/review.js';
import { InputError } from '../../core/support/errors.js';
import { route } from '../../platform/http/route.js';
import { describeSample } from '../case-index/read.js';
import { readyIndex } from './build-index.js';
import { countCandidates, rankOf } from './candidates.js';
import { checkFilter, checkSort, lookUpNames } from './check-filter.js';
import type { Subject } from './conditions.js';
import { cursorSchema } from './cursor.js';
import { casesToShow, type TraceFilter, traceFilterSchema } from './filter.js';
import { findTraces, type FoundTrace, searchedSchema } from './find.js';
import { entryOf } from './index-entry.js';
import { arrivalIfMisdated, shownCases, traceSummarySchema } from './record.js';
import { textMatchSchema } from './search.js';

const listedTraceSchema = traceSummarySchema.extend({
  traceId: z.string(),
  cases: z.array(caseRecordSchema).describe('All of them, outermost first, whatever the filter.'),
  matching: z
    .array(z.string())
    .describe('The `spanId` of each case that meets the filter. With `sort`, the worst comes first.'),
  matches: z.array(textMatchSchema).optional().describe('With `q`: the first match in each field.'),
  feedback: z.array(reviewSchema.pick({ metric: true, value: true, spanId: true })).optional(),
  arrivedAt: z
    .number()
    .optional()
    .describe('Where `start` lies over a day after it. The list then goes by this.'),
});

function toListed(
  { record, cases, matches }: FoundTrace,
  filter: TraceFilter,
  sort?: Subject,
): z.infer<typeof listedTraceSchema>[] {
  const { traceId, summary, reviews = [] } = record;
  if (!summary) return [];
  const { llm, ...shown } = summary;
  const matching = casesToShow(record, cases, filter).map(({ spanId }) => spanId);
  if (sort) {
    const ranks = new Map(entryOf(record)?.cases.map((each) => [each.spanId, rankOf(sort, each)]));
    matching.sort((a, b) => (ranks.get(b) ?? 0) - (ranks.get(a) ?? 0) || 0);
  }
  const feedback = reviews.flatMap(({ source, metric, value, spanId }) =>
    source === 'feedback' ? { metric, value, spanId } : [],
  );
  return [
    {
      traceId,
      ...shown,
      cases: shownCases(record),
      matching,
      matches,
      feedback: feedback.length > 0 ? feedback : undefined,
      arrivedAt: arrivalIfMisdated(record),
    },
  ];
}

export const listRoute = route({
  endpoint: 'GET /api/v1/traces',
  summary: 'Lists traces that have LLM work, the newest or the worst first',
  role: 'read',
  query: traceFilterSchema.extend({
    sort: z
      .string()
      .optional()
      .describe('A metric, feedback, `cost` or `latencyMs`, whose worst come first.'),
    count: z.stringbool().optional().describe('Also counts all that match.'),
    limit: z.coerce.number().int().min(1).max(500).default(50),
    cursor: cursorSchema.optional(),
  }),
  response: z.object({
    traces: z.array(listedTraceSchema),
    nextCursor: z.string().optional().describe('Absent on the last page. An empty page may still have one.'),
    total: z.number().optional().describe('With `count` or `sort`, and without `q`: how many match in all.'),
    exact: z
      .boolean()
      .optional()
      .describe('Beside `total`. False if that, or the order, rests on only some of the traces.'),
    searched: searchedSchema.optional(),
    warnings: z.array(z.string()).optional(),
  }),
  async handle({ query: { sort: sortName, count, limit, cursor, ...given } }, services) {
    const names = lookUpNames(services);
    const filter = await checkFilter(services, given, names);
    if (count && filter.q !== undefined)
      throw new InputError('A search cannot be counted ahead. Leave out `count`, and follow its cursor.');
    const sort = sortName === undefined ? undefined : await checkSort(sortName, names);
    const found = await findTraces(services, filter, { limit, cursor, sort });
    const { nextCursor, searched, warnings } = found;
    let { counted } = found;
    if (count && !counted) {
      const index = await readyIndex(services.db, filter);
      counted = await countCandidates(index, filter);
      if (index.lacking) warnings.push(index.lacking);
      if (counted.share < 1) warnings.push(`The total is an estimate. ${describeSample(counted.share)}`);
    }
    return {
      traces: found.traces.flatMap((each) => toListed(each, filter, sort)),
      nextCursor,
      total: counted && counted.total / counted.share,
      exact: counted && warnings.length === 0,
      searched,
      warnings: warnings.length > 0 ? warnings : undefined,
    };
  },
});
