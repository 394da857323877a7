import type { Command } from 'commander';
import { addExamples, wholeNumber } from '../options.js';
import { addServerOptions, connected, type QueryOptions } from '../server/options.js';
import { addFilterOptions } from '../traces/filter-options.js';
import type { SessionOptions } from './print.js';

export function addSessionCommands(program: Command): void {
  const command = addServerOptions(program.command('sessions [sessionId]'));
  addFilterOptions(command, 'search', 'origin', 'sessionId')
    .description("list production's conversations, or show one as a chat with its scores")
    .option(
      '--sort <name>',
      'the worst first by this metric, feedback, turns, cost or latencyMs (default: the newest)',
    )
    .option('--limit <count>', 'how many', wholeNumber(1, 500), 20)
    .option('--cursor <cursor>', 'continue an earlier list')
    .option('--json', 'print JSON')
    .action((sessionId: string | undefined, options: QueryOptions<SessionOptions>) =>
      connected(options, async ({ client }) => {
        const { listSessions, showSession } = await import('./print.js');
        await (sessionId === undefined
          ? listSessions(client, options)
          : showSession(client, sessionId, options));
      }),
    );
  addExamples(
    command,
    'sessions --failing goal_completion',
    'sessions --where tenant=acme --sort cost',
    'sessions chat-4711',
  );
}
