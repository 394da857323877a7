import { existsSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { addEstimates, describeEstimate } from '../../functions/src/core/metrics/estimate.js';
import { digest } from '../../functions/src/core/support/hash.js';
import { plural } from '../../functions/src/core/support/text.js';
import { writeOutputFile } from '../files/write.js';
import { note, print, printJson } from '../output/print.js';
import { startProgress } from '../output/progress.js';
import type { ConnectedServer } from '../server/connect.js';
import { HOME, prepareHome } from '../server/local-data.js';
import { type FilterOptions, filterOf } from '../traces/filter-options.js';

export interface BackfillOptions extends FilterOptions {
  monitor?: string;
  metrics: boolean;
  retryErrors?: boolean;
  dryRun?: boolean;
  restart?: boolean;
  rate: number;
  json?: boolean;
}

const MAX_PAGE = 200;

export async function backfill(
  { client, kind, url }: ConnectedServer,
  options: BackfillOptions,
): Promise<void> {
  const { monitor, metrics, retryErrors, dryRun, rate } = options;
  const request = {
    monitor,
    ...filterOf(options),
    retryErrors,
    dryRun,
    metrics: metrics ? undefined : false,
  };
  const bookmark = join(
    HOME,
    `backfill-${digest(JSON.stringify([kind === 'remote' && url, request]), 12)}.txt`,
  );
  let cursor = !options.restart && existsSync(bookmark) ? readFileSync(bookmark, 'utf8') : undefined;
  if (cursor) note('Resuming an interrupted backfill. If the config has changed since, add --restart.');

  const total = { traces: 0, expired: 0, scores: 0, judging: addEstimates([]) };
  const progress = startProgress('Traces');
  const started = Date.now();
  do {
    await sleep(Math.max(0, started + (total.traces / rate) * 1000 - Date.now()));
    const page = await client.request('POST /api/v1/backfill', {
      body: { ...request, cursor, limit: Math.min(rate, MAX_PAGE) },
    });
    for (const count of ['traces', 'expired', 'scores'] as const) total[count] += page[count];
    total.judging = addEstimates([total.judging, page.judging]);
    cursor = page.nextCursor;
    if (cursor && !dryRun) {
      prepareHome();
      await writeOutputFile(bookmark, cursor);
    }
    progress.update(total.traces);
  } while (cursor);
  progress.end();
  rmSync(bookmark, { force: true });

  if (options.json) return printJson({ dryRun: dryRun ?? false, ...total });
  if (!metrics)
    print(
      `Read ${plural(total.traces, 'trace')}, and ${dryRun ? 'would bring' : 'brought'} their dimensions, costs and feedback up to date.`,
    );
  else
    print(
      `Read ${plural(total.traces, 'trace')}, and ${dryRun ? 'would make' : 'made'} ${plural(total.scores, 'metric call')}, with ${describeEstimate(total.judging)}.`,
    );
  if (total.expired > 0)
    print(`The spans of ${plural(total.expired, 'trace')} have expired, so their scores stay as they are.`);
  if (total.judging.calls > 0 && !dryRun)
    print("Judged scores are pending until the server gets to them, within the monitors' daily budget.");
}
