import type { Command } from 'commander';
import type { Client } from '../../sdk/client.js';
import { connected, type ServerOptions } from '../options.js';
import { printJson } from '../output/print.js';

export type Options<Query> = ServerOptions & { json?: boolean } & Query;

/** Sends a command's own options to the server, and shows the answer. */
export function ask<Query, Answer>(
  { url, config, data, json, ...query }: Options<Query>,
  request: (client: Client, query: Query) => Promise<Answer>,
  show: (answer: Answer) => Promise<void> | void,
): Promise<void> {
  return connected({ url, config, data }, async ({ client }) => {
    const answer = await request(client, query as Query);
    if (json) printJson(answer);
    else await show(answer);
  });
}

export function addRangeOptions(command: Command): Command {
  return command
    .option('--flow <name>', 'only this flow')
    .option('--release <release>', 'only this release')
    .option('--from <time>', 'from this ISO date or time')
    .option('--to <time>', 'until before this ISO date or time')
    .option('--json', 'print JSON');
}
