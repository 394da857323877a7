import type { Command } from 'commander';
import { addExamples, wholeNumber } from '../options.js';
import { addServerOptions } from '../server/options.js';
import type { CompareOptions } from './compare.js';

export function addComparisonCommands(program: Command): void {
  const compare = addServerOptions(program.command('compare <baseline> <candidate>'))
    .description('compare two runs row by row; each is an id, a name or an --output file')
    .option('--rows <count>', 'how many of the rows that got worse to show', wholeNumber(0), 10)
    .option('--pairwise [criterion]', 'also ask the judge which output is the better, in both orders')
    .option('--pairs <count>', 'with --pairwise, judge only this many rows, drawn at random', wholeNumber(1))
    .option('-f, --force', 'do not ask before many judge calls')
    .option('--markdown <file>', 'write a summary for a pull request')
    .option('--json', 'print JSON, with every changed and unpaired row')
    .action(async (baseline: string, candidate: string, options: CompareOptions) =>
      (await import('./compare.js')).compare(baseline, candidate, options),
    );
  addExamples(
    compare,
    'compare main new-prompt',
    'compare before.json after.json --json',
    'compare main new-prompt --pairwise',
  );
}
