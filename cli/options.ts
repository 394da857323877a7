import { type Command, InvalidArgumentError } from 'commander';

export function addConfigOption(command: Command): Command {
  return command.option('--config <file>', 'the config file (default: tracegrade.config.{ts,js,mjs})');
}

export function addExamples(command: Command, ...examples: string[]): Command {
  return command.addHelpText(
    'after',
    `\nExamples:\n${examples.map((each) => `  tracegrade ${each}`).join('\n')}`,
  );
}

/** Reads an option that may repeat. */
export function append(value: string, before: string[] = []): string[] {
  return [...before, value];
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

/** Stricter than `Number`, which reads an empty variable in a CI script as 0. */
export function isDecimal(text: string): boolean {
  return /^[+-]?(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?$/i.test(text.trim()) && Number.isFinite(Number(text));
}

export function decimal(text: string): number {
  if (isDecimal(text)) return Number(text);
  throw new InvalidArgumentError('Expected a number with a decimal point, such as 0.8.');
}
