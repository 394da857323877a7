// Holds the cases that have a sign against the rest. Here side 1 is the side that did worse, and a larger value is worse.
import {
  type BySide,
  type Cohorts,
  momentsBySide,
  type Rows,
  type SideMoments,
  varianceOfSum,
} from './cohorts.js';
import { markRows, type Sign } from './signs.js';

/** The cases of one side that have the sign. */
export interface Holders {
  count: number;
  share: number;
  mean: number;
  /** The mean of the side's other cases. */
  rest: number;
  /** `mean` less `rest`, and how many cases that is worth. Both are 0 if all cases have the sign, or none. */
  gap: number;
  weight: number;
}

/** Each is a number of standard errors. */
export interface Evidence {
  /** Cases with the sign do worse than the rest. */
  goesWith: number;
  /** More cases have it on the worse side. */
  grew: number;
  /** They have fallen further behind the rest. */
  worsened: number;
}

export interface Contrast {
  sign: Sign;
  sides: BySide<Holders>;
  /** Over both sides. */
  gap: number;
  /** How much of the spread between cases the sign accounts for. */
  fit: number;
  /** As it would be if all cases were independent. The true evidence is no stronger. */
  roughly: Evidence;
}

/** Some of the cases, between which signs are compared. */
export interface Scope {
  cohorts: Cohorts;
  rows: Rows;
  totals: BySide<SideMoments>;
  contrast(sign: Sign): Contrast;
}

const ratio = (amount: number, variance: number): number => (variance > 0 ? amount / Math.sqrt(variance) : 0);

function holdersOf(count: number, sum: number, total: SideMoments): Holders {
  const mean = sum / count;
  const rest = (total.mean * total.count - sum) / (total.count - count);
  const weight = total.count && (count * (total.count - count)) / total.count;
  return { count, share: count / total.count, mean, rest, gap: weight && mean - rest, weight };
}

/** The variances of the four sums that the evidence rests on. */
type Variances = Record<'both' | 'worse' | 'grew' | 'worsened', number>;

function independentVariances([a, b]: BySide<Holders>, [first, second]: BySide<SideMoments>): Variances {
  const share = (a.count + b.count) / (first.count + second.count);
  return {
    both: a.weight * first.variance + b.weight * second.variance,
    worse: b.weight * second.variance,
    grew: share * (1 - share) * (1 / first.count + 1 / second.count),
    worsened: a.weight && b.weight && first.variance / a.weight + second.variance / b.weight,
  };
}

function evidenceOf([a, b]: BySide<Holders>, variances: Variances): Evidence {
  return {
    goesWith: Math.max(
      ratio(a.weight * a.gap + b.weight * b.gap, variances.both),
      ratio(b.weight * b.gap, variances.worse),
    ),
    grew: ratio(b.share - a.share, variances.grew),
    worsened: ratio(b.gap - a.gap, variances.worsened),
  };
}

export function createScope(cohorts: Cohorts, rows: Rows): Scope {
  const totals = momentsBySide(cohorts, rows);
  const isWithin = new Uint8Array(cohorts.cases.length);
  for (const row of rows) isWithin[row] = 1;
  type Sums = [count0: number, count1: number, sum0: number, sum1: number];
  // Many signs share a list.
  const known = new Map<number[], Sums>();
  function sumsOf(list: number[]): Sums {
    let sums = known.get(list);
    if (sums) return sums;
    known.set(list, (sums = [0, 0, 0, 0]));
    for (const row of list) {
      if (!isWithin[row]) continue;
      sums[cohorts.side[row] ? 1 : 0]++;
      sums[cohorts.side[row] ? 3 : 2] += cohorts.value[row] ?? 0;
    }
    return sums;
  }
  function contrast(sign: Sign): Contrast {
    const holders = (side: 0 | 1): Holders => {
      const total = totals[side];
      const count = sign.lists.reduce((all, list) => all + sumsOf(list)[side], 0);
      const sum = sign.lists.reduce((all, list) => all + sumsOf(list)[side ? 3 : 2], 0);
      return sign.isOthers
        ? holdersOf(total.count - count, total.mean * total.count - sum, total)
        : holdersOf(count, sum, total);
    };
    const sides = [holders(0), holders(1)] as const;
    const [a, b] = sides;
    return {
      sign,
      sides,
      gap: (a.weight * a.gap + b.weight * b.gap) / (a.weight + b.weight) || 0,
      fit: a.weight * Math.max(0, a.gap) ** 2 + b.weight * Math.max(0, b.gap) ** 2,
      roughly: evidenceOf(sides, independentVariances(sides, totals)),
    };
  }
  return { cohorts, rows, totals, contrast };
}

/**
 * The evidence that allows for clusters. Each variance is the larger of two estimates, since either one alone is too small
 * somewhere: the first for the turns of a session, and the second for a small group whose cases all agree.
 */
export function weighEvidence({ cohorts, rows, totals }: Scope, { sign, sides, gap }: Contrast): Evidence {
  const marks = markRows(sign, cohorts.cases.length);
  const share = (sides[0].count + sides[1].count) / rows.length;
  const over = (termOf: (side: 0 | 1, mark: number, residual: number) => number): number =>
    varianceOfSum(cohorts, rows, (row) => {
      const side = cohorts.side[row] ? 1 : 0;
      return termOf(side, marks[row] ?? 0, (cohorts.value[row] ?? 0) - totals[side].mean);
    });
  const plain = independentVariances(sides, totals);
  const clustered: Variances = {
    both: over((side, mark, residual) => (mark - sides[side].share) * residual),
    worse: over((side, mark, residual) => side * (mark - sides[side].share) * residual),
    grew: over((side, mark) => ((side ? 1 : -1) * (mark - share)) / totals[side].count),
    worsened:
      plain.worsened &&
      over((side, mark, residual) => {
        const apart = mark - sides[side].share;
        return ((side ? 1 : -1) * apart * (residual - gap * apart)) / sides[side].weight;
      }),
  };
  const larger = (name: keyof Variances): number => Math.max(plain[name], clustered[name]);
  return evidenceOf(sides, {
    both: larger('both'),
    worse: larger('worse'),
    grew: larger('grew'),
    worsened: larger('worsened'),
  });
}
