import type { ComparedRun } from '../../core/comparisons/compare.js';
import { requireDone, type Run, type RunRow } from '../../core/runs/run.js';
import { withoutEvidence } from '../../core/scores/score.js';
import { InputError } from '../../core/support/errors.js';
import { digest } from '../../core/support/hash.js';
import { canonicalJson } from '../../core/support/json.js';
import { plural } from '../../core/support/text.js';
import type { Database } from '../../platform/firestore/database.js';
import { findRun } from '../runs/store/runs.js';
import { readRunRows } from '../runs/store/shards.js';

/** Two such runs must fit in a function's memory, beside its other requests. */
const MAX_SCORES = 200_000;

const fingerprint = (value: unknown): string | undefined =>
  value === undefined ? undefined : digest(canonicalJson(value), 12);

/** A finished run with only what comparing needs, so that two large ones fit in memory. */
export async function readComparedRun(db: Database, idOrName: string): Promise<ComparedRun & { run: Run }> {
  const run = requireDone(await findRun(db, idOrName));
  if (run.rows * run.aggregates.length > MAX_SCORES) {
    throw new InputError(
      `Run ${run.id} has over ${plural(MAX_SCORES, 'score')}, too many to compare here. Use \`tracegrade compare\`.`,
      413,
    );
  }
  const rows = [];
  for await (const page of readRunRows(db, run.id)) {
    for (const { id, input, output, cost, scores } of page) {
      rows.push({
        id,
        input: fingerprint(input),
        output: fingerprint(output),
        cost,
        scores: scores.map(withoutEvidence),
      });
    }
  }
  return { run, rows, metricVersions: run.metricVersions };
}

/** The first repetition of each of these rows. */
export async function readRowsById(db: Database, runId: string, ids: string[]): Promise<Map<string, RunRow>> {
  const rows = new Map<string, RunRow>();
  const wanted = new Set(ids);
  if (wanted.size === 0) return rows;
  for await (const page of readRunRows(db, runId)) {
    for (const row of page) if (wanted.delete(row.id)) rows.set(row.id, row);
    if (wanted.size === 0) break;
  }
  return rows;
}
