/** Sums over the scores of one version of one metric. Tallies add up, so rollups can hold them. */
export interface Tally {
  metric: string;
  name?: string;
  version: string;
  scored: number;
  skipped: number;
  errored: number;
  pending: number;
  /** How many of the scored values are booleans, and how many numbers. The rest are categories. */
  booleans: number;
  numbers: number;
  /** Over booleans, as 0 and 1, and numbers. */
  sum: number;
  sumOfSquares: number;
  /** Scores that met, and that missed, the metric's pass rule. */
  passed: number;
  failed: number;
  categories: Map<string, number>;
}
