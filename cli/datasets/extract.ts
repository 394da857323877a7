import type { Extractors } from '../../functions/src/core/cases/extractors.js';
import { rowsOfCases } from '../../functions/src/core/datasets/cases.js';
import { type RawRow, type Row, toRows } from '../../functions/src/core/datasets/row.js';
import { InputError } from '../../functions/src/core/support/errors.js';
import { plural } from '../../functions/src/core/support/text.js';
import type { Client, RequestOf } from '../../sdk/client.js';
import { note } from '../output/print.js';
import { startProgress } from '../output/progress.js';
import { waitForBacklog } from '../server/connect.js';
import { filterOf } from '../traces/filter-options.js';
import type { CaseOptions } from './case-options.js';

const TRACES_PER_REQUEST = 1000;

type CaseQuery = RequestOf<'GET /api/v1/cases'>['query'];

async function fetchPage(
  client: Client,
  query: CaseQuery,
  own?: Extractors,
): Promise<{ rows: RawRow[]; nextCursor?: string }> {
  if (!own) return client.request('GET /api/v1/cases', { query });
  const { traces, nextCursor } = await client.request('GET /api/v1/cases/traces', { query });
  return { rows: await rowsOfCases(traces, own), nextCursor };
}

/**
 * The cases of stored traces, newest first. Where the working directory has `extractors` for the flow, they apply
 * in place of the server's.
 */
export async function extractRawRows(
  client: Client,
  flow: string | undefined,
  { maxRows, ...options }: CaseOptions,
  extractors?: Extractors,
): Promise<RawRow[]> {
  if (!(await waitForBacklog(client)))
    note('Some traces are still being processed, and may be missing here.');
  const own = (flow === undefined ? extractors?.size : extractors?.has(flow)) ? extractors : undefined;

  const progress = startProgress('Extracting cases');
  const rawRows: RawRow[] = [];
  let cursor: string | undefined;
  do {
    // One row more than is wanted shows whether the limit cut anything off.
    const limit = Math.min(TRACES_PER_REQUEST, maxRows + 1 - rawRows.length);
    const page = await fetchPage(client, { ...filterOf(options), flow, limit, cursor }, own);
    for (const rawRow of page.rows) rawRows.push(rawRow);
    progress.update(rawRows.length);
    cursor = page.nextCursor;
  } while (cursor !== undefined && rawRows.length <= maxRows);
  progress.end();

  if (rawRows.splice(maxRows).length > 0) {
    note(
      `Stopped at the newest ${plural(maxRows, 'row')}, but more traces match. Raise --maxRows to get them.`,
    );
  }
  const failed = rawRows.filter(({ extractorError }) => extractorError !== undefined);
  if (failed[0])
    note(`An extractor failed on ${plural(failed.length, 'row')}: ${String(failed[0].extractorError)}`);
  return rawRows;
}

/** The same with ids, as Genkit's files have them: a row for every trace, without the figures of its call. */
export async function extractRows(...selection: Parameters<typeof extractRawRows>): Promise<Row[]> {
  const rawRows = await extractRawRows(...selection);
  return toRows(
    rawRows.map(({ flow, caseKey, model, inputTokens, outputTokens, usage, cost, latencyMs, ...row }) => row),
  );
}

/** The cases of production's traces, of which there must be some. */
export async function extractProduction(
  client: Client,
  options: CaseOptions,
  extractors: Extractors,
): Promise<RawRow[]> {
  const rawRows = await extractRawRows(
    client,
    options.flow,
    { ...options, origin: 'production' },
    extractors,
  );
  if (rawRows.length === 0)
    throw new InputError('No stored trace matches. "tracegrade traces" lists what there is.');
  return rawRows;
}
