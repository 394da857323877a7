// A run's row keeps the case apart from its other columns. Metrics, mappings and files see the two as one.
import { caseSchema } from '../cases/case.js';
import type { Row } from '../datasets/row.js';
import type { CaseRow } from '../metrics/fields.js';
import { own } from '../support/json.js';
import { type RunRow, runRowSchema } from './run.js';

export type FlatRow = Row & CaseRow;

const CASE_FIELDS = new Map(Object.entries({ ...caseSchema.shape, mapped: runRowSchema.shape.mapped }));

/** A column `cost` is what the models cost only beside their `usage`. Otherwise it may be the price of anything. */
export function hasModelCost({ usage, absent }: Record<string, unknown>): boolean {
  return Array.isArray(usage) && own(absent, 'cost') === undefined;
}

export function toRunRow({ testCaseId, traceIds, ...fields }: Row): RunRow {
  const row: RunRow & Record<string, unknown> = { id: testCaseId, traceIds, scores: [] };
  const columns: [string, unknown][] = [];
  for (const [name, value] of Object.entries(fields)) {
    // A file may have a column `model` or `latencyMs` that means something else.
    const isField = CASE_FIELDS.get(name)?.safeParse(value).success;
    if (isField && (name !== 'cost' || hasModelCost(fields))) row[name] = value;
    else columns.push([name, value]);
  }
  if (columns.length > 0) row.columns = Object.fromEntries(columns);
  return row;
}

const RUN_ONLY_FIELDS = new Set(['id', 'repetition', 'awaitsTarget', 'awaitsTrace', 'scores', 'columns']);

export function flatten(row: RunRow): FlatRow {
  const flat: FlatRow = { testCaseId: row.id, ...row.columns };
  // Several times as fast as a rest pattern, and this runs twice for each row.
  for (const name in row) if (!RUN_ONLY_FIELDS.has(name)) flat[name] = row[name as keyof RunRow];
  return flat;
}
