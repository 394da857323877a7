// The flags that select stored traces, which are the same on every command that takes them.
import { type Command, Option } from 'commander';
import type { FilterText } from '../../functions/src/core/filters/filter.js';
import { HAS } from '../../functions/src/core/filters/has.js';
import { append } from '../options.js';

export interface FilterOptions extends Omit<FilterText, 'q'> {
  search?: string;
}

function filterOptions(): Record<keyof FilterOptions, Option> {
  return {
    flow: new Option('--flow <name>', 'only cases of this flow'),
    where: new Option(
      '--where <condition>',
      "only those that meet this, such as tenant=acme, 'quality<0.1' or thumbs=false; may repeat",
    ).argParser(append),
    search: new Option('--search <text>', 'only those whose input or output holds this text'),
    label: new Option('--label <label>', 'only those with this label'),
    release: new Option('--release <release>', 'only those of this release'),
    sessionId: new Option('--session-id <id>', 'only those of this session'),
    userId: new Option('--user-id <id>', 'only those of this user'),
    failing: new Option('--failing <metric>', 'only those that missed the pass rule of this metric'),
    has: new Option('--has <what>', 'only those with this; `error` is a flow that failed').choices(HAS),
    origin: new Option('--origin <origin>', 'what caused them').choices(['production', 'run', 'evaluator']),
    from: new Option('--from <time>', 'only those started at or after this ISO time'),
    to: new Option('--to <time>', 'only those started before this ISO time'),
  };
}

export function addFilterOptions(command: Command, ...without: (keyof FilterOptions)[]): Command {
  for (const [name, option] of Object.entries(filterOptions()))
    if (!without.includes(name as keyof FilterOptions)) command.addOption(option);
  return command;
}

/** The filter among a command's options, as the API takes it. */
export function filterOf(options: FilterOptions): FilterText {
  const { flow, where, search, label, release, sessionId, userId, failing, has, origin, from, to } = options;
  return { flow, label, release, sessionId, userId, origin, failing, has, where, q: search, from, to };
}
