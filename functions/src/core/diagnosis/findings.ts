// Turns what accounts for a difference into findings.
import { apportion, type Cause, findCauses, MIN_SHARE } from './causes.js';
import { MIN_SIDE } from './change-point.js';
import { allRows, type Cohorts, differenceOf } from './cohorts.js';
import type { Contrast, Scope } from './contrast.js';
import type { Change, Finding } from './diagnosis.js';
import { findExamples } from './examples.js';
import type { Outcome } from './outcome.js';
import { describeOtherChanges, type OtherChange } from './other-changes.js';
import { findParts } from './parts.js';
import { findSigns, isOfStep, isRelease, markRows, type Sign, SIGN_TYPES } from './signs.js';
import { turn, type Turned } from './turned.js';
import {
  mostCommon,
  nameOf,
  sayAlike,
  sayGap,
  sayPart,
  sayShare,
  sayWorsened,
  type PerCase,
} from './wording.js';

/** A finding before it is known what share of the difference it is. */
export type Draft = Omit<Finding, 'explains'> & { effect: number; isUntested?: boolean };

function examplesOf(
  { cohorts, rows }: Scope,
  sign: Sign,
  against: 'rest' | 'before',
): Pick<Finding, 'examples' | 'pair'> {
  const marks = markRows(sign, cohorts.cases.length);
  return findExamples(cohorts, {
    affected: rows.filter((row) => marks[row] && cohorts.side[row]),
    unaffected: rows.filter((row) => (against === 'rest' ? !marks[row] : marks[row] && !cohorts.side[row])),
    badness: cohorts.value,
    blamedStep: isOfStep(sign) ? sign.name : undefined,
  });
}

const sentences = (...parts: string[]): string => parts.filter(Boolean).join(' ');

function draftsOf(
  { outcome, all, show }: Turned,
  cause: Cause,
  effect: { byShare: number; byGap: number },
): Draft[] {
  const { sign, grew, worsened, alike, sides } = cause;
  const shown = show(all.contrast(sign));
  const draft = (
    kind: Change['kind'],
    against: 'rest' | 'before',
    amount: number,
    ...more: string[]
  ): Draft => ({
    kind,
    ...nameOf(sign),
    text: sentences(
      against === 'rest'
        ? sentences(sayShare(sign, shown), sayGap(outcome, sign, shown))
        : sayWorsened(outcome, sign, shown),
      ...more,
    ),
    effect: amount,
    ...examplesOf(all, sign, against),
  });
  const whole = effect.byShare + effect.byGap;
  const also = sayAlike(sign, alike);
  if (sign.type !== 'group')
    return [draft(isOfStep(sign) ? 'step' : 'group', grew ? 'rest' : 'before', whole, also)];
  // Only a group that was already behind shows that the app is not at fault. A new one may be a new version of a prompt.
  const wasBehind = sides[0].count >= MIN_SIDE / 2 && sides[0].gap >= (worsened ? 0 : 0.4 * sides[1].gap);
  if (!grew || !wasBehind) return [draft('group', worsened ? 'before' : 'rest', whole, also)];
  const mix = 'They differed before too, so this is a change in who is asking.';
  if (!worsened) return [draft('mix', 'rest', whole, also, mix)];
  return [draft('group', 'before', effect.byGap, also), draft('mix', 'rest', effect.byShare, mix)];
}

function draftsOfParts({ outcome, inOrder }: Turned, { cohorts, rows }: Scope, least: number): Draft[] {
  return findParts(cohorts, rows, outcome.kind === 'cost' ? 'cost' : 'ms', least).map((part) => {
    const { totals, sides, amounts } = part;
    const perCase = (side: 0 | 1): PerCase => ({ ...totals[side], cases: sides[side].count });
    const name = mostCommon(totals[1].names) || (cohorts.cases[0]?.flow ?? '');
    return {
      kind: 'step',
      name,
      value: outcome.kind,
      text: sayPart(outcome, part, inOrder([perCase(0), perCase(1)])),
      effect: part.difference,
      ...findExamples(cohorts, {
        affected: rows.filter((row) => cohorts.side[row]),
        unaffected: rows.filter((row) => !cohorts.side[row]),
        badness: amounts,
        blamedStep: name,
      }),
    };
  });
}

/** A step that now fails or is empty in nearly every case leaves none to compare with. It is broken all the same. */
function findOutage(rest: Scope, signs: Sign[], left: number): Contrast | undefined {
  return signs
    .filter(({ type }) => type === 'failed' || type === 'empty')
    .map((sign) => rest.contrast(sign))
    .filter(
      ({ sides: [a, b], gap }) => b.share - a.share >= 0.8 && (a.weight + b.weight < 2 || gap > left / 2),
    )
    .sort((a, b) => SIGN_TYPES.indexOf(a.sign.type) - SIGN_TYPES.indexOf(b.sign.type))[0];
}

export interface Explanation {
  drafts: Draft[];
  /** The size of the difference among these cases, of which the drafts' effects are shares. */
  whole: number;
  /** The cases that have no cause surely differ too. */
  isRestClear: boolean;
  withSteps: boolean;
  otherChanges: OtherChange[];
}

export function explain(
  given: Cohorts,
  outcome: Outcome,
  options: { withSteps: boolean; withRelease: boolean },
): Explanation {
  const { difference, isClear } = differenceOf(given, allRows(given));
  const whole = Math.abs(difference);
  if (whole === 0)
    return { drafts: [], whole, isRestClear: false, withSteps: options.withSteps, otherChanges: [] };
  const turned = turn(given, outcome, difference);
  const { all, show } = turned;
  const found = findSigns(all.cohorts, options);
  const signs = found.signs.filter((sign) => options.withRelease || !isRelease(sign));
  const isAdditive = options.withSteps && (outcome.kind === 'latency' || outcome.kind === 'cost');
  const search = findCauses(all.cohorts, { ...found, signs }, isAdditive);
  const effects = apportion(search);
  const drafts = search.causes.flatMap((cause, at) =>
    draftsOf(turned, cause, effects[at] ?? { byShare: 0, byGap: 0 }),
  );

  const { rest } = search;
  const left = differenceOf(all.cohorts, rest.rows);
  const isRestClear = left.isClear && left.difference > 0;
  const outage = isClear && isRestClear && !isAdditive ? findOutage(rest, signs, left.difference) : undefined;
  if (isClear && isRestClear && isAdditive) drafts.push(...draftsOfParts(turned, rest, MIN_SHARE * whole));
  if (outage) {
    const { sign } = outage;
    const text = sayShare(sign, show(all.contrast(sign)));
    drafts.push({
      kind: 'step',
      ...nameOf(sign),
      text,
      effect: left.difference,
      isUntested: true,
      ...examplesOf(all, sign, 'rest'),
    });
  }

  const unblamed = signs.filter((sign) => drafts.every(({ name }) => name !== sign.name));
  const otherChanges = isClear ? describeOtherChanges(turned, rest, unblamed) : [];
  return { drafts, whole, isRestClear, withSteps: options.withSteps, otherChanges };
}
