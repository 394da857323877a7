import { type Command, Option } from 'commander';
import type { RunRequest } from '../../functions/src/core/runs/run.js';
import { InputError } from '../../functions/src/core/support/errors.js';
import { addGateOptions, type GateOptions } from '../comparisons/gates.js';
import { addCaseOptions, type CaseOptions } from '../datasets/case-options.js';
import { append, decimal, wholeNumber } from '../options.js';
import type { ServerOptions } from '../server/options.js';

export interface SpendingOptions {
  dryRun?: boolean;
  force?: boolean;
  json?: boolean;
}

export interface OutputOptions {
  output?: string;
  outputFormat?: 'json' | 'csv';
  json?: boolean;
}

/** Of every command that evaluates rows. */
export interface PassOptions extends ServerOptions, SpendingOptions, OutputOptions {
  context?: Record<string, unknown>;
}

/** Of every command that makes a new run. */
export interface RunOptions
  extends
    PassOptions,
    GateOptions,
    CaseOptions,
    Pick<
      RunRequest,
      | 'name'
      | 'map'
      | 'run'
      | 'joinOn'
      | 'judge'
      | 'repetitions'
      | 'labels'
      | 'labelThreshold'
      | 'commit'
      | 'branch'
    > {
  evaluators?: string[];
  batchSize?: number;
  fromTraces?: boolean;
  waitForTraces?: boolean;
}

export function addRepeatable(command: Command, flags: string, description: string): Command {
  return command.option(flags, description, append);
}

export function addOutputOptions(command: Command): Command {
  return command
    .option('-o, --output <file>', 'write every row with its scores to this file')
    .addOption(
      new Option(
        '--output-format <format>',
        'the format of that file (default: by its ending, else json)',
      ).choices(['json', 'csv']),
    );
}

export function addPassOptions(command: Command): Command {
  return addOutputOptions(command)
    .option('--json', 'print the summary as JSON')
    .option('--dry-run', 'say how many calls, tokens and dollars it would take, and do nothing')
    .option('-f, --force', 'do not ask before a large paid run');
}

export function addRunOptions(command: Command): Command {
  command.option(
    '-e, --evaluators <names>',
    "metrics or Prompt flow folders, with commas between (default: the config's and the app's)",
    append,
  );
  addPassOptions(
    addRepeatable(
      command,
      '--map <input=source>',
      "fill a metric's input, as in 'groundtruth=${data.answer}'; may repeat",
    ),
  )
    .option('--judge <model>', "another of the config's judges")
    .option(
      '--batchSize <count>',
      "rows under way at once (default: 8 with a flow, else the config's budget.concurrency)",
      wholeNumber(1),
    )
    .option('--repetitions <count>', 'evaluate each row this many times', wholeNumber(1, 100))
    .option(
      '--wait-for-traces',
      'wait for the trace of each call, which tells its cost (default: with a gate on cost)',
    )
    .option(
      '--labels <column>',
      "people's labels on some rows: gives each metric's agreement and corrected mean",
    )
    .option('--label-threshold <number>', 'from which a numeric label counts as a pass', decimal)
    .option('--name <name>', 'a name for the run, by which --baseline and compare find it')
    .option('--commit <sha>', 'the commit to record (default: from git)')
    .option('--branch <name>', 'the branch to record (default: from git)');
  return addGateOptions(addTraceOptions(command));
}

function addTraceOptions(command: Command): Command {
  command.option(
    '--from-traces',
    "take the rows from production's traces, each case once; these select among them:",
  );
  const first = command.options.length;
  const filters = addCaseOptions(command).options.slice(first);
  return command.hook('preAction', () => {
    const given = filters.find((option) => command.getOptionValueSource(option.attributeName()) === 'cli');
    if (given && !command.getOptionValue('fromTraces'))
      throw new InputError(`${given.long} needs --from-traces.`);
  });
}

export function addJoinOptions(command: Command): Command {
  return command
    .option('--run <run>', "score this earlier run's outputs; the rows, if any, are its ground truth")
    .option('--join-on <column>', 'pair the two by this column (default: by testCaseId, else by position)');
}
