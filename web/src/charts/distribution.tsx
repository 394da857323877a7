import { scaleLinear } from 'd3-scale';
import type { ReactNode } from 'react';
import { formatNumber } from '../../../functions/src/stats/format.js';
import { formatCount, formatPercent } from '../lib/format.js';

export interface Bin {
  label: string;
  count: number;
}

const MAX_BINS = 10;

/** A bin for each step of a short scale of whole numbers, or else ten of equal width. */
export function binsOf(values: number[], range?: readonly [number, number]): Bin[] {
  const least = values.reduce((a, b) => Math.min(a, b), range?.[0] ?? Infinity);
  const most = values.reduce((a, b) => Math.max(a, b), range?.[1] ?? -Infinity);
  if (!(least < most)) return values.length > 0 ? [{ label: formatNumber(least), count: values.length }] : [];
  const stepped =
    most - least > 1 && most - least <= MAX_BINS && [least, most].concat(values).every(Number.isInteger);
  const edge = scaleLinear([0, MAX_BINS], [least, most]).nice();
  const bins = Array.from({ length: stepped ? most - least + 1 : MAX_BINS }, (_, index) => ({
    label: stepped
      ? String(least + index)
      : `${formatNumber(edge(index))} to ${formatNumber(edge(index + 1))}`,
    count: 0,
  }));
  for (const value of values) {
    // The small addition keeps 0.3 out of the bin below it, where rounding would put it.
    const bin = bins[stepped ? value - least : Math.min(MAX_BINS - 1, Math.floor(edge.invert(value) + 1e-9))];
    if (bin) bin.count++;
  }
  return bins;
}

export function Histogram({ bins }: { bins: Bin[] }): ReactNode {
  const most = Math.max(1, ...bins.map(({ count }) => count));
  const describe = ({ label, count }: Bin): string => `${label}: ${formatCount(count)}`;
  return (
    <div role="img" aria-label={`Scores by value. ${bins.map(describe).join('; ')}`}>
      <div className="histogram">
        {bins.map((bin, index) => (
          <div key={index} title={describe(bin)}>
            {bin.count > 0 && <span style={{ height: `${(100 * bin.count) / most}%` }} />}
          </div>
        ))}
      </div>
      <div className="row apart muted small">
        <span>{bins[0]?.label.split(' to ')[0]}</span>
        <span>{bins.at(-1)?.label.split(' to ').at(-1)}</span>
      </div>
    </div>
  );
}

const MAX_SHARES = 6;

export function Shares({ bins, total }: { bins: Bin[]; total: number }): ReactNode {
  const shown = bins.slice(0, MAX_SHARES);
  const rest = total - shown.reduce((sum, { count }) => sum + count, 0);
  return (
    <ul className="shares small">
      {[...shown, ...(rest > 0 ? [{ label: 'All others', count: rest }] : [])].map(
        ({ label, count }, index) => (
          <li key={index}>
            <span className="truncate" title={label}>
              {label}
            </span>
            <span className="track">
              <span style={{ width: `${(100 * count) / total}%` }} />
            </span>
            <span className="muted">
              {formatCount(count)} · {formatPercent(count / total)}
            </span>
          </li>
        ),
      )}
    </ul>
  );
}
