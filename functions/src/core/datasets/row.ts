import { z } from 'zod';
import { caseSchema } from '../cases/case.js';
import { InputError } from '../support/errors.js';
import { digest } from '../support/hash.js';
import { asText, canonicalJson, isObject } from '../support/json.js';
import { cap, plural, saysMissing } from '../support/text.js';
import { deeperThan } from '../traces/values.js';
import { isConversation, readTurns } from './conversation.js';
import { MAX_ID_LENGTH, MAX_NESTING, MAX_ROWS } from './limits.js';

/** One row of a dataset. Any other column is kept as it is. */
export const rowSchema = z.looseObject({
  testCaseId: z.string().min(1).max(MAX_ID_LENGTH),
  // These are Genkit's columns, in its order. A row may have any other field of a case too.
  ...caseSchema.pick({ input: true, output: true, context: true, reference: true, error: true }).shape,
  traceIds: z.array(z.string()).optional(),
});
export type Row = z.infer<typeof rowSchema>;

export const ROW_COLUMNS: readonly string[] = Object.keys(rowSchema.shape);

/** A row as someone wrote it: it may have no id yet, and one text where a list belongs. */
export type RawRow = Record<string, unknown>;

export interface RawRows {
  rawRows: RawRow[];
  /** Names a row's place in a message, such as "line 3". */
  placeOf: (index: number) => string;
  /** What was left out of a file, or may have been meant otherwise. */
  warnings?: string[];
}

/** What is not an object is a bare input. */
export function toRawRow(value: unknown): RawRow {
  return isObject(value) ? value : { input: value };
}

interface RowOptions {
  placeOf?: RawRows['placeOf'];
  /** Ids that a derived id must avoid, when the rows join others. */
  taken?: { has(id: string): boolean };
}

/**
 * Checks raw rows and gives each an id. A derived id is a hash of the input and its occurrence number, so that two runs
 * of one file pair up. Rows with no input all hash alike, and so pair by position.
 */
export function toRows(
  rawRows: readonly RawRow[],
  { placeOf = (index) => `row ${index + 1}`, taken }: RowOptions = {},
): Row[] {
  if (rawRows.length > MAX_ROWS) throw new InputError(`The limit is ${plural(MAX_ROWS, 'row')}.`, 413);
  checkNesting(rawRows, placeOf);
  const firstUse = new Map<string, number>();
  const checked = rawRows.map((rawRow, index) => {
    const fail = (problem: string): never => {
      throw new InputError(`${placeOf(index)}: ${problem}`);
    };
    const id = givenId(rawRow.testCaseId, fail);
    if (id !== undefined) {
      const first = firstUse.get(id);
      if (first !== undefined) fail(`testCaseId "${cap(id, 80)}" is already used by ${placeOf(first)}.`);
      firstUse.set(id, index);
    }
    return { id, columns: columnsOf(rawRow, fail) };
  });

  const occurrences = new Map<string, number>();
  const deriveId = (input: unknown): string => {
    const stem = input === undefined ? 'row' : digest(canonicalJson(input), 12);
    for (let count = (occurrences.get(stem) ?? 0) + 1; ; count++) {
      const id = `${stem}-${count}`;
      if (firstUse.has(id) || taken?.has(id)) continue;
      occurrences.set(stem, count);
      return id;
    }
  };
  // "Yes" is another case after other turns, and must not take the id that it had in an earlier selection of traces.
  const asked = (row: RawRow): unknown => {
    if (isConversation(row)) return [row.goal, row.persona, readTurns(row).map(({ input }) => input)];
    return row.caseKey && row.history ? [row.input, row.history] : row.input;
  };
  return checked.map(({ id, columns }) => ({ testCaseId: id ?? deriveId(asked(columns)), ...columns }));
}

type Fail = (problem: string) => never;

function givenId(id: unknown, fail: Fail): string | undefined {
  if (id === undefined || id === null || id === '') return undefined;
  if (typeof id !== 'string' && typeof id !== 'number') return fail('testCaseId must be a text or a number.');
  if (String(id).length > MAX_ID_LENGTH) fail(`testCaseId is longer than ${MAX_ID_LENGTH} characters.`);
  return String(id);
}

/** Tables written as JSON have `null` in their empty cells, which for these three columns can only mean absent. */
function columnsOf(rawRow: RawRow, fail: Fail): RawRow {
  const { testCaseId, ...columns } = rawRow;
  for (const name of ['context', 'traceIds']) {
    const value = columns[name];
    if (value === undefined || value === null) delete columns[name];
    else if (!Array.isArray(value)) columns[name] = [value];
  }
  if (Array.isArray(columns.traceIds) && columns.traceIds.some((id) => typeof id !== 'string')) {
    fail('traceIds must be a list of texts.');
  }
  if (isError(columns.error)) columns.error = asText(columns.error);
  else delete columns.error;
  return columns;
}

/** Genkit reads any falsy error as none, and a table has such a value as text. */
export function isError(error: unknown): boolean {
  if (typeof error !== 'string') return Boolean(error);
  return !saysMissing(error) && !/^\s*(?:false|no|0|0\.0)\s*$/i.test(error);
}

export function checkNesting(rawRows: readonly RawRow[], placeOf: RawRows['placeOf']): void {
  const index = rawRows.findIndex((rawRow) => deeperThan(rawRow, MAX_NESTING));
  if (index >= 0)
    throw new InputError(`${placeOf(index)}: values are nested more than ${MAX_NESTING} levels deep.`);
}
