import type { Run } from '../../functions/src/runs/run.js';
import { InputError, messageOf } from '../../functions/src/support/errors.js';
import type { PreparedGates } from '../insights/check-gates.js';
import { printJson } from '../output/print.js';
import type { Server } from '../server/connect.js';
import type { OutputOptions } from './options.js';
import { writeResults } from './output.js';
import type { Outcome } from './pass.js';
import { noteProblems, printSummary, summaryJson } from './summary.js';

function whyWorthless({ aggregates, rows, rowsFailed, target }: Run): string | undefined {
  if (aggregates.some(({ scored }) => scored > 0)) return undefined;
  if (target !== undefined && rowsFailed === rows) return `${target} failed on every row.`;
  return aggregates.some(({ errored }) => errored > 0)
    ? 'No row was scored: every score that was tried errored.'
    : undefined;
}

/** Writes and prints a finished run, and sets the exit code. */
export async function report(
  server: Server,
  outcome: Outcome,
  options: OutputOptions,
  gates?: PreparedGates,
): Promise<void> {
  const { run, rows } = outcome;
  if (options.output !== undefined) {
    await writeResults(options.output, { rows, metricVersions: run.metricVersions }, options).catch(
      (error: unknown) => {
        throw new InputError(`${messageOf(error)} The results are stored: tracegrade runs export ${run.id}`);
      },
    );
  }
  noteProblems(run, rows);
  if (!options.json) printSummary(server, run);
  const checked = await gates?.check(outcome);
  const verdict = checked?.gates && checked;
  if (options.json) printJson({ ...summaryJson(server, run), ...verdict });
  if (verdict?.passed === false) process.exitCode = 1;
  const why = verdict ? undefined : whyWorthless(run);
  if (why) throw new InputError(why);
}
