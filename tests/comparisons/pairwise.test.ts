import { expect, test } from 'vitest';
import { outcomeOf } from '../../functions/src/core/comparisons/pairwise/judge.js';
import { findPairs } from '../../functions/src/core/comparisons/pairwise/pairs.js';
import { winRateOf } from '../../functions/src/core/comparisons/pairwise/win-rate.js';
import { seeded } from '../scores/support.js';

test('a win needs both orders, and anything else is a tie', () => {
  const verdicts = ['a', 'b', 'tie'];
  expect(verdicts.map((first) => verdicts.map((second) => outcomeOf(first, second)))).toEqual([
    ['flipped', 'baseline', 'flipped'],
    ['candidate', 'flipped', 'flipped'],
    ['flipped', 'flipped', 'tie'],
  ]);
});

test.for([
  [30, 0.4, 0.4],
  [30, 0.5, 0.15],
  [100, 0.1, 0.1],
  [100, 0.7, 0.1],
])(
  'over %d pairs that are won %d and lost %d of the time, the interval holds the win rate',
  ([pairs, wins, losses]) => {
    const random = seeded(pairs + 5);
    const truth = (1 + wins - losses) / 2;
    const held = Array.from({ length: 3000 }, () => {
      const draws = Array.from({ length: pairs }, random);
      const { interval } = winRateOf(
        draws.filter((draw) => draw < wins).length,
        draws.filter((draw) => draw > 1 - losses).length,
        pairs,
      );
      return interval[0] <= truth && truth <= interval[1];
    });
    expect(held.filter(Boolean).length / 3000).toSatisfy((share) => share >= 0.93 && share <= 0.975);
  },
);

test('a few wins, or only ties, prove nothing', () => {
  expect([winRateOf(4, 0, 4).verdict, winRateOf(9, 0, 12).verdict, winRateOf(1, 12, 20).verdict]).toEqual([
    'unclear',
    'better',
    'worse',
  ]);
  expect(winRateOf(0, 0, 10).interval[1]).toBeGreaterThan(0.55);
  expect(winRateOf(0, 0, 0)).toEqual({ winRate: null, interval: null, verdict: 'unclear' });
});

test('rows that cannot be paired are counted', () => {
  const row = (id, input, output) => ({ id, input, output });
  const { ids, warnings } = findPairs(
    [row('a', 1, 'x'), row('b', 1, 'x'), row('c', 1, 'x'), row('d', 1, 'x')],
    [row('a', 1, 'y'), row('b', 2, 'y'), row('c', 1, undefined)],
  );
  expect(ids).toEqual(['a']);
  expect(warnings.join(' ')).toMatch(
    /1 row that only one run has.*On 1 of them, only the candidate has none.*1 row whose input differs/,
  );
});
