import type { ReactNode } from 'react';
import type { FilterText } from '../../../functions/src/core/filters/filter.js';
import { client } from '../api/client.js';
import { announce } from '../components/announcement.js';
import { ExportButton } from '../components/export-button.js';
import type { TextFile } from '../lib/files.js';

/** A tab holds the whole file before it saves it. */
const MAX_LENGTH = 200_000_000;

async function fetchScores(filter: FilterText, format: 'csv' | 'jsonl'): Promise<TextFile> {
  let text = '';
  let cursor: string | undefined;
  do {
    const page = await client.request('GET /api/v1/export', { query: { ...filter, format, cursor } });
    text += page.text ?? '';
    if (text.length > MAX_LENGTH)
      throw new Error(
        'These are too many scores for a browser. Narrow the filter, or use "tracegrade export".',
      );
    for (const warning of page.warnings) announce(warning);
    cursor = page.nextCursor;
  } while (cursor);
  return { name: `scores.${format}`, text };
}

export function ExportScores({ filter }: { filter: FilterText }): ReactNode {
  return (
    <ExportButton formats={['csv', 'jsonl'] as const} fetchFile={(format) => fetchScores(filter, format)}>
      One row for each score of the {!filter.origin && 'production '}cases that match these filters. For
      Parquet, or for only what is new since the last time, use <code>tracegrade export</code>.
    </ExportButton>
  );
}
