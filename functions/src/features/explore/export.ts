// An export goes by when a score was committed, not by when its trace began. So the next one brings every late score.
import { z } from 'zod';
import { toCsv, toCsvLines } from '../../core/datasets/files/write.js';
import { EXPORT_COLUMNS, type ExportRow } from '../../core/scores/export-columns.js';
import { FEEDBACK } from '../../core/scores/feedback.js';
import { scoreKey } from '../../core/scores/keys.js';
import type { Score } from '../../core/scores/score.js';
import { InputError } from '../../core/support/errors.js';
import { own } from '../../core/support/json.js';
import type { Services } from '../../platform/services.js';
import { type IndexedCase, type IndexEntry, OLDEST, type Position } from '../case-index/entry.js';
import { readNewestFirst } from '../case-index/read.js';
import { readyIndex } from '../traces/build-index.js';
import { checkFilter, lookUpNames } from '../traces/check-filter.js';
import { formatCursor, parseCursor } from '../traces/cursor.js';
import { createMatcher, traceFilterSchema } from '../traces/filter.js';
import { describeUnlisted } from './trace-breakdown.js';

/** Of characters, which may take three bytes each of the 32 MB that a function may answer with. */
const MAX_PAGE_LENGTH = 8_000_000;
const PAGE_MS = 8000;

export const exportQuerySchema = traceFilterSchema.omit({ q: true }).extend({
  allCases: z.stringbool().optional().describe('Gives a case that has no score a row too.'),
  format: z
    .enum(['jsonl', 'csv'])
    .optional()
    .describe('Gives the page as `text`, to be joined with the other pages.'),
  // When the last export began to read; then, within an export, when this one did and how far it has got.
  cursor: z
    .string()
    .regex(/^\d{1,16}(_\d{1,16}_\d[\d.e+-]*_[0-9a-f]{32})?$/, 'expected a cursor that an export gave')
    .optional(),
});

export const exportPageSchema = z.object({
  columns: z.array(
    z.object({ name: z.string(), type: z.enum(['text', 'number', 'boolean', 'time', 'value']) }),
  ),
  rows: z.array(z.record(z.string(), z.union([z.string(), z.number(), z.boolean(), z.null()]))),
  count: z.number().describe('How many rows the page has.'),
  text: z.string().optional().describe('With `format`. `rows` is then empty.'),
  nextCursor: z.string().optional().describe('Present while this export has more pages.'),
  resumeCursor: z
    .string()
    .optional()
    .describe(
      'On the last page. A later export that starts from it gets the traces that have changed since.',
    ),
  warnings: z.array(z.string()),
});
type ExportPage = z.infer<typeof exportPageSchema>;

function rowsOfCase(
  entry: IndexEntry,
  each: IndexedCase,
  scores: (Score | undefined)[],
  dimensions: string[],
): ExportRow[] {
  const startedAt = new Date(entry.time).toISOString();
  // To the microsecond, so that the later of two rows for one score is always the greater.
  const micros = String(entry.changedAt % 1000).padStart(3, '0');
  const updatedAt = new Date(Math.floor(entry.changedAt / 1000)).toISOString().replace('Z', `${micros}Z`);
  return scores.map((score) => {
    const isFeedback = score?.metric === FEEDBACK;
    const row: ExportRow = {
      traceId: entry.traceId,
      spanId: each.spanId,
      startedAt,
      flow: each.flow,
      metric: (score && (isFeedback ? score.name : scoreKey(score))) ?? null,
      state: score?.state ?? null,
      value: score?.value ?? null,
      passed: score?.passed ?? null,
      reasonCode: score?.code ?? null,
      metricVersion: score && !isFeedback ? score.version : null,
      scoredBy: score ? (isFeedback ? 'feedback' : 'metric') : null,
      release: each.release ?? null,
      label: each.label ?? null,
      model: each.model ?? null,
      userId: each.userId ?? null,
      sessionId: each.sessionId ?? null,
      sessionTurns: entry.turns ?? null,
      outermost: each.outermost,
      flowFailed: each.failed,
      latencyMs: each.latencyMs ?? null,
      inputTokens: each.inputTokens ?? null,
      outputTokens: each.outputTokens ?? null,
      cost: each.cost ?? null,
      updatedAt,
    } satisfies Record<keyof typeof EXPORT_COLUMNS, unknown>;
    for (const name of dimensions) row[name] = (own(each.dimensions, name) as string | undefined) ?? null;
    return row;
  });
}

function textOf(
  { columns, rows }: Pick<ExportPage, 'columns' | 'rows'>,
  format: 'jsonl' | 'csv',
  isFirst: boolean,
): string {
  if (format === 'jsonl') return rows.map((row) => `${JSON.stringify(row)}\n`).join('');
  const names = columns.map(({ name }) => name);
  const records = rows.map((row) => names.map((name) => row[name] ?? undefined));
  return isFirst ? toCsv(names, records) : toCsvLines(records);
}

export async function exportPage(
  services: Services,
  { cursor = '0', allCases, format, ...given }: z.output<typeof exportQuerySchema>,
): Promise<ExportPage> {
  const filter = await checkFilter(
    services,
    { origin: 'production', ...given },
    lookUpNames(services, { withSessions: true }),
  );
  const index = await readyIndex(services.db, filter);
  if (index.lacking) throw new InputError(`${index.lacking} Export again in a few minutes.`, 409);
  const [since = '0', began = String(index.readAt), ...place] = cursor.split('_');
  if (Number(since) > index.readAt)
    throw new InputError('The cursor lies in the future, so it is not from an export of this server.');
  const range = { ...filter, changedAfter: Number(since), before: parseCursor(place.join('_') || undefined) };

  const dimensions = Object.keys(services.config.dimensions ?? {});
  const columns = [
    ...Object.entries(EXPORT_COLUMNS).map(([name, type]) => ({ name, type })),
    ...dimensions.map((name) => ({ name, type: 'text' as const })),
  ];
  const match = createMatcher(filter);
  const deadline = Date.now() + PAGE_MS;
  const rows: ExportRow[] = [];
  let [length, unlisted] = [0, 0];
  const pageUpTo = (last: Position): ExportPage => ({
    columns,
    count: rows.length,
    ...(format ? { rows: [], text: textOf({ columns, rows }, format, place.length === 0) } : { rows }),
    ...(last === OLDEST
      ? { resumeCursor: began }
      : { nextCursor: `${since}_${began}_${formatCursor(last)}` }),
    warnings: unlisted > 0 ? [describeUnlisted(unlisted)] : [],
  });

  for await (const { entries, floor } of readNewestFirst(index, range)) {
    for (const entry of entries) {
      const cases = match(entry) ?? [];
      if (cases.length > 0) unlisted += entry.unlisted ?? 0;
      for (const each of cases) {
        const ofCase = rowsOfCase(
          entry,
          each,
          allCases && each.scores.length === 0 ? [undefined] : each.scores,
          dimensions,
        );
        rows.push(...ofCase);
        length += JSON.stringify(ofCase[0] ?? '').length * ofCase.length;
      }
      if (length > MAX_PAGE_LENGTH) return pageUpTo(entry);
    }
    if (Date.now() > deadline) return pageUpTo(floor);
  }
  return pageUpTo(OLDEST);
}
