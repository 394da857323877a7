// Finds when a value changed, by splitting the cases where the two parts differ most, and then each part again.
import { zAbove } from '../stats/distributions.js';
import { allRows, type DiagnosedCase, differenceOf, toCohorts } from './cohorts.js';

/** A side with fewer cases is too small to say anything about. */
export const MIN_SIDE = 20;
const CHANCE = 0.02;
const MAX_DEPTH = 4;

/** Places in the list of cases. The change lies between `at - 1` and `at`, and the next ones at `from` and `to`. */
export interface ChangePoint {
  from: number;
  at: number;
  to: number;
}

/** The chance that the best of all splits reaches this many standard errors where nothing changed (Miller and Siegmund). */
function chanceOfBest(z: number, count: number): number {
  const density = Math.exp(-(z ** 2) / 2) / Math.sqrt(2 * Math.PI);
  const span = 2 * Math.log(Math.max(2, count / MIN_SIDE - 1));
  return z < 2 ? 1 : density && density * ((z - 1 / z) * span + 4 / z);
}

/** `cases` have values, and are in order of time. The changes come in that order too. */
export function findChangePoints(cases: DiagnosedCase[]): ChangePoint[] {
  const sums = [0];
  for (const { value = 0 } of cases) sums.push((sums.at(-1) ?? 0) + value);
  const meanOf = (from: number, to: number): number => ((sums[to] ?? 0) - (sums[from] ?? 0)) / (to - from);

  /** In standard errors. */
  function strengthOf({ from, at, to }: ChangePoint): number {
    const cohorts = toCohorts([cases.slice(from, at), cases.slice(at, to)]);
    const { difference, z, sides, isClear } = differenceOf(cohorts, allRows(cohorts));
    const [a, b] = sides;
    // A short stretch of passes has no spread of its own, so it is also taken to have that of all the cases.
    const variance = (a.variance * a.count + b.variance * b.count) / (to - from);
    const plain = Math.abs(difference) / Math.sqrt(variance * (1 / a.clusters + 1 / b.clusters));
    return isClear ? Math.min(Math.abs(z), plain) : 0;
  }

  function findChange(from: number, to: number): number | undefined {
    const fitAt = (at: number): number =>
      ((meanOf(from, at) - meanOf(at, to)) ** 2 * (at - from) * (to - at)) / (to - from);
    const bestOf = (places: number[]): number | undefined =>
      places.reduce((best, at) => (fitAt(at) > fitAt(best ?? at) ? at : best), places[0]);
    const places = [];
    for (let at = from + MIN_SIDE; at <= to - MIN_SIDE; at++)
      if (cases[at]?.time !== cases[at - 1]?.time) places.push(at);
    const seen = new Set(cases.slice(from, from + MIN_SIDE).map(({ release }) => release));
    const starts = places.filter((at) => !seen.has(cases[at]?.release) && seen.add(cases[at]?.release));
    const [best, start] = [bestOf(places), bestOf(starts)];
    if (best === undefined) return undefined;

    const isBestReal = chanceOfBest(strengthOf({ from, at: best, to }), to - from) < CHANCE;
    // Luck moves the best split a few cases either way. Where a release began about there, that is the better guess.
    if (isBestReal) return start !== undefined && fitAt(start) >= 0.8 * fitAt(best) ? start : best;
    // Few releases begin, so a change at one of those times needs less evidence than one at any time.
    const isStartReal =
      start !== undefined && strengthOf({ from, at: start, to }) >= zAbove(CHANCE / 2 / starts.length);
    return isStartReal ? start : undefined;
  }

  function split(from: number, to: number, depth: number): number[] {
    const at = depth < MAX_DEPTH ? findChange(from, to) : undefined;
    return at === undefined ? [] : [...split(from, at, depth + 1), at, ...split(at, to, depth + 1)];
  }

  const places = split(0, cases.length, 0);
  return places.map((at, index) => ({
    from: places[index - 1] ?? 0,
    at,
    to: places[index + 1] ?? cases.length,
  }));
}
