// Whether a changed metric agrees with people better than the stored scores do, on the same cases.
import { centredRanks } from '../stats/association.js';
import { signTestP, tTestP } from '../stats/distributions.js';
import { momentsOf } from '../stats/intervals.js';
import type { Score, ScoreValue } from '../scores/score.js';
import { type Agreement, measureAgreement } from './agreement.js';
import { labelOf, predictionOf } from './corrected.js';
import type { AgreementSettings } from './labels.js';

export interface TriedCase {
  traceId: string;
  values: ScoreValue[];
  stored?: Score;
  tried?: Score;
}

export interface Trial {
  /** Both are of the cases that both versions scored. */
  stored: Agreement;
  tried: Agreement;
  /** Reviewed cases that only one of the versions scored. */
  onlyStored: number;
  onlyTried: number;
  /** The traces on which only the new version agrees with people, and those on which only the old one does. */
  fixed: string[];
  broken: string[];
  p: number | null;
  verdict: 'better' | 'worse' | 'unclear';
}

/** Without labels to count, each case's distance in rank from people's order is compared. Spearman's rho is made of those. */
function compareOrders(cases: TriedCase[], settings: AgreementSettings): { gain: number; p: number | null } {
  const ranksOf = (valueOf: (each: TriedCase) => number | undefined): number[] =>
    centredRanks(cases.map((each) => valueOf(each) ?? 0));
  const people = ranksOf(({ values }) => labelOf(values, settings));
  const isFlipped =
    settings.direction === 'lower' && cases.every(({ values }) => typeof values[0] === 'boolean');
  const [before, after] = [
    ranksOf(({ stored }) => predictionOf(stored)),
    ranksOf(({ tried }) => predictionOf(tried)),
  ];
  const gains = people.map((rank, at) => (isFlipped ? -rank : rank) * ((after[at] ?? 0) - (before[at] ?? 0)));
  const { count, mean, sd } = momentsOf(gains);
  return { gain: mean, p: sd ? tTestP((mean * Math.sqrt(count)) / sd, count - 1) : null };
}

export function compareVersions(cases: TriedCase[], settings: AgreementSettings): Trial {
  const has = (score: Score | undefined): boolean => score?.value !== undefined;
  const both = cases.filter(({ stored, tried }) => has(stored) && has(tried));
  const measure = (version: 'stored' | 'tried'): { agreement: Agreement; wrong: Set<TriedCase> } => {
    // A metric that has no stored scores yet is measured on all the cases.
    const items = (both.length > 0 ? both : cases).map((each) => ({
      each,
      values: each.values,
      score: each[version],
    }));
    const { disagreements, ties, ...agreement } = measureAgreement(items, settings);
    return { agreement, wrong: new Set(disagreements.map(({ item }) => item.each)) };
  };
  const [stored, tried] = [measure('stored'), measure('tried')];
  const isCounted = stored.agreement.confusion !== null && tried.agreement.confusion !== null;
  const only = (a: Set<TriedCase>, b: Set<TriedCase>): string[] =>
    isCounted ? [...a].filter((each) => !b.has(each)).map(({ traceId }) => traceId) : [];
  const [fixed, broken] = [only(stored.wrong, tried.wrong), only(tried.wrong, stored.wrong)];
  const { gain, p } = isCounted
    ? { gain: fixed.length - broken.length, p: signTestP(fixed.length, broken.length) }
    : compareOrders(both, settings);
  return {
    stored: stored.agreement,
    tried: tried.agreement,
    onlyStored: cases.filter((each) => has(each.stored) && !has(each.tried)).length,
    onlyTried: cases.filter((each) => !has(each.stored) && has(each.tried)).length,
    fixed,
    broken,
    p,
    verdict: p === null || p >= 0.05 ? 'unclear' : gain > 0 ? 'better' : 'worse',
  };
}
