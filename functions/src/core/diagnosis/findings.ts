// Turns what accounts for a difference into findings.
import { groupBy } from '../support/collections.js';
import { apportion, type Cause, findCauses, MIN_SHARE } from './causes.js';
import { MIN_SIDE } from './change-point.js';
import { allRows, type BySide, type Cohorts, differenceOf } from './cohorts.js';
import { type Contrast, createScope, type Scope, weighEvidence } from './contrast.js';
import type { Change, Finding } from './diagnosis.js';
import { findExamples } from './examples.js';
import type { Outcome } from './outcome.js';
import { findParts } from './parts.js';
import { findSigns, isOfStep, markRows, type Sign, SIGN_TYPES } from './signs.js';
import {
  mostCommon,
  nameOf,
  sayAlike,
  sayGap,
  sayPart,
  sayShare,
  sayWorsened,
  type Shown,
} from './wording.js';

/** The cases, turned so that side 1 did worse and a larger value is worse. One search then serves a fall and a rise. */
interface Turned {
  outcome: Outcome;
  all: Scope;
  /** Puts the baseline's first again. */
  inOrder: <T>(sides: BySide<T>) => BySide<T>;
  show: (contrast: Contrast) => Shown;
}

/** A finding before it is known what share of the difference it is. */
export type Draft = Omit<Finding, 'explains'> & { effect: number; isUntested?: boolean };

function turn(given: Cohorts, outcome: Outcome, difference: number): Turned {
  const sign = outcome.direction === 'higher' ? -1 : 1;
  const isSwapped = sign * difference < 0;
  const cohorts = {
    ...given,
    value: given.value.map((value) => sign * value),
    side: given.side.map((side) => (isSwapped ? 1 - side : side)),
  };
  const inOrder: Turned['inOrder'] = ([a, b]) => (isSwapped ? [b, a] : [a, b]);
  const unturned = (side: Contrast['sides'][0]): Shown[0] => ({
    ...side,
    mean: sign * side.mean + 0,
    rest: sign * side.rest + 0,
  });
  return {
    outcome,
    all: createScope(cohorts, allRows(cohorts)),
    inOrder,
    show: ({ sides }) => inOrder([unturned(sides[0]), unturned(sides[1])]),
  };
}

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
    const perCase = (side: 0 | 1) => ({ ...totals[side], cases: sides[side].count });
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

const NONE_TO_COMPARE = 'Too few cases differ in this to show whether it matters.';
const MAX_OTHER_CHANGES = 5;
const NOTABLE_GROWTH = 0.2;

function isRelease({ type, name }: Pick<Sign, 'type' | 'name'>): boolean {
  return type === 'setting' && name === 'release';
}

function canCompare({ sides }: Contrast): boolean {
  return sides[0].weight + sides[1].weight >= MIN_SIDE / 2;
}

/** What is surely more common on the candidate, among the cases that have no cause. Each step or dimension comes once. */
function findOtherChanges({ all, show }: Turned, rest: Scope, signs: Sign[]): Contrast[] {
  const growthOf = (contrast: Contrast): number => show(contrast)[1].share - show(contrast)[0].share;
  const grown = signs
    .filter(
      ({ type, name, isOthers }) =>
        type !== 'size' && !isRelease({ type, name }) && !(type === 'group' && isOthers),
    )
    .map((sign) => rest.contrast(sign))
    .filter(
      (contrast) => Math.min(growthOf(contrast), growthOf(all.contrast(contrast.sign))) >= NOTABLE_GROWTH,
    )
    .sort(
      (a, b) =>
        SIGN_TYPES.indexOf(a.sign.type) - SIGN_TYPES.indexOf(b.sign.type) || growthOf(b) - growthOf(a),
    );
  return [...groupBy(grown, ({ sign }) => sign.name).values()]
    .flatMap((own) => own.find(({ sign }) => sign.type === 'ran') ?? own[0] ?? [])
    .slice(0, 2 * MAX_OTHER_CHANGES)
    .filter((contrast) => Math.abs(weighEvidence(rest, contrast).grew) >= 4)
    .slice(0, MAX_OTHER_CHANGES);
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
  otherChanges: (Change & { isUntested: boolean })[];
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

  const blamed = new Set(drafts.map(({ name }) => name));
  const others =
    isClear && rest.totals.every(({ count }) => count >= MIN_SIDE)
      ? findOtherChanges(turned, rest, signs)
      : [];
  const otherChanges = others
    .filter(({ sign }) => !blamed.has(sign.name))
    .map((contrast) => {
      const { sign } = contrast;
      const isUntested = !canCompare(contrast);
      const gap = isUntested ? NONE_TO_COMPARE : sayGap(outcome, sign, show(all.contrast(sign)));
      const text = sentences(sayShare(sign, show(all.contrast(sign))), gap);
      return {
        kind: isOfStep(sign) ? ('step' as const) : ('group' as const),
        ...nameOf(sign),
        text,
        isUntested,
      };
    });
  return { drafts, whole, isRestClear, withSteps: options.withSteps, otherChanges };
}
