import { rowsOfCases, type SelectedCases } from '../../core/datasets/cases.js';
import type { RawRow } from '../../core/datasets/row.js';
import type { CaseSelection } from '../../core/datasets/selection.js';
import { InputError } from '../../core/support/errors.js';
import type { Services } from '../../platform/services.js';
import { checkFilter } from '../traces/check-filter.js';
import { type GivenFilter, traceFilterSchema } from '../traces/filter.js';
import { findTraces } from '../traces/find.js';
import { loadTraces } from '../traces/load.js';

const DEFAULT_LIMIT = 100;
/** A filter that few traces meet gives many empty pages, and a request has a minute. */
const SELECTING_MS = 30_000;

export async function selectPage(
  services: Services,
  { limit, cursor, ...given }: GivenFilter & { limit: number; cursor?: string },
): Promise<{ traces: SelectedCases[]; nextCursor?: string }> {
  const filter = await checkFilter(services, given);
  const page = await findTraces(services, filter, { limit, cursor, withSpans: true });
  const [lacking] = page.warnings;
  if (lacking) throw new InputError(lacking, 409);
  // A flow that ran inside another is a case of its own only when it is asked for, or when it alone meets a condition.
  const nestedToo = filter.flow !== undefined || filter.failing !== undefined;
  const isNarrowed = filter.q !== undefined || !!filter.conditions?.length;
  const chosen = new Map(
    page.traces.map(({ record, cases }) => {
      const outer = cases.filter(({ outermost }) => outermost);
      return [record, nestedToo || (isNarrowed && outer.length === 0) ? cases : outer];
    }),
  );
  const traces = (await loadTraces(services, [...chosen.keys()])).map(({ record, trace, settled }) => ({
    trace,
    settled,
    spanIds: chosen.get(record)?.map(({ spanId }) => spanId) ?? [],
  }));
  return { traces, nextCursor: page.nextCursor };
}

/** The newest cases of a selection, repeats included. `more` says that older traces were not looked at. */
export async function selectRows(
  services: Services,
  { limit = DEFAULT_LIMIT, ...given }: CaseSelection,
): Promise<{ rawRows: RawRow[]; more: boolean }> {
  const filter = traceFilterSchema.parse({ ...given, origin: given.origin ?? 'production' });
  const rawRows: RawRow[] = [];
  let cursor: string | undefined;
  const deadline = Date.now() + SELECTING_MS;
  do {
    // One case more than is wanted shows whether the limit cut anything off.
    const page = await selectPage(services, { ...filter, limit: limit + 1 - rawRows.length, cursor });
    for (const rawRow of await rowsOfCases(page.traces, services.config.extractors)) rawRows.push(rawRow);
    cursor = page.nextCursor;
  } while (cursor && rawRows.length <= limit && Date.now() < deadline);
  if (rawRows.length === 0) {
    const why = cursor
      ? 'None of the newest traces matches. Narrow the range of time.'
      : 'No stored trace matches.';
    throw new InputError(why, 404);
  }
  return { more: rawRows.splice(limit).length > 0 || cursor !== undefined, rawRows };
}
