import { describe, expect, it } from 'vitest';
import { weightedKappa } from '../../functions/src/core/stats/association.js';
import { measureAgreement } from '../../functions/src/core/reviews/agreement.js';
import { withReview } from '../../functions/src/features/reviews/save.js';
import { ERROR, score, times } from '../scores/support.js';

const measure = (cases, scale = {}) =>
  measureAgreement(
    cases.map(([value, values, passed]) => ({ score: score(value, { passed }), values: [values].flat() })),
    { direction: 'higher', ...scale },
  );

describe('agreement', () => {
  it('takes the majority of people, and says what it left out', () => {
    const result = measure([
      [true, [true, true, false]],
      [true, false],
      [false, false],
      [true, [true, false]],
      [ERROR, true],
    ]);
    expect(result).toMatchObject({
      pairs: 3,
      tied: 1,
      unscored: 1,
      kappa: { value: expect.closeTo(0.4, 9) },
      confusion: {
        labels: ['false', 'true'],
        counts: [
          [1, 1],
          [0, 1],
        ],
        agreed: 2,
      },
      disagreements: [{ value: true, review: false }],
    });
  });

  it('counts ratings of 2 and 3 as a tie, which only the measures of order take, at 2.5', () => {
    const result = measure([
      [2, [2, 3]],
      [1, 1],
      [4, [4, 4]],
      [5, [3, 4, 5]],
    ]);
    expect(result).toMatchObject({
      pairs: 3,
      tied: 1,
      orderedPairs: 4,
      confusion: { labels: ['1', '4', '5'], agreed: 2 },
      weightedKappa: {
        value: weightedKappa([
          [2, 2.5],
          [1, 1],
          [4, 4],
          [5, 4],
        ]).value,
      },
      disagreements: [{ value: 5, review: 4 }],
      ties: [{ value: 2 }],
    });
  });

  it('counts ratings as a tie only if the threshold parts them', () => {
    const result = measure(
      [
        [0.9, [2, 3], true],
        [0.9, [3, 4], true],
        [0.1, [1, 2], false],
      ],
      { reviewThreshold: 3 },
    );
    expect(result).toMatchObject({ pairs: 2, tied: 1, kappa: { value: 1 }, disagreements: [] });
    expect(result).not.toHaveProperty('weightedKappa');
  });

  it('compares more categories than a scale of ratings may have', () => {
    const cases = [...'abcdefghijklmno'].map((label) => [label, label]);
    expect(measure(cases)).toMatchObject({ kappa: { value: 1 }, orderedPairs: 0 });
  });

  it('gives a judge that always says yes no credit', () => {
    expect(measure([...times(9, [true, true]), [true, false]])).toMatchObject({
      kappa: { value: expect.closeTo(0, 9) },
      spearman: null,
    });
    expect(measure(times(5, [true, true])).kappa).toBeNull();
  });

  it('needs thresholds to match two scales, but not to rank them', () => {
    const cases = [
      [0.91, [4, 4, 1], true],
      [0.62, 3, true],
      [0.13, 1, false],
      [0.34, 2, false],
    ];
    expect(measure(cases)).toMatchObject({ kappa: null, spearman: { value: 1 }, disagreements: [] });
    expect(measure(cases, { reviewThreshold: 3 }).kappa.value).toBe(1);
    expect(measure(cases, { reviewThreshold: 3, threshold: 0.7 }).disagreements).toMatchObject([
      { value: 0.62 },
    ]);
  });

  it('does not match halves from 0 to 1 against ratings from 1 to 4 as labels', () => {
    expect(
      measure([
        [1, 4],
        [0.5, 3],
        [0, 1],
        [1, 4],
      ]).kappa,
    ).toBeNull();
    expect(
      measure([
        [5, 5],
        [3, 4],
        [1, 1],
      ]).confusion.labels,
    ).toEqual(['1', '3', '4', '5']);
  });

  it('reads true against a number as "should pass", also where lower is better', () => {
    const result = measure(
      [
        [0.1, true, true],
        [0.2, true, true],
        [0.9, false, false],
      ],
      { direction: 'lower' },
    );
    expect(result.kappa.value).toBe(1);
    expect(result.spearman.value).toBeGreaterThan(0.8);
  });
});

it("bounds a trace's feedback without crowding out its reviews", () => {
  const entry = (source, by) => ({ source, by, metric: 'thumbs', value: true, at: 0 });
  const full = times(100, 0).map((_, index) => entry('feedback', `user${index}`));
  expect(() => withReview(full, entry('feedback', 'late'))).toThrow('no room');
  expect(withReview(full, entry('feedback', 'user0'))).toHaveLength(100);
  expect(withReview(full, entry('review', 'late'))).toHaveLength(101);
});
