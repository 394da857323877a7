import { signTestP, Z_95 } from '../../stats/distributions.js';
import type { Interval } from '../../stats/intervals.js';

export interface WinRate {
  winRate: number | null;
  interval: Interval;
  verdict: 'better' | 'worse' | 'unclear';
}

/** The interval is Agresti and Min's for paired shares, which keeps a width where all pairs go one way. */
export function winRateOf(wins: number, losses: number, pairs: number): WinRate {
  if (pairs === 0) return { winRate: null, interval: null, verdict: 'unclear' };
  const winRate = (1 + (wins - losses) / pairs) / 2;
  const size = pairs + 2;
  const half = (Z_95 * Math.sqrt(wins + losses + 1 - (wins - losses) ** 2 / size)) / size;
  const [low = 0, high = 1] = [-half, half].map((off) =>
    Math.min(1, Math.max(0, (1 + (wins - losses) / size + off) / 2)),
  );
  // With few wins and losses the exact test is the stricter, and the interval must not say more than it does.
  const isClear = signTestP(wins, losses) < 0.05 && (low > 0.5 || high < 0.5);
  const held = isClear ? [winRate] : [winRate, 0.5];
  return {
    winRate,
    interval: [Math.min(low, ...held), Math.max(high, ...held)],
    verdict: isClear ? (wins > losses ? 'better' : 'worse') : 'unclear',
  };
}
