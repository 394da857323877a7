import { createRequire } from 'node:module';

/** The package's `exports` leave its own types out. */
interface Cephes {
  bdtr(successes: number, trials: number, probability: number): number;
  incbet(a: number, b: number, x: number): number;
  ndtri(probability: number): number;
  stdtri(degrees: number, probability: number): number;
}

let loaded: Cephes | undefined;

/** Required on first use: the CommonJS build compiles its WebAssembly at once, and the ES module only later. */
function cephes(): Cephes {
  return (loaded ??= createRequire(import.meta.url)('cephes') as Cephes);
}

/** The 97.5th percentile of the standard normal distribution. */
export const Z_95 = 1.959963984540054;

/** The value that a standard normal variable exceeds with this chance. */
export function zAbove(chance: number): number {
  return -cephes().ndtri(chance);
}

/** Past this, t equals the normal distribution to six digits, and the library starts to lose precision. */
const MAX_DEGREES = 1e7;

/** The 97.5th percentile of Student's t. */
export function t95(degrees: number): number {
  return cephes().stdtri(Math.min(degrees, MAX_DEGREES), 0.975);
}

/** The two-sided p of Student's t, by the incomplete beta function: `stdtr` takes time linear in the degrees. */
export function tTestP(t: number, degrees: number): number {
  const capped = Math.min(degrees, MAX_DEGREES);
  return cephes().incbet(capped / 2, 0.5, capped / (capped + t * t));
}

/** The exact two-sided p that ups and downs are equally likely. On paired booleans, this is McNemar's test. */
export function signTestP(ups: number, downs: number): number {
  return ups === downs ? 1 : Math.min(1, 2 * cephes().bdtr(Math.min(ups, downs), ups + downs, 0.5));
}
