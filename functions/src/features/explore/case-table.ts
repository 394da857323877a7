// The cases of a breakdown, kept as columns of numbers. A million objects would not fit a function's memory.
import { createNameBound, OTHER } from '../../core/scores/bounded-names.js';
import type { Score } from '../../core/scores/score.js';
import { MAX_SESSION_TURNS } from '../../core/support/field-limits.js';

export interface TableCase {
  /** Its group. Null if it has no value of what the cases are grouped by. */
  key: string | null;
  /** Cases that share this are alike. Without it, only those that were added together are. */
  cluster?: string;
  /** False for a flow inside another that is counted. Its time and cost are that one's too, so only its scores count. */
  isTraffic: boolean;
  failed: boolean;
  latencyMs?: number;
  cost?: number;
  scores: Score[];
}

/** Numbers what it is given, from 0, in the order in which each first comes. */
function numberOf<K>(numbers: Map<K, number>, key: K): number {
  const number = numbers.get(key) ?? numbers.size;
  if (number === numbers.size) numbers.set(key, number);
  return number;
}

export class CaseTable {
  private readonly keys = new Map<string | null, number>();
  private readonly clusterNames = new Map<string, number>();
  private readonly shapes = new Map<string, Score>();
  private readonly isApart = createNameBound();
  private additions = 0;

  // One item for each case. A number that is missing is NaN, and `failed` is that for a case which is no traffic.
  private readonly group: number[] = [];
  private readonly addition: number[] = [];
  private readonly named: number[] = [];
  private readonly scoresEnd: number[] = [];
  readonly failed: number[] = [];
  readonly latencyMs: number[] = [];
  readonly cost: number[] = [];
  // One item for each score. Scores that differ only in their number share one object.
  private readonly scores: Score[] = [];
  private readonly numbers: number[] = [];

  /** Adds the cases of one trace, or one row. */
  add(cases: TableCase[]): void {
    for (const { key, cluster, isTraffic, failed, latencyMs = NaN, cost = NaN, scores } of cases) {
      this.group.push(numberOf(this.keys, key));
      this.addition.push(this.additions);
      this.named.push(cluster === undefined ? -1 : numberOf(this.clusterNames, cluster));
      this.failed.push(isTraffic ? Number(failed) : NaN);
      this.latencyMs.push(isTraffic ? latencyMs : NaN);
      this.cost.push(isTraffic ? cost : NaN);
      for (const score of scores) {
        this.scores.push(this.shapeOf(score));
        this.numbers.push(typeof score.value === 'number' ? score.value : NaN);
      }
      this.scoresEnd.push(this.scores.length);
    }
    this.additions++;
  }

  private shapeOf(score: Score): Score {
    const { metric, version, state, code, passed } = score;
    const name = this.isApart(score) ? score.name : OTHER;
    const value = typeof score.value === 'number' ? 0 : score.value;
    const id = `${metric}\n${name ?? '\n'}\n${version} ${state} ${code} ${passed} ${typeof value} ${value}`;
    let shape = this.shapes.get(id);
    if (!shape) this.shapes.set(id, (shape = { metric, name, version, state, code, passed, value }));
    return shape;
  }

  /** `score` stands for all that are like it, so its value is given apart. */
  forEachScore(row: number, visit: (score: Score, value: Score['value']) => void): void {
    for (let at = this.scoresEnd[row - 1] ?? 0; at < (this.scoresEnd[row] ?? 0); at++) {
      const score = this.scores[at] as Score;
      visit(score, typeof score.value === 'number' ? this.numbers[at] : score.value);
    }
  }

  /** Each case's cluster, and the numbers of all cases and of each group's, with those of a cluster side by side. */
  arrange(): { clusters: number[]; all: Uint32Array; groups: () => Generator<[string | null, Uint32Array]> } {
    const sizes = new Uint32Array(this.clusterNames.size);
    for (const name of this.named) if (name >= 0) sizes[name] = (sizes[name] ?? 0) + 1;
    // An id that an app gives to all its users names no session, and would leave every mean without an interval.
    const clusters = this.named.map((name, row) =>
      (sizes[name] ?? Infinity) <= MAX_SESSION_TURNS ? -1 - name : (this.addition[row] ?? 0),
    );
    const by = (column: number[]) => (a: number, b: number) => (column[a] ?? 0) - (column[b] ?? 0);
    const all = Uint32Array.from(clusters.keys()).sort(by(clusters));
    const { group, keys } = this;
    const grouped = all.toSorted(by(group));
    function* groups(): Generator<[string | null, Uint32Array]> {
      let end = 0;
      for (const [key, number] of keys) {
        const start = end;
        while (end < grouped.length && group[grouped[end] ?? 0] === number) end++;
        yield [key, grouped.subarray(start, end)];
      }
    }
    return { clusters, all, groups };
  }
}
