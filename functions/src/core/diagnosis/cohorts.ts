// The two sides of a diagnosis, as columns of numbers, and the difference between them.
import { t95 } from '../stats/distributions.js';
import { type Interval, ROUNDING } from '../stats/intervals.js';
import { addCount } from '../support/collections.js';
import { MAX_SESSION_TURNS } from '../support/field-limits.js';

export interface DiagnosedCase {
  /** Absent for a row of a run that has no trace. */
  traceId?: string;
  flow: string;
  time: number;
  /** The score, the latency or the cost. A pass is 1. Absent if the case has none. */
  value?: number;
  failed: boolean;
  /** Cases that share this are alike, as the turns of a session are. */
  cluster?: string;
  dimensions?: Record<string, string>;
  userId?: string;
  label?: string;
  release?: string;
  model?: string;
  /** The packed summary of its steps, if there is one. */
  steps?: string;
}

export interface Cohorts {
  /** Each has a value. Those of one cluster lie side by side, and a case's place here is its *row*. */
  cases: DiagnosedCase[];
  side: Uint8Array;
  value: Float64Array;
  cluster: Int32Array;
}

/** Rows in rising order. */
export type Rows = readonly number[];

export function allRows({ cases }: Cohorts): Rows {
  return [...cases.keys()];
}

/** The first list becomes side 0, and the second side 1. */
export function toCohorts(sides: [DiagnosedCase[], DiagnosedCase[]]): Cohorts {
  const listed = sides.flat();
  const sizes = new Map<string | undefined, number>();
  for (const { cluster } of listed) addCount(sizes, cluster, 1);
  const firstOf = new Map<string, number>();
  const clusters = listed.map(({ cluster }, at) => {
    // An id that an app gives to all its users names no session.
    if (cluster === undefined || (sizes.get(cluster) ?? 0) > MAX_SESSION_TURNS) return at;
    if (!firstOf.has(cluster)) firstOf.set(cluster, at);
    return firstOf.get(cluster) ?? at;
  });
  const order = [...listed.keys()].sort((a, b) => (clusters[a] ?? 0) - (clusters[b] ?? 0));
  const cases = order.map((at) => listed[at] as DiagnosedCase);
  return {
    cases,
    side: Uint8Array.from(order, (at) => Number(at >= sides[0].length)),
    value: Float64Array.from(cases, ({ value = NaN }) => value),
    cluster: Int32Array.from(order, (at) => clusters[at] ?? 0),
  };
}

/** The variance of a sum of terms with mean 0, which holds however alike the cases of one cluster are. */
export function varianceOfSum({ cluster }: Cohorts, rows: Rows, termOf: (row: number) => number): number {
  let [total, within, current] = [0, 0, -1];
  for (const row of rows) {
    if (cluster[row] !== current) {
      total += within * within;
      within = 0;
      current = cluster[row] ?? 0;
    }
    within += termOf(row);
  }
  return total + within * within;
}

export interface SideMoments {
  count: number;
  mean: number;
  /** Of single values. */
  variance: number;
  /** How many clusters of one size its cases are worth. */
  clusters: number;
}

export type BySide<T> = readonly [T, T];

export function momentsBySide(cohorts: Cohorts, rows: Rows, values = cohorts.value): BySide<SideMoments> {
  const of = (side: number): SideMoments => {
    const own = rows.filter((row) => cohorts.side[row] === side);
    const count = own.length;
    const mean = own.reduce((total, row) => total + (values[row] ?? 0), 0) / count;
    const variance = own.reduce((total, row) => total + ((values[row] ?? 0) - mean) ** 2, 0) / count;
    return {
      count,
      mean,
      variance: variance > (ROUNDING * 1e3 * mean) ** 2 ? variance : 0,
      clusters: count && count ** 2 / varianceOfSum(cohorts, own, () => 1),
    };
  };
  return [of(0), of(1)];
}

export interface Difference {
  sides: BySide<SideMoments>;
  /** Side 1's mean less side 0's. NaN if a side has no cases. */
  difference: number;
  /** The difference in standard errors. */
  z: number;
  interval: Interval;
  /** The interval leaves out 0. */
  isClear: boolean;
}

export function differenceOf(cohorts: Cohorts, rows: Rows, values = cohorts.value): Difference {
  const sides = momentsBySide(cohorts, rows, values);
  const exact = sides[1].mean - sides[0].mean;
  const difference = Math.abs(exact) <= ROUNDING * 1e3 * Math.abs(sides[0].mean) ? 0 : exact;
  const clusters = Math.min(sides[0].clusters, sides[1].clusters);
  if (clusters < 2) return { sides, difference, z: 0, interval: null, isClear: false };
  const spread = varianceOfSum(cohorts, rows, (row) => {
    const side = cohorts.side[row] ? 1 : 0;
    return ((side ? 1 : -1) * ((values[row] ?? 0) - sides[side].mean)) / sides[side].count;
  });
  // Where all pass, the spread is 0 by luck. This is about what one more failure on each side would add.
  const isShare = rows.every((row) => values[row] === 0 || Math.abs(values[row] ?? 0) === 1);
  const floor = isShare ? 1 / sides[0].clusters ** 2 + 1 / sides[1].clusters ** 2 : 0;
  const error = Math.sqrt((spread * clusters) / (clusters - 1) + floor);
  const half = t95(Math.round(clusters - 1)) * error;
  return {
    sides,
    difference,
    z: difference && difference / error,
    interval: [difference - half, difference + half],
    isClear: Math.abs(difference) > half,
  };
}
