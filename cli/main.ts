#!/usr/bin/env node
import { Command, CommanderError } from 'commander';
import { messageOf } from '../functions/src/support/errors.js';
import { addAccessCommands } from './access/commands.js';
import { addRunCommands } from './runs/commands.js';
import { addFlowCommands } from './flows/commands.js';
import { addDatasetCommands } from './datasets/commands.js';
import { addMetricCommands } from './metrics/commands.js';
import { addJudgingCommands } from './judging/commands.js';
import { addInsightCommands } from './insights/commands.js';
import { addDeployCommands } from './deploy/commands.js';
import { ownArguments } from './options.js';
import { note } from './output/print.js';
import { readPackageJson } from './package.js';
import { addServerCommands } from './server/commands.js';
import { addTraceCommands } from './traces/commands.js';

const COULD_NOT_RUN = 2;

function exitCodeOf(error: unknown): number {
  if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : COULD_NOT_RUN;
  note(`Error: ${messageOf(error)}`);
  if (process.env.TRACEGRADE_DEBUG) console.error(error);
  return COULD_NOT_RUN;
}

// A user's metric may leave one behind, and that must not end a server or a run.
process.on('unhandledRejection', (error) =>
  note(`A promise was rejected and nothing handled it: ${messageOf(error)}`),
);
// `tracegrade traces | head` closes the pipe early, which is no fault.
process.stdout.on('error', () => undefined);

const program = new Command('tracegrade')
  .description(
    'Scores what LLM apps do in production.\nExit codes: 0 done, 1 a gate failed, 2 bad input or it could not run.',
  )
  .version(readPackageJson<{ version: string }>('package.json').version)
  .exitOverride();

for (const add of [
  addServerCommands,
  addTraceCommands,
  addRunCommands,
  addFlowCommands,
  addDatasetCommands,
  addMetricCommands,
  addJudgingCommands,
  addInsightCommands,
  addAccessCommands,
  addDeployCommands,
]) {
  add(program);
}

await program.parseAsync(ownArguments).catch((error: unknown) => (process.exitCode = exitCodeOf(error)));
// Google's clients and users' code keep sockets and timers open, so the process is ended once its output is out.
process.stderr.write('', () => process.stdout.write('', () => process.exit()));
