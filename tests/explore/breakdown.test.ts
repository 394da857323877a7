import { describe, expect, test } from 'vitest';
import { aggregateRows } from '../../functions/src/core/scores/aggregate.js';
import { ClusteredMean } from '../../functions/src/core/stats/clustered.js';
import { breakDown } from '../../functions/src/features/explore/breakdown.js';
import { CaseTable } from '../../functions/src/features/explore/case-table.js';
import { ERROR, rows, score, seeded, times } from '../scores/support.js';

function groupsOf(groups, { sort, known = [], limit = 100, share, rest = () => ({}) } = {}) {
  const table = new CaseTable();
  for (const [key, values] of Object.entries(groups)) {
    for (const [at, value] of values.entries())
      table.add([{ key, isTraffic: true, failed: false, scores: [score(value)], ...rest(at, key) }]);
  }
  return breakDown(table, { sort, limit, share }, known);
}
const order = (...given) => groupsOf(...given).groups.map(({ key }) => key);
const passing = (passes, count) => [...times(passes, true), ...times(count - passes, false)];

describe('the order of groups', () => {
  test('does not put three unlucky cases before three thousand bad ones', () => {
    const groups = { tiny: passing(0, 3), good: passing(2850, 3000), bad: passing(1800, 3000) };
    expect(order(groups)).toEqual(['bad', 'tiny', 'good']);
    expect(order({ tiny: times(3, 0.1), large: [...times(1500, 0.2), ...times(1500, 0.9)] })[0]).toBe(
      'large',
    );
  });

  test('does put a small group first that is surely worse', () => {
    expect(order({ large: passing(2400, 3000), small: passing(2, 30) })[0]).toBe('small');
  });

  test("follows the metric's direction, and leaves groups without a score last", () => {
    const groups = { none: times(50, ERROR), low: times(50, 1), high: times(50, 9) };
    expect(order(groups)).toEqual(['low', 'high', 'none']);
    expect(order(groups, { known: [{ name: 'm', direction: 'lower' }] })).toEqual(['high', 'low', 'none']);
  });

  test('is over all groups, however few are shown', () => {
    const many = Object.fromEntries(
      Array.from({ length: 50 }, (_, at) => [`g${at}`, passing(at === 31 ? 5 : 19, 20)]),
    );
    expect(groupsOf(many, { limit: 1 })).toMatchObject({
      groups: [{ key: 'g31' }],
      groupCount: 50,
      total: { cases: 1000 },
    });
  });

  test('is refused for categories without a pass rule', () => {
    expect(() => order({ a: ['red'] }, { sort: 'm' })).toThrow('no group is the worst');
  });
});

describe("a group's figures", () => {
  test.each([[[true, false, true, ERROR]], [[0.2, 0.9, 0.4, 0.4]], [['a', 'b', 'a']]])(
    'of %j are those of any aggregate',
    (values) => {
      const { interval, mean, scored, errored, categories } = aggregateRows(rows(values))[0];
      const near = (value) => value && expect.closeTo(value, 10);
      expect(groupsOf({ a: values }).groups[0].metrics[0]).toMatchObject({
        mean: near(mean),
        interval: interval?.map(near) ?? null,
        scored,
        errored,
        ...(categories && { categories }),
      });
    },
  );

  test('are scaled up from a sample, but for the scores that they rest on', () => {
    const { total } = groupsOf(
      { a: passing(5, 10) },
      { share: 1 / 8, rest: (at) => ({ cost: at ? 1 : undefined }) },
    );
    expect(total).toMatchObject({ cases: 80, cost: 72, unpriced: 8, metrics: [{ scored: 10 }] });
  });

  test('are less sure where the cases are turns of few sessions, unless one id is on them all', () => {
    const widthWith = (clusterOf) => {
      const { interval } = groupsOf(
        { a: passing(1000, 2000) },
        { rest: (at) => ({ cluster: clusterOf(at) }) },
      ).total.metrics[0];
      return interval[1] - interval[0];
    };
    const alone = widthWith(() => undefined);
    expect(widthWith((at) => `s${Math.floor(at / 100)}`)).toBeGreaterThan(8 * alone);
    expect(widthWith(() => 'default')).toBe(alone);
  });
});

describe('with 40 sessions, an interval holds the truth 93% to 97.5% of the time', () => {
  const mood = (random) => (random() < 0.7 ? 0.95 : 0.25);
  test.each([
    [
      '10 turns that all pass or all fail',
      0.7,
      () => 10,
      (random) => Number(random() < 0.7),
      (level) => level,
      'shareInterval',
    ],
    [
      '10 turns that mostly agree',
      0.74,
      () => 10,
      mood,
      (level, random) => Number(random() < level),
      'shareInterval',
    ],
    [
      '10 turns that have nothing in common',
      0.8,
      () => 10,
      () => 0.8,
      (level, random) => Number(random() < level),
      'shareInterval',
    ],
    [
      '10 like numbers',
      0.5,
      () => 10,
      (random) => random(),
      (level, random) => level + (random() - 0.5) / 5,
      'interval',
    ],
    [
      '1 to 40 like numbers',
      0.5,
      (random) => Math.ceil(40 * random() ** 3),
      (random) => random(),
      (level, random) => level + (random() - 0.5) / 5,
      'interval',
    ],
  ])('of %s', (_name, truth, turnsOf, levelOf, valueOf, method) => {
    const random = seeded(20240229);
    const held = times(3000, 0).filter(() => {
      const mean = new ClusteredMean();
      for (let session = 0; session < 40; session++) {
        const level = levelOf(random);
        for (let turn = turnsOf(random); turn > 0; turn--) mean.add(session, valueOf(level, random));
      }
      const [low, high] = mean[method]();
      return low <= truth && truth <= high;
    });
    expect(held.length / 3000).toBeGreaterThanOrEqual(0.93);
    expect(held.length / 3000).toBeLessThanOrEqual(0.975);
  });
});
