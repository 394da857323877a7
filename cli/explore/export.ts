import { readFile } from 'node:fs/promises';
import { InputError } from '../../functions/src/core/support/errors.js';
import { own } from '../../functions/src/core/support/json.js';
import { plural } from '../../functions/src/core/support/text.js';
import type { Client, ResponseOf } from '../../sdk/client.js';
import { reasonOf } from '../files/reason.js';
import { writeOutputFile } from '../files/write.js';
import { note, printJson } from '../output/print.js';
import { startProgress } from '../output/progress.js';
import { type FilterOptions, filterOf } from '../traces/filter-options.js';

export type ExportPage = ResponseOf<'GET /api/v1/export'>;
type ExportFormat = 'jsonl' | 'csv' | 'parquet';

export interface ExportOptions extends FilterOptions {
  output: string;
  outputFormat?: ExportFormat;
  cursor?: string;
  cursorFile?: string;
  allCases?: boolean;
  json?: boolean;
}

function formatOf({ output, outputFormat }: ExportOptions): ExportFormat {
  const ending = /\.(jsonl|ndjson|csv|parquet)$/i.exec(output)?.[1]?.toLowerCase();
  const format = outputFormat ?? (ending === 'ndjson' ? 'jsonl' : (ending as ExportFormat | undefined));
  if (format) return format;
  throw new InputError(
    `${output}: expected a name that ends in .jsonl, .csv or .parquet, or --output-format.`,
  );
}

async function readCursor(path: string): Promise<string | undefined> {
  const text = await readFile(path, 'utf8').catch((error: unknown) => {
    if (own(error, 'code') !== 'ENOENT') throw new InputError(`Cannot read ${path}: ${reasonOf(error)}.`);
  });
  const cursor = text?.trim() || undefined;
  if (cursor === undefined || /^\d+$/.test(cursor)) return cursor;
  throw new InputError(`${path} holds no cursor of an export. Name a new file to export everything.`);
}

async function* textsOf(pages: AsyncIterable<ExportPage>): AsyncGenerator<string> {
  for await (const { text = '' } of pages) yield text;
}

export async function exportScores(client: Client, options: ExportOptions): Promise<void> {
  const { output, cursorFile, allCases } = options;
  const format = formatOf(options);
  const query = {
    ...filterOf(options),
    allCases: allCases ? 'true' : undefined,
    format: format === 'parquet' ? undefined : format,
  };
  const progress = startProgress('Rows');
  let cursor = cursorFile === undefined ? options.cursor : await readCursor(cursorFile);
  let rows = 0;
  let failure: unknown;
  async function* readPages(): AsyncGenerator<ExportPage> {
    for (let more = true; more;) {
      const page = await client
        .request('GET /api/v1/export', { query: { ...query, cursor } })
        .catch((error: unknown) => {
          throw (failure = error);
        });
      for (const warning of page.warnings) note(`Warning: ${warning}`);
      progress.update((rows += page.count));
      cursor = page.nextCursor ?? page.resumeCursor;
      more = page.nextCursor !== undefined;
      yield page;
    }
  }

  const pieces =
    format === 'parquet' ? (await import('./parquet.js')).toParquet(readPages()) : textsOf(readPages());
  // What the server refused is no fault of the file.
  await writeOutputFile(output, pieces).catch((error: unknown) =>
    Promise.reject((failure ?? error) as Error),
  );
  progress.end();
  // Only now, so that the next export repeats one that failed.
  if (cursorFile !== undefined) await writeOutputFile(cursorFile, `${cursor}\n`);
  if (options.json) return printJson({ output, rows, cursor });
  note(`Wrote ${plural(rows, 'row')} to ${output}.`);
  if (cursorFile === undefined) note(`To get only what changes from now on, add --cursor ${cursor}`);
}
