import { InvalidArgumentError } from 'commander';

/** Stricter than `Number`, which reads an empty variable in a CI script as 0. */
function isDecimal(text: string): boolean {
  return /^[+-]?(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?$/i.test(text.trim()) && Number.isFinite(Number(text));
}

export function decimal(text: string): number {
  if (isDecimal(text)) return Number(text);
  throw new InvalidArgumentError('Expected a number with a decimal point, such as 0.8.');
}

/** "0,5" is refused: as a category it would silently spoil every mean. */
export function reviewValue(text: string): boolean | number | string {
  if (/^(true|pass)$/i.test(text)) return true;
  if (/^(false|fail)$/i.test(text)) return false;
  return isDecimal(text.replace(',', '.')) ? decimal(text) : text;
}
