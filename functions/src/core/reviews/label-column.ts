// Reads people's labels from a column of a run's rows, as they type them into a sheet.
import type { LabelledRow } from './labelled.js';
import type { ScoreValue } from '../scores/score.js';
import { InputError } from '../support/errors.js';
import { isObject, own } from '../support/json.js';
import { cap, looseName, saysMissing, suggest } from '../support/text.js';

const WORDS = new Map([
  ...['true', 'yes', 'y', 'pass', 'passed'].map((word) => [word, true] as const),
  ...['false', 'no', 'n', 'fail', 'failed'].map((word) => [word, false] as const),
]);

function field(fields: unknown, name: string): unknown {
  const [same] = isObject(fields)
    ? Object.keys(fields).filter((key) => looseName(key) === looseName(name))
    : [];
  return own(fields, name) ?? (same === undefined ? undefined : own(fields, same));
}

/** `human.faithfulness` is a part of the column `human`, unless a column has that whole name. */
function cellOf(fields: unknown, column: string): unknown {
  const dot = column.indexOf('.');
  return (
    field(fields, column) ??
    (dot > 0 ? cellOf(field(fields, column.slice(0, dot)), column.slice(dot + 1)) : undefined)
  );
}

export function labelCell({ reference, columns }: LabelledRow, column: string): unknown {
  return cellOf({ reference, ...columns }, column);
}

function readLabel(cell: unknown, fail: (problem: string) => never): ScoreValue[] {
  if (cell === undefined || cell === null) return [];
  // Several people may have labelled one row.
  if (Array.isArray(cell)) return cell.flatMap((each) => readLabel(each, fail));
  if (typeof cell === 'boolean' || typeof cell === 'number') return [cell];
  if (typeof cell !== 'string')
    return fail(
      'expected true or false, a number or a category, and not an object. Name one of its fields, after a dot.',
    );
  const text = cell.trim();
  if (saysMissing(text)) return [];
  if (/^[+-]?\d+,\d+$/.test(text)) return fail(`write "${text}" with a decimal point.`);
  return [WORDS.get(text.toLowerCase()) ?? (/^[+-]?(\d+\.?\d*|\.\d+)$/.test(text) ? Number(text) : text)];
}

/** Checks every row first, so that a mistake shows before anything is paid for. Gives the reader of one row's labels. */
export function labelReader(rows: LabelledRow[], column: string): (row: LabelledRow) => ScoreValue[] {
  const failOn =
    (row: LabelledRow) =>
    (problem: string): never => {
      throw new InputError(`The label "${cap(column, 80)}" of row ${cap(row.id, 80)}: ${problem}`);
    };
  const read = (row: LabelledRow): ScoreValue[] => readLabel(labelCell(row, column), failOn(row));
  const kinds = new Map<string, { row: LabelledRow; value: ScoreValue }>();
  for (const row of rows) {
    for (const value of read(row)) {
      const kind = value === 0 || value === 1 ? 'either' : typeof value;
      if (!kinds.has(kind)) kinds.set(kind, { row, value });
    }
  }
  if (kinds.size === 0) {
    const columns = [...new Set(rows.slice(0, 1000).flatMap(({ columns = {} }) => Object.keys(columns)))];
    const why = columns.includes(column) ? 'It is empty in every row.' : suggest(column, columns);
    throw new InputError(`No row has a label in "${cap(column, 80)}". ${why}`);
  }
  // One slip of the pen must not turn yes and no into categories.
  const odd = kinds.get('string') ?? kinds.get('number');
  const other =
    kinds.get('boolean') ?? (kinds.has('string') ? (kinds.get('number') ?? kinds.get('either')) : undefined);
  if (odd && other)
    failOn(odd.row)(
      `${JSON.stringify(odd.value)} is not of the same kind as ${JSON.stringify(other.value)} in row ${cap(other.row.id, 80)}. Leave a cell empty where there is no label.`,
    );
  return kinds.has('boolean') ? (row) => read(row).map(Boolean) : read;
}
