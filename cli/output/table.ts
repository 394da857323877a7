import { cap } from '../../functions/src/support/text.js';
import { plain, type Style, styled } from './print.js';

export type Cell = string | number | undefined | { text: string; style?: Style };

const MAX_CELL_LENGTH = 100;

function textOf(cell: Cell): string {
  const text = typeof cell === 'object' ? cell.text : String(cell ?? '');
  return cap(plain(text).replace(/\s+/g, ' '), MAX_CELL_LENGTH);
}

export function printTable(header: string[], rows: Cell[][]): void {
  const lines = [header.map((text): Cell => ({ text, style: 'bold' })), ...rows];
  const widths = header.map((_, column) =>
    lines.reduce((widest, line) => Math.max(widest, textOf(line[column]).length), 0),
  );
  const format = (cell: Cell, column: number): string =>
    styled(typeof cell === 'object' ? cell.style : undefined, textOf(cell).padEnd(widths[column] ?? 0));
  process.stdout.write(lines.map((line) => `${line.map(format).join('  ').trimEnd()}\n`).join(''));
}
