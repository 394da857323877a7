import { type Command, InvalidArgumentError, Option } from 'commander';
import type { Server } from './server/connect.js';

export interface ServerOptions {
  url?: string;
  config?: string;
  data?: string;
}

export function addConfigOption(command: Command): Command {
  return command.option('--config <file>', 'the config file (default: tracegrade.config.{ts,js,mjs})');
}

/** For every command that calls `withServer`. */
export function addServerOptions(command: Command): Command {
  return addConfigOption(command)
    .addOption(
      new Option('--url <url>', 'a Tracegrade server; its key comes from TRACEGRADE_KEY').env(
        'TRACEGRADE_URL',
      ),
    )
    .option('--data <dir>', 'without --url, the folder of local data (default: .tracegrade)');
}

/** `withServer` from ./server/connect.js, loaded only when a command runs, so that `--help` stays quick. */
export async function connected<T>(options: ServerOptions, use: (server: Server) => Promise<T>): Promise<T> {
  return (await import('./server/connect.js')).withServer(options, use);
}

export function addExamples(command: Command, ...examples: string[]): Command {
  return command.addHelpText(
    'after',
    `\nExamples:\n${examples.map((each) => `  tracegrade ${each}`).join('\n')}`,
  );
}

/** Reads an option as a whole number within bounds. */
export function wholeNumber(min: number, max = Number.MAX_SAFE_INTEGER): (text: string) => number {
  return (text) => {
    if (/^\d+$/.test(text) && Number(text) >= min && Number(text) <= max) return Number(text);
    const bounds = max === Number.MAX_SAFE_INTEGER ? `of ${min} or more` : `from ${min} to ${max}`;
    throw new InvalidArgumentError(`Expected a whole number ${bounds}.`);
  };
}

const separator = process.argv.indexOf('--');

/** The arguments before `--`, which commander reads, and the app's command after it. */
export const ownArguments = separator < 0 ? process.argv : process.argv.slice(0, separator);
export const appCommand = separator < 0 ? [] : process.argv.slice(separator + 1);
