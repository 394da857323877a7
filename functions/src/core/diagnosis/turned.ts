import { allRows, type BySide, type Cohorts } from './cohorts.js';
import { type Contrast, createScope, type Scope } from './contrast.js';
import type { Outcome } from './outcome.js';
import type { Shown } from './wording.js';

/** The cases, turned so that side 1 did worse and a larger value is worse. One search then serves a fall and a rise. */
export interface Turned {
  outcome: Outcome;
  all: Scope;
  /** Puts the baseline's first again. */
  inOrder: <T>(sides: BySide<T>) => BySide<T>;
  show: (contrast: Contrast) => Shown;
}

export function turn(given: Cohorts, outcome: Outcome, difference: number): Turned {
  const sign = outcome.direction === 'higher' ? -1 : 1;
  const isSwapped = sign * difference < 0;
  const cohorts = {
    ...given,
    value: given.value.map((value) => sign * value),
    side: given.side.map((side) => (isSwapped ? 1 - side : side)),
  };
  const inOrder: Turned['inOrder'] = ([a, b]) => (isSwapped ? [b, a] : [a, b]);
  // Adding 0 keeps a mean of 0 from showing as -0.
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
