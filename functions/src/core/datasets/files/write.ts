import { stringify } from 'csv-stringify/sync';
import type { FileFormat } from '../dataset.js';
import { type Row, ROW_COLUMNS } from '../row.js';
import { toCell } from './cells.js';

/** A table that is safe to open in a spreadsheet. `undefined` is an empty cell, and what is not text is JSON. */
export function toCsv(columns: readonly string[], records: readonly unknown[][], delimiter = ','): string {
  const text = toCsvLines([columns, ...records], delimiter);
  // Excel reads a file without a byte-order mark in the system's code page, which only ASCII survives.
  return Buffer.byteLength(text) === text.length ? text : `\uFEFF${text}`;
}

/** Further lines of such a table. */
export function toCsvLines(records: readonly (readonly unknown[])[], delimiter = ','): string {
  return stringify(
    records.map((record) => record.map(toCell)),
    // Where a spreadsheet splits at semicolons, an unquoted one could start a cell with a formula.
    { delimiter, quoted_match: /[,;|\t\r\n]|^\s|\s$/ },
  );
}

/** Writes rows so that `parseRows` reads them back. */
export function formatRows(rows: readonly Row[], format: FileFormat): string {
  if (format === 'json') return `${JSON.stringify(rows, null, 2)}\n`;
  if (format === 'jsonl') return rows.map((row) => `${JSON.stringify(row)}\n`).join('');
  const used = new Set(['testCaseId']);
  for (const row of rows) for (const name of Object.keys(row)) used.add(name);
  const columns = [...new Set([...ROW_COLUMNS.filter((name) => used.has(name)), ...used])];
  const records = rows.map((row) =>
    columns.map((name) => (Object.hasOwn(row, name) ? row[name] : undefined)),
  );
  return toCsv(columns, records, format === 'tsv' ? '\t' : ',');
}
