import { InputError } from '../../functions/src/support/errors.js';
import { plural } from '../../functions/src/support/text.js';
import type { Client, ResponseOf } from '../../sdk/client.js';
import { note, print, printJson } from '../output/print.js';
import { waitForBacklog } from '../server/connect.js';

export async function erase(
  client: Client,
  traceIds: string[],
  { userId, json }: { userId?: string; json?: boolean },
): Promise<void> {
  if ((traceIds.length === 0) === (userId === undefined))
    throw new InputError('Give trace ids, or --user-id, and not both.');
  if (userId !== undefined && !(await waitForBacklog(client))) {
    note("Some traces are not processed yet, and may be this user's. Run this again later.");
  }
  const body = userId === undefined ? { traceIds } : { userId };
  const pages: ResponseOf<'POST /api/v1/erasures'>[] = [];
  do pages.push(await client.request('POST /api/v1/erasures', { body }));
  while (pages.at(-1)?.more);

  const erased = pages.flatMap((page) => page.erased);
  const datasets = pages.flatMap((page) => page.datasets);
  const runs = pages.flatMap((page) => page.runs);
  if (json) return printJson({ erased, datasets, runs });
  print(`Erased ${plural(erased.length, 'trace')}.`);
  for (const { datasetId, versions, testCaseIds } of datasets) {
    print(
      `The dataset ${datasetId} still holds a copy, in version ${versions.join(', ')}: rows ${testCaseIds.join(', ')}`,
    );
  }
  for (const { runId, testCaseIds } of runs)
    print(`The run ${runId} still holds a copy: rows ${testCaseIds.join(', ')}`);
}
