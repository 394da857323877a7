import { z } from 'zod';
import { groupBy } from '../support/collections.js';
import { t95, tTestP, Z_95 } from './distributions.js';
import { intervalSchema, momentsOf, sum, wilsonInterval } from './intervals.js';

export const kappaSchema = z.object({ value: z.number(), interval: intervalSchema });
export const spearmanSchema = z.object({ value: z.number(), interval: intervalSchema, p: z.number() });
export const confusionSchema = z.object({
  labels: z.array(z.string()),
  /** `counts[i][j]`: cases where the review says `labels[i]` and the metric `labels[j]`. */
  counts: z.array(z.array(z.number())),
  agreed: z.number(),
});

/** Kappa is null when both sides always give one and the same label: chance then explains it all. */
export function cohenKappa(pairs: readonly (readonly [score: string, review: string])[]): {
  kappa: z.infer<typeof kappaSchema> | null;
  confusion: z.infer<typeof confusionSchema>;
} {
  const labels = [...new Set(pairs.flat())].sort((a, b) => a.localeCompare(b, 'en', { numeric: true }));
  const byReview = groupBy(pairs, ([, review]) => review);
  const byScore = groupBy(pairs, ([score]) => score);
  const counts = labels.map((review) =>
    labels.map((label) => byReview.get(review)?.filter(([score]) => score === label).length ?? 0),
  );
  const agreed = pairs.filter(([score, review]) => score === review).length;
  const chance =
    sum(labels.map((label) => (byReview.get(label)?.length ?? 0) * (byScore.get(label)?.length ?? 0))) /
    pairs.length ** 2;
  const beyondChance = (share: number): number => Math.max(-1, (share - chance) / (1 - chance));
  const bounds = wilsonInterval(agreed, pairs.length);
  return {
    kappa:
      bounds && chance < 1
        ? {
            value: beyondChance(agreed / pairs.length),
            interval: [beyondChance(bounds[0]), beyondChance(bounds[1])],
          }
        : null,
    confusion: { labels, counts, agreed },
  };
}

/**
 * Kappa for ratings, with quadratic weights: a miss costs the square of its distance. It is null when both sides always
 * give one and the same rating. The interval is the jackknife's, on Fisher's scale.
 */
export function weightedKappa(
  pairs: readonly (readonly [number, number])[],
): z.infer<typeof kappaSchema> | null {
  const count = pairs.length;
  const [xs, ys, products, squares] = [
    sum(pairs.map(([x]) => x)),
    sum(pairs.map(([, y]) => y)),
    sum(pairs.map(([x, y]) => x * y)),
    sum(pairs.map(([x, y]) => x * x + y * y)),
  ];
  /** Over `size` cases: all of them, or all but the one given. */
  const kappaOf = (size: number, [x, y]: readonly [number, number] = [0, 0]): number => {
    const byChance = (xs - x) * (ys - y);
    return (2 * (size * (products - x * y) - byChance)) / (size * (squares - x * x - y * y) - 2 * byChance);
  };
  const value = kappaOf(count);
  if (!Number.isFinite(value)) return null;
  const { sd } = momentsOf(pairs.map((pair) => Math.atanh(kappaOf(count - 1, pair))));
  // With no spread, as where every case agrees, an interval of no width would read as certainty.
  if (!sd) return { value, interval: null };
  const half = (t95(count - 1) * sd * (count - 1)) / Math.sqrt(count);
  return { value, interval: [Math.tanh(Math.atanh(value) - half), Math.tanh(Math.atanh(value) + half)] };
}

/** Null for under three pairs, or when one side never varies. The interval is Bonett and Wright's. */
export function spearman(
  pairs: readonly (readonly [number, number])[],
): z.infer<typeof spearmanSchema> | null {
  const count = pairs.length;
  const xs = centredRanks(pairs.map(([x]) => x));
  const ys = centredRanks(pairs.map(([, y]) => y));
  const dot = (a: number[], b: number[]): number => sum(a.map((value, index) => value * (b[index] ?? 0)));
  const value = dot(xs, ys) / Math.sqrt(dot(xs, xs) * dot(ys, ys));
  if (count < 3 || Number.isNaN(value)) return null;
  const half = Z_95 * Math.sqrt((1 + value ** 2 / 2) / (count - 3));
  const fisher = Math.atanh(value);
  return {
    value,
    interval: Number.isFinite(fisher + half) ? [Math.tanh(fisher - half), Math.tanh(fisher + half)] : null,
    p: tTestP(value * Math.sqrt((count - 2) / (1 - value ** 2)), count - 2),
  };
}

/** The chance that a case of `true` has a higher value than one of `false`, with a tie as half. Null without both. */
export function areaUnderCurve(cases: readonly (readonly [value: number, isTrue: boolean])[]): number | null {
  const ranks = centredRanks(cases.map(([value]) => value));
  const ofTrue = ranks.filter((_, at) => cases[at]?.[1]);
  const pairs = ofTrue.length * (cases.length - ofTrue.length);
  return pairs > 0 ? 0.5 + (sum(ofTrue) - (ofTrue.length * sum(ranks)) / cases.length) / pairs : null;
}

/** Ranks less their mean. Equal values share the mean of their ranks. */
export function centredRanks(values: number[]): number[] {
  const ranks = new Map<number, number>();
  let below = 0;
  for (const [value, equal] of [...groupBy(values, (each) => each)].sort(([a], [b]) => a - b)) {
    ranks.set(value, below + (equal.length - values.length) / 2);
    below += equal.length;
  }
  return values.map((value) => ranks.get(value) ?? 0);
}
