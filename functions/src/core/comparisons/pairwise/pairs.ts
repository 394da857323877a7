// Which rows of two runs can be held against each other.
import type { RunRow } from '../../runs/run.js';
import { fractionOf } from '../../support/hash.js';
import { canonicalJson } from '../../support/json.js';
import { plural } from '../../support/text.js';

/** The first of these are a random sample of all, and the same one each time. */
function inRandomOrder(ids: string[]): string[] {
  return ids
    .map((id) => ({ id, order: fractionOf(`pair:${id}`) }))
    .sort((a, b) => a.order - b.order)
    .map(({ id }) => id);
}

type Paired = Pick<RunRow, 'id' | 'input' | 'output'>;

/** The ids of the rows that have an output in both runs and the same input, and what to say of the rest. */
export function findPairs(
  baseline: readonly Paired[],
  candidate: readonly Paired[],
): { ids: string[]; warnings: string[] } {
  const [before, after] = [firstOfEach(baseline), firstOfEach(candidate)];
  const shared = [...after.keys()].filter((id) => before.has(id));
  const answered = shared.filter(
    (id) => before.get(id)?.output !== undefined && after.get(id)?.output !== undefined,
  );
  const ids = answered.filter(
    (id) => canonicalJson(before.get(id)?.input) === canonicalJson(after.get(id)?.input),
  );
  const lost = shared.filter(
    (id) => before.get(id)?.output !== undefined && after.get(id)?.output === undefined,
  ).length;
  const unshared = before.size + after.size - 2 * shared.length;
  const warnings = [
    unshared > 0 && `Not judged: ${plural(unshared, 'row')} that only one run has.`,
    answered.length < shared.length &&
      `Not judged: ${plural(shared.length - answered.length, 'row')} without an output in one of the runs. On ${lost} of them, only the candidate has none.`,
    ids.length < answered.length &&
      `Not judged: ${plural(answered.length - ids.length, 'row')} whose input differs between the runs.`,
    before.size < baseline.length || after.size < candidate.length
      ? 'Only the first repetition of each row is judged.'
      : false,
  ];
  return { ids: inRandomOrder(ids), warnings: warnings.filter((warning) => typeof warning === 'string') };
}

export function firstOfEach<T extends { id: string }>(rows: readonly T[]): Map<string, T> {
  return new Map(rows.toReversed().map((row) => [row.id, row]));
}
