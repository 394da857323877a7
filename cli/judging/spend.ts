import type { Spend } from '../../functions/src/metrics/judges/spend.js';
import type { Client } from '../../sdk/client.js';
import { print, printJson } from '../output/print.js';
import { printTable } from '../output/table.js';

const count = (number: number): string => number.toLocaleString('en-US');

function cellsOf({ calls, inputTokens, outputTokens }: Spend, budget: number): string[] {
  const tokens = inputTokens + outputTokens;
  return [count(calls), `${count(tokens)} of ${count(budget)}`];
}

export async function showSpend(client: Client, options: { days: number; json?: boolean }): Promise<void> {
  const spend = await client.request('GET /api/v1/judging/spend', { query: { days: options.days } });
  if (options.json) return printJson(spend);
  const { days, budget, paused } = spend;
  printTable(
    ['Day (UTC)', 'Monitor calls', 'Monitor tokens', 'Run calls', 'Run tokens'],
    days.map(({ day, monitors, runs }) => [
      day,
      ...cellsOf(monitors, budget.monitorTokensPerDay),
      ...cellsOf(runs, budget.runTokensPerDay),
    ]),
  );
  if (paused) print(`Monitors have been paused since ${new Date(paused.at).toISOString()}.`, 'yellow');
}

export async function pauseMonitors(client: Client): Promise<void> {
  await client.request('POST /api/v1/monitors/pause');
  print(
    'Monitors are paused. Traces are still stored and scored by code; paid scores stay pending until you resume.',
  );
}

export async function resumeMonitors(client: Client): Promise<void> {
  await client.request('POST /api/v1/monitors/resume');
  print('Monitors are running. From the next sweep, pending scores are judged within the daily budget.');
}
