// The mean of labels that only a random few cases have, made surer by a prediction that all cases have (PPI++, arXiv 2311.01453).
import { addCount } from '../support/collections.js';
import type { ClusteredMean } from './clustered.js';
import { t95, Z_95 } from './distributions.js';
import { type Interval, momentsOf, sum, tInterval, wilsonInterval } from './intervals.js';

export interface LabelledValue {
  prediction: number;
  label: number;
  /** Cases that share this are alike. It is not negative. */
  cluster: number;
}

export interface CorrectedMean {
  mean: number;
  interval: Interval;
  /** How many more labels would halve the interval. Null if even a label on every case would not. */
  moreToHalve: number | null;
}

interface Point extends LabelledValue {
  weight: number;
}

/**
 * A few labels may all happen to agree with the predictions, and the textbook interval then has no width. So the interval
 * counts a part of a made-up case for each way to agree and to disagree, as Agresti and Coull's does. A simulation chose this weight.
 */
const MADE_UP_WEIGHT = 0.6;
const MAX_WIDENING = 1.1;

/**
 * The line of the labels on the predictions, read off at the mean prediction of all cases. Its slope is PPI++'s weight. The
 * variance has a part from the labels and one from the cases, and `alike` is the factor by which clusters raise the first.
 */
function fit(
  points: Point[],
  predictions: ClusteredMean,
): { mean: number; ofLabels: number; ofCases: number; alike: number } {
  const over = (termOf: (point: Point) => number): number =>
    sum(points.map((point) => point.weight * termOf(point)));
  const count = over(() => 1);
  const [x, y] = [over(({ prediction }) => prediction) / count, over(({ label }) => label) / count];
  const spread = over(({ prediction }) => (prediction - x) ** 2);
  // Labelled cases that were all scored alike say nothing of what another score would mean.
  const inverse = spread > 1e-9 * count * (predictions.sd ** 2 + x ** 2) ? 1 / spread : 0;
  const slope = inverse * over(({ prediction, label }) => (prediction - x) * (label - y));
  const errorOf = ({ prediction, label }: Point): number =>
    (1 / count + inverse * (predictions.mean - x) * (prediction - x)) *
    (label - y - slope * (prediction - x));

  const byCluster = new Map<number, number>();
  for (const point of points) addCount(byCluster, point.cluster, Math.sqrt(point.weight) * errorOf(point));
  const independent = over((point) => errorOf(point) ** 2);
  const variance = Math.max(independent, sum([...byCluster.values()].map((error) => error ** 2)));
  return {
    mean: y + slope * (predictions.mean - x),
    ofLabels: (variance * count) / (count - 2),
    alike: independent > 0 ? variance / independent : 1,
    ofCases: slope ** 2 * (predictions.variance ?? 0),
  };
}

function madeUp(labelled: LabelledValue[], middle: number, labels: [low: number, high: number]): Point[] {
  const ends = [false, true]
    .map((isAbove) =>
      labelled.flatMap(({ prediction }) => (prediction > middle === isAbove ? prediction : [])),
    )
    .flatMap((side) => (side.length > 0 ? momentsOf(side).mean : []));
  return ends
    .flatMap((prediction) => labels.map((label) => ({ prediction, label })))
    .map((point, at) => ({ ...point, cluster: -1 - at, weight: (2 * MADE_UP_WEIGHT) / ends.length }));
}

/** `predictions` holds those of all cases, the labelled ones among them. With `isShare`, labels lie from 0 to 1. */
export function correctedMean(
  labelled: LabelledValue[],
  predictions: ClusteredMean,
  isShare: boolean,
): CorrectedMean {
  const { count, mean: labelMean, sd } = momentsOf(labelled.map(({ label }) => label));
  if (count < 3 || (!isShare && !sd)) return { mean: labelMean, interval: null, moreToHalve: null };
  const within = (value: number): number => (isShare ? Math.min(1, Math.max(0, value)) : value);
  const points = labelled.map((each) => ({ ...each, weight: 1 }));
  const mean = within(fit(points, predictions).mean);

  const labels: [number, number] = isShare ? [0, 1] : [labelMean - (sd ?? 0), labelMean + (sd ?? 0)];
  const {
    mean: centre,
    ofCases,
    alike,
    ...fitted
  } = fit([...points, ...madeUp(labelled, predictions.mean, labels)], predictions);
  const quantile = isShare ? Z_95 : t95(count - 2);
  // Labelled cases whose scores are unusual make the line unsure. The result is still no worse than the labels alone.
  const [low = 0, high = 0] =
    (isShare ? wilsonInterval(labelMean * count, count) : tInterval({ count, mean: labelMean, sd })) ?? [];
  const ofLabels = Math.min(fitted.ofLabels, alike * ((MAX_WIDENING * (high - low)) / 2 / quantile) ** 2);
  const half = quantile * Math.sqrt(ofLabels + ofCases);
  const needed = Math.ceil((count * ofLabels) / ((ofLabels + ofCases) / 4 - ofCases));
  return {
    mean,
    interval: [Math.min(mean, within(centre - half)), Math.max(mean, within(centre + half))],
    moreToHalve: needed > count && needed <= predictions.count ? needed - count : null,
  };
}
