import type { z } from 'zod';
import { groupableOf, groupKeyOf } from '../../core/runs/grouping.js';
import { requireDone } from '../../core/runs/run.js';
import { belongsTo } from '../../core/scores/keys.js';
import { InputError } from '../../core/support/errors.js';
import { cap, suggest } from '../../core/support/text.js';
import type { Database } from '../../platform/firestore/database.js';
import { findRun } from '../runs/store/runs.js';
import { readRunRows } from '../runs/store/shards.js';
import { breakDown, type Breakdown, type breakdownOptionsSchema, isOwnOrder } from './breakdown.js';
import { CaseTable } from './case-table.js';

const MAX_COLUMNS_NAMED = 200;

export async function breakDownRun(
  db: Database,
  idOrName: string,
  { by, ...options }: z.infer<typeof breakdownOptionsSchema> & { by: string },
): Promise<Breakdown> {
  const run = requireDone(await findRun(db, idOrName));
  const { sort } = options;
  const keys = run.aggregates.map(({ metric }) => metric);
  if (sort !== undefined && !isOwnOrder(sort) && !keys.some((key) => belongsTo(key, sort)))
    throw new InputError(`sort: the run has no score "${cap(sort, 80)}". ${suggest(sort, keys)}`);

  const table = new CaseTable();
  const columns = new Set<string>();
  for await (const page of readRunRows(db, run.id)) {
    for (const row of page) {
      const groupable = groupableOf(row);
      for (const name in groupable) if (columns.size < MAX_COLUMNS_NAMED || name === by) columns.add(name);
      const { id, error, latencyMs, cost, scores } = row;
      const failed = error !== undefined;
      // The repetitions of a row are alike, as the turns of a session are.
      table.add([
        { key: groupKeyOf(groupable, by), cluster: id, isTraffic: true, failed, latencyMs, cost, scores },
      ]);
    }
  }
  if (!columns.has(by))
    throw new InputError(`by: no row of the run has a column "${cap(by, 80)}". ${suggest(by, [...columns])}`);
  const known = run.metricVersions.map((each) => ({ ...each, name: each.metric }));
  return { exact: true, by, ...breakDown(table, options, known) };
}
