import { withoutEvidence } from '../../metrics/score.js';
import { requireDone, type Run, type RunRow } from '../../runs/run.js';
import type { ComparedRun } from '../../stats/compare.js';
import type { Database } from '../../store/database.js';
import { findRun } from '../../store/runs/runs.js';
import { readRunRows } from '../../store/runs/shards.js';
import { InputError } from '../../support/errors.js';
import { digest } from '../../support/hash.js';
import { canonicalJson } from '../../support/json.js';
import { plural } from '../../support/text.js';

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
    for (const { id, input, output, scores } of page) {
      rows.push({
        id,
        input: fingerprint(input),
        output: fingerprint(output),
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
