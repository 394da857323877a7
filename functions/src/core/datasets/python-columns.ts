// pandas writes a list or a dict into a cell as Python prints it. An app may answer with just such a text, though.
import { isObject } from '../support/json.js';
import { parsePython } from '../support/python.js';
import { isBlank } from '../support/text.js';
import type { RawRow } from './row.js';

const LISTS = ['context', 'traceIds', 'toolCalls', 'history', 'turns'];

/** Replaces such texts in the named columns by their values. Gives a warning where they may have been meant as text. */
export function readPythonColumns(rows: RawRow[], names = [...LISTS, 'input', 'reference']): string[] {
  const valueIn = (row: RawRow, name: string): unknown =>
    typeof row[name] === 'string' ? parsePython(row[name]) : undefined;
  return names.flatMap((name) => {
    const texts = rows.filter((row) => typeof row[name] === 'string' && !isBlank(row[name]));
    if (LISTS.includes(name)) {
      for (const row of texts) row[name] = [valueIn(row, name)].find(Array.isArray) ?? row[name];
      return [];
    }
    // A list of plain values, as an input, is more likely a puzzle than what a flow takes.
    const fits = (value: unknown): boolean =>
      name === 'reference' ? value !== undefined : name === 'input' && isObject([value].flat()[0]);
    if (texts.length === 0 || !texts.every((row) => fits(valueIn(row, name)))) return [];
    // The output always stays text, so a reference that is to equal such a text must stay one too.
    if (name === 'reference' && rows.some((row) => valueIn(row, 'output') !== undefined)) return [];
    for (const row of texts) row[name] = valueIn(row, name);
    return `every "${name}" is a list or dict as Python writes it, and is read as one.`;
  });
}
