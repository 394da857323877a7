import type { Failure, Finding } from '../../functions/src/core/diagnosis/diagnosis.js';
import { formatUtc } from '../../functions/src/core/support/time.js';
import type { Client } from '../../sdk/client.js';
import { type Cell, note, print, printJson, printTable } from '../output/print.js';
import { type FilterOptions, filterOf } from '../traces/filter-options.js';

export interface DiagnoseOptions extends FilterOptions {
  baseline?: string;
  candidate?: string;
  since?: string;
  baselineRun?: string;
  candidateRun?: string;
  json?: boolean;
}

const FAILURES_SHOWN = 10;

function printPair({ failing, passing, sameInput, steps }: NonNullable<Finding['pair']>): void {
  print(
    `\nA trace with the first finding, beside ${sameInput ? 'one with the same input' : 'a similar one'} that went well:`,
    'bold',
  );
  printTable(
    ['', 'Step', failing, passing],
    steps.map(({ name, differs, ...step }): Cell[] => [differs ? '*' : '', name, step.failing, step.passing]),
  );
}

function printFailures(failures: Failure[], hasSides: boolean): void {
  print('\nErrors, by step and message:', 'bold');
  printTable(
    [
      'Step',
      ...(hasSides ? ['Baseline', 'Candidate'] : ['Cases']),
      'Caught',
      'First seen',
      'Example',
      'Message',
    ],
    failures
      .slice(0, FAILURES_SHOWN)
      .map(({ step, baseline, candidate, caught, firstSeen, examples, message }) => [
        step,
        ...(hasSides ? [baseline, candidate] : [candidate]),
        caught,
        formatUtc(firstSeen),
        examples[0],
        message,
      ]),
  );
  if (failures.length > FAILURES_SHOWN) note(`--json lists ${failures.length - FAILURES_SHOWN} more.`);
}

export async function showDiagnosis(client: Client, metric: string, options: DiagnoseOptions): Promise<void> {
  const { baseline, candidate, since, baselineRun, candidateRun } = options;
  const { q, ...filter } = filterOf(options);
  const diagnosis = await client.request('GET /api/v1/diagnosis', {
    query: { ...filter, metric, baseline, candidate, since, baselineRun, candidateRun },
  });
  if (options.json) return printJson(diagnosis);
  const { summary, findings, conclusion, otherChanges, failures, warnings } = diagnosis;
  print(summary, 'bold');
  findings.forEach(({ text, examples }, at) => {
    print(`\n${at + 1}. ${text}`);
    if (examples.length > 0) print(`   Examples: ${examples.join(' ')}`, 'dim');
  });
  if (conclusion) print(`\n${conclusion}`);
  if (otherChanges.length > 0) print('\nThese changed too, and are not blamed:', 'bold');
  for (const { text } of otherChanges) print(`- ${text}`);
  if (findings[0]?.pair?.steps.length) printPair(findings[0].pair);
  if (failures.length > 0) printFailures(failures, diagnosis.baseline !== undefined);
  if (findings.length > 0)
    note('\nA finding says what goes with the change. Read its examples to see whether it is the cause.');
  for (const warning of warnings) note(`${diagnosis.exact ? 'Note' : 'Warning'}: ${warning}`);
}
