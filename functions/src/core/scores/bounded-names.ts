import type { RowScores } from './observations.js';
import type { Score } from './score.js';

/** What is past a bound is counted together under this name. */
export const OTHER = '(other)';
/** How many names of its scores, and how many categories of one score, a metric has counted apart. */
export const MAX_SCORE_NAMES = 50;
export const MAX_CATEGORIES = 50;

/** The one rule for names that users' data makes: a list takes the first that come, and ends in `OTHER` once one has not fitted. */
export function admit(list: string[], names: string[], bound: number): string[] {
  if (list.length > bound) return list;
  const all = [...new Set([...list, ...names])];
  return all.length > bound ? [...all.slice(0, bound), OTHER] : all;
}

/** Gives a function that says whether a score's name is among the first that it has met of that metric. */
export function createNameBound(): (score: Score) => boolean {
  const lists = new Map<string, string[]>();
  return ({ metric, name }) => {
    const list = lists.get(metric) ?? [];
    if (name === undefined || list.includes(name)) return true;
    const longer = admit(list, [name], MAX_SCORE_NAMES);
    lists.set(metric, longer);
    return longer.includes(name);
  };
}

/** The rows of a run, with each score past its metric's first names called `OTHER`. */
export function* withBoundedNames<Row extends RowScores>(rows: Iterable<Row>): Generator<Row> {
  const isApart = createNameBound();
  for (const row of rows) {
    yield row.scores.every(isApart)
      ? row
      : { ...row, scores: row.scores.map((score) => (isApart(score) ? score : { ...score, name: OTHER })) };
  }
}

export function tooManyScoreNames(metric: string): string {
  return `"${metric}" gives its scores more than ${MAX_SCORE_NAMES} names, so the rest are counted together as "${metric}/${OTHER}". Use fixed names, and put what varies in \`reason\` or \`details\`.`;
}

/** A warning for each of these score keys that stands for several names. */
export function scoreNameWarnings(aggregates: { metric: string }[]): string[] {
  const suffix = `/${OTHER}`;
  const keys = new Set(aggregates.map(({ metric }) => metric).filter((key) => key.endsWith(suffix)));
  return [...keys].map((key) => tooManyScoreNames(key.slice(0, -suffix.length)));
}
