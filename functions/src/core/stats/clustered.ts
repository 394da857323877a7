// Means of values that come in clusters, such as the turns of one session. Those are alike, so they say less than as many
// independent values would.
import { t95, Z_95 } from './distributions.js';
import { type Interval, ROUNDING, wilsonInterval } from './intervals.js';

/** Sums from which the spread between clusters follows. The values of one cluster must be added one after another. */
export class ClusteredMean {
  count = 0;
  sum = 0;
  private squares = 0;
  /** Over the clusters: their sums squared, their sums times their sizes, and their sizes squared. */
  private sumsSquared = 0;
  private sumsBySizes = 0;
  private sizesSquared = 0;
  private latest = { cluster: NaN, size: 0, sum: 0 };

  add(cluster: number, value: number): void {
    const { latest } = this;
    if (latest.cluster !== cluster) {
      latest.cluster = cluster;
      latest.size = latest.sum = 0;
    }
    this.count++;
    this.sum += value;
    this.squares += value ** 2;
    this.sumsSquared += value * (2 * latest.sum + value);
    this.sumsBySizes += latest.sum + value * (latest.size + 1);
    this.sizesSquared += 2 * latest.size + 1;
    latest.size++;
    latest.sum += value;
  }

  get mean(): number {
    return this.sum / this.count;
  }

  /** Of single values. */
  get sd(): number {
    return Math.sqrt(Math.max(0, this.squares / this.count - this.mean ** 2));
  }

  /** How many clusters of one size these are worth (Kish). A few large ones among many small ones are worth few. */
  get clusters(): number {
    return this.count ** 2 / this.sizesSquared;
  }

  /** The cluster-robust variance of the mean. Undefined for a single cluster. */
  get variance(): number | undefined {
    const { mean, clusters, count } = this;
    const between = this.sumsSquared - 2 * mean * this.sumsBySizes + mean ** 2 * this.sizesSquared;
    if (!(clusters > 1) || !Number.isFinite(between)) return undefined;
    return between <= ROUNDING * this.sumsSquared ? 0 : (between / count ** 2) * (clusters / (clusters - 1));
  }

  private get t(): number {
    return t95(Math.max(1, Math.round(this.clusters - 1)));
  }

  /** With clusters of one value each, this is Student's interval. */
  interval(): Interval {
    const { variance, mean } = this;
    if (variance === undefined) return null;
    const half = this.t * Math.sqrt(variance);
    return [mean - half, mean + half];
  }

  /**
   * For values that are 0 or 1: Wilson's interval, for as many independent values as would give this variance (Korn and
   * Graubard). Where all are equal, nothing shows that a cluster is worth more than one value.
   */
  shareInterval(): Interval {
    const { count, clusters, mean, variance } = this;
    if (count === 0 || clusters === count) return wilsonInterval(this.sum, count);
    const spread = mean * (1 - mean);
    const worth = spread > 0 && variance !== undefined ? (spread / variance) * (Z_95 / this.t) ** 2 : 0;
    const size = Math.min(count, Math.max(clusters, worth));
    return wilsonInterval(mean * size, size);
  }
}
