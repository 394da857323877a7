import type { Command } from 'commander';
import { wholeNumber } from '../options.js';
import { addFilterOptions, type FilterOptions } from '../traces/filter-options.js';

export interface CaseOptions extends FilterOptions {
  maxRows: number;
}

/** The options that select cases from stored traces. `--maxRows` is spelt as Genkit spells it. */
export function addCaseOptions(command: Command, ...without: (keyof FilterOptions)[]): Command {
  return addFilterOptions(command, 'origin', ...without).option(
    '--maxRows <count>',
    'at most this many rows, the newest first',
    wholeNumber(1),
    100,
  );
}
