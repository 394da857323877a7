import { scoreKey, type Score } from '../metrics/score.js';

/** A row of a run. Rows with one id are repetitions. */
export interface ScoredRow {
  id: string;
  scores: Score[];
}

/** What one score came to on one row, over its repetitions. They are not independent, so they count once. */
export interface Observation {
  /** Booleans, as 0 and 1, and numbers. */
  values: number[];
  /** Results of the pass rule, as 0 and 1. */
  passes: number[];
  categories: string[];
}

/** By score key, then by row id. A row that never got a value has no observation. */
export type Observations = Map<string, Map<string, Observation>>;

export function observe(observations: Observations, row: ScoredRow): void {
  for (const score of row.scores) {
    if (score.value === undefined) continue;
    const key = scoreKey(score);
    const byId = observations.get(key) ?? new Map<string, Observation>();
    const observation = byId.get(row.id) ?? { values: [], passes: [], categories: [] };
    observations.set(key, byId.set(row.id, observation));
    if (typeof score.value === 'string') observation.categories.push(score.value);
    else observation.values.push(Number(score.value));
    if (score.passed !== undefined) observation.passes.push(Number(score.passed));
  }
}
