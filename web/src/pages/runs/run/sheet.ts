// A run's rows as a sheet, filtered and sorted.
import { scoreColumns } from '../../../../../functions/src/core/runs/columns.js';
import { groupableOf, groupKeyOf } from '../../../../../functions/src/core/runs/grouping.js';
import type { RunRow } from '../../../../../functions/src/core/runs/run.js';
import { OTHER, withBoundedNames } from '../../../../../functions/src/core/scores/bounded-names.js';
import { findScore, scoreKey } from '../../../../../functions/src/core/scores/keys.js';
import type { Score, ScoreValue } from '../../../../../functions/src/core/scores/score.js';
import { asText } from '../../../../../functions/src/core/support/json.js';
import type { View } from '../../../lib/view.js';
import { compareValues } from '../../../scores/values.js';

export const TEXT_FIELDS = ['input', 'output', 'reference'] as const;

/** Scores past the bound on names get no column, and show when their row is opened. */
export function scoreKeys(rows: RunRow[]): string[] {
  const columns = scoreColumns([...withBoundedNames(rows)]).filter(({ name }) => name !== OTHER);
  return columns.map(scoreKey).sort();
}

const SHOWN = new Map<string, (row: RunRow, scores: Score[]) => boolean>([
  ['failing', (_, scores) => scores.some(({ passed }) => passed === false)],
  ['errored', (_, scores) => scores.some(({ state }) => state === 'errored')],
  ['skipped', (_, scores) => scores.some(({ state }) => state === 'skipped')],
  ['error', ({ error }) => error !== undefined],
]);

function sortValue(row: RunRow, sort: string): ScoreValue | undefined {
  if (sort.startsWith('score:')) return findScore(row.scores, sort.slice('score:'.length))?.value;
  const field = TEXT_FIELDS.find((name) => name === sort);
  if (field) return row[field] === undefined ? undefined : asText(row[field]).slice(0, 200);
  if (sort === 'cost') return row.cost;
  return sort === 'latency' ? row.latencyMs : row.id;
}

export function arrange(rows: RunRow[], { q, show, metric, sort, order, by, group }: View): RunRow[] {
  const sought = q?.trim().toLowerCase();
  const isShown = SHOWN.get(show ?? '');
  const kept = rows.filter((row) => {
    if (by && group && JSON.stringify(groupKeyOf(groupableOf(row), by)) !== group) return false;
    if (isShown && !isShown(row, metric ? [findScore(row.scores, metric) ?? []].flat() : row.scores))
      return false;
    return (
      !sought ||
      [row.id, row.input, row.output, row.reference, row.error, row.columns].some((value) =>
        asText(value).toLowerCase().includes(sought),
      )
    );
  });
  if (!sort) return kept;
  return kept
    .map((row) => ({ row, value: sortValue(row, sort) }))
    .sort((a, b) => compareValues(a.value, b.value, order === 'descending'))
    .map(({ row }) => row);
}
