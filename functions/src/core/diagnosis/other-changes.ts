// What changed along with the score, and is not blamed for it.
import { groupBy } from '../support/collections.js';
import { MIN_SIDE } from './change-point.js';
import { type Contrast, type Scope, weighEvidence } from './contrast.js';
import type { Change } from './diagnosis.js';
import { isOfStep, isRelease, type Sign, SIGN_TYPES } from './signs.js';
import type { Turned } from './turned.js';
import { nameOf, sayGap, sayShare } from './wording.js';

export type OtherChange = Change & { isUntested: boolean };

const NONE_TO_COMPARE = 'Too few cases differ in this to show whether it matters.';
const MAX_OTHER_CHANGES = 5;
const NOTABLE_GROWTH = 0.2;
/** In standard errors. It is high because every sign is looked at. */
const SURE_GROWTH = 4;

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
    .filter((contrast) => Math.abs(weighEvidence(rest, contrast).grew) >= SURE_GROWTH)
    .slice(0, MAX_OTHER_CHANGES);
}

export function describeOtherChanges(turned: Turned, rest: Scope, signs: Sign[]): OtherChange[] {
  if (rest.totals.some(({ count }) => count < MIN_SIDE)) return [];
  return findOtherChanges(turned, rest, signs).map((contrast) => {
    const { sign } = contrast;
    const shown = turned.show(turned.all.contrast(sign));
    const isUntested = !canCompare(contrast);
    const text = `${sayShare(sign, shown)} ${isUntested ? NONE_TO_COMPARE : sayGap(turned.outcome, sign, shown)}`;
    return { kind: isOfStep(sign) ? 'step' : 'group', ...nameOf(sign), text, isUntested };
  });
}
