import { describeCost, formatDollars } from '../../functions/src/core/scores/format.js';
import { textOf } from '../../functions/src/core/cases/turns.js';
import { cap, plural } from '../../functions/src/core/support/text.js';
import type { Client, ResponseOf } from '../../sdk/client.js';
import { formatScores, formatTime } from '../output/format.js';
import { note, print, printJson, printTable } from '../output/print.js';
import { printMonitors } from '../output/monitors.js';
import { type FilterOptions, filterOf } from '../traces/filter-options.js';

type Session = ResponseOf<'GET /api/v1/sessions/:sessionId'>;

export interface SessionOptions extends FilterOptions {
  sort?: string;
  limit: number;
  cursor?: string;
  json?: boolean;
}

export async function listSessions(client: Client, options: SessionOptions): Promise<void> {
  const { q, origin, ...filter } = filterOf(options);
  const { sort, limit, cursor } = options;
  const page = await client.request('GET /api/v1/sessions', { query: { ...filter, sort, limit, cursor } });
  if (options.json) return printJson(page);
  const { sessions, total, nextCursor, warnings } = page;
  for (const warning of warnings) note(`Warning: ${warning}`);
  if (total === 0)
    return print('No sessions match. A session is made of the traces that carry one session id.');
  printTable(
    ['Session', 'Last turn', 'Flow', 'Opening', 'Turns', 'Failed', 'Cost', 'Scores'],
    sessions.map((session) => [
      session.sessionId,
      formatTime(session.end),
      session.flow,
      cap(session.opening ?? '', 40),
      session.turns,
      session.errors,
      describeCost(session),
      formatScores(session.scores),
    ]),
  );
  print(`${plural(total, 'session')} in all.`);
  if (nextCursor) note(`There are more: add --cursor ${nextCursor}`);
}

function printReviews(reviews: Session['reviews']): void {
  for (const { source, by, metric, value, comment } of reviews) {
    const who = source === 'review' ? `Review by ${by}` : 'Feedback';
    print(`  ${who}: ${metric}=${value}${comment ? ` (${comment})` : ''}`);
  }
}

function printSaid(role: string, value: unknown): void {
  if (value === undefined) return;
  for (const [at, line] of textOf(value).split(/\r?\n/).entries())
    print(`  ${(at === 0 ? `${role}:` : '').padEnd(11)}${line}`);
}

/** What the monitors of sessions make of it. */
export function printSessionScores(session: Session): void {
  const { sessionId, turns, scores, monitors, dueAt, warnings } = session;
  print(`\nSession ${sessionId}, of ${plural(turns.length, 'turn')}`, 'bold');
  for (const warning of warnings) print(`  ${warning}`, 'yellow');
  if (monitors.length === 0) print("  No monitor with `per: 'session'` watches its flow.");
  if (dueAt !== undefined)
    print(`  It has new turns, and is scored at about ${formatTime(dueAt)} if no more come.`, 'yellow');
  const unscored = monitors
    .flatMap(({ metrics }) => metrics)
    .filter((name) => dueAt === undefined && !scores.some(({ metric }) => metric === name));
  if (monitors.length + scores.length > 0) printMonitors({ monitors, scores, outdated: unscored });
}

export async function showSession(
  client: Client,
  sessionId: string,
  { flow, json }: Pick<SessionOptions, 'flow' | 'json'>,
): Promise<void> {
  const session = await client.request('GET /api/v1/sessions/:sessionId', {
    params: { sessionId },
    query: { flow },
  });
  if (json) return printJson(session);
  for (const [
    at,
    { traceId, start, cost, input, output, error, scores, reviews },
  ] of session.turns.entries()) {
    const facts = [formatTime(start), `trace ${traceId}`, cost === undefined ? [] : formatDollars(cost)];
    print(`${at === 0 ? '' : '\n'}Turn ${at + 1} (${facts.flat().join(', ')})`, 'bold');
    printSaid('User', input);
    printSaid('Assistant', output);
    if (error !== undefined) print(`  Failed: ${error}`, 'red');
    if (scores.length > 0)
      print(`  ${formatScores(scores)}`, scores.some(({ passed }) => passed === false) ? 'red' : 'dim');
    printReviews(reviews);
  }
  printSessionScores(session);
  printReviews(session.reviews);
  if (session.cost !== null) print(`  Its turns cost ${describeCost(session)}.`);
}
