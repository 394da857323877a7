// What the rows of a run can be grouped by. The server and the table of a run's page both go by this.
import { asText, isObject, own } from '../support/json.js';
import { cap } from '../support/text.js';
import type { RunRow } from './run.js';

const FIELDS = ['model', 'reference', 'input', 'output'] as const;

/** A row's columns, its dimensions, and those fields of its case that may repeat. `input.topic` is a part of one. */
export function groupableOf(row: RunRow): Record<string, unknown> {
  const fields = FIELDS.flatMap((name) => (row[name] === undefined ? [] : [[name, row[name]] as const]));
  const named = Object.entries({ ...row.dimensions, ...row.columns, ...Object.fromEntries(fields) });
  const parts = named.flatMap(([name, value]) =>
    isObject(value) ? Object.entries(value).map(([key, part]) => [`${name}.${key}`, part] as const) : [],
  );
  return Object.fromEntries([...parts, ...named]);
}

/** Null for a row without a value, as an empty cell is. */
export function groupKeyOf(groupable: Record<string, unknown>, by: string): string | null {
  const value = own(groupable, by) ?? '';
  return value === '' ? null : cap(asText(value), 200);
}
