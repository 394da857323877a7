// A step may seem to have changed, or to do harm, only because of who uses it.
import type { Contrast, Scope } from './contrast.js';
import { type Grouping, markRows } from './signs.js';

/** A group with fewer cases on the better side is taken to be like all of them. */
const MIN_KNOWN = 10;
/** The share of a sign's growth, or of its harm, that a dimension must account for to excuse it. */
const MOST = 0.65;

/**
 * Whether one dimension accounts for the sign's growth or for its harm. Each group is taken to behave as it did on the
 * better side, and what would follow from that alone is held against what was seen.
 */
export function isDueToMix(
  { cohorts, rows, totals }: Scope,
  contrast: Contrast,
  groupings: Grouping[],
): boolean {
  const { sign, sides } = contrast;
  const [before, after] = sides;
  const marks = markRows(sign, cohorts.cases.length);
  const isWithin = new Uint8Array(marks.length);
  for (const row of rows) isWithin[row] = 1;

  return groupings.some((grouping) => {
    if ([...grouping.values()].includes(sign.lists[0] ?? [])) return false;
    let [share, gap] = [0, 0];
    for (const group of grouping.values()) {
      let [known, knownMarked, knownSum, count, marked] = [0, 0, 0, 0, 0];
      for (const row of group) {
        if (!isWithin[row]) continue;
        if (cohorts.side[row]) {
          count++;
          marked += marks[row] ?? 0;
        } else {
          known++;
          knownMarked += marks[row] ?? 0;
          knownSum += cohorts.value[row] ?? 0;
        }
      }
      share += (count / totals[1].count) * (known >= MIN_KNOWN ? knownMarked / known : before.share);
      if (known >= MIN_KNOWN && after.weight > 0)
        gap += ((marked - count * after.share) / after.weight) * (knownSum / known - totals[0].mean);
    }
    const isGrowthDue = share - before.share >= MOST * (after.share - before.share);
    // A sign that was rare before cannot be why its group did badly then.
    const isHarmDue = before.share < after.share / 4 && after.gap > 0 && gap >= MOST * after.gap;
    return isGrowthDue || isHarmDue;
  });
}
