import { feedbackNamed } from '../../core/monitors/alert-rules.js';
import { COST, costOf } from '../../core/prices/cost.js';
import { type Aggregate, aggregateTallies } from '../../core/scores/aggregate.js';
import { FEEDBACK, FEEDBACK_CAVEAT } from '../../core/scores/feedback.js';
import {
  describeCost,
  formatDollars,
  formatInterval,
  formatNumber,
  formatShare,
} from '../../core/scores/format.js';
import { belongsTo } from '../../core/scores/keys.js';
import { countScores } from '../../core/scores/tally.js';
import { rankReasons, type ReasonCode, REASONS } from '../../core/scores/unscored.js';
import { ROUNDING, sum, wilsonInterval } from '../../core/stats/intervals.js';
import { plural } from '../../core/support/text.js';
import { floorTo, formatUtc, PERIOD_MS } from '../../core/support/time.js';
import { costPerCaseOf, feedbackOf, type Rollup, type TrafficSum } from '../rollups/rollup.js';
import type { AlertEvent, AlertState } from './alert.js';
import type { AlertCheck } from './checks.js';

/** What one window shows. `unsure` leaves an alert as it is, which keeps a borderline mean from flapping. */
export interface AlertReading {
  finding: 'bad' | 'suspect' | 'unsure' | 'good';
  message: string;
  cause?: AlertEvent['cause'];
  /** Where to look for the worst traces: a score key, and its low or high values, or those without a value for one reason. */
  evidence?: { key: string; worst: 'low' | 'high' | ReasonCode };
}

/** Judges work behind ingestion, so a burst of traces is always pending for a while. */
const PENDING_GRACE_MS = 10 * 60_000;

/** Rollups are hourly, so a window reaches back to the start of an hour. */
export function windowStart({ window }: Pick<AlertCheck, 'window'>, now: number): number {
  return floorTo('hour', now - window);
}

export function takeReading(check: AlertCheck, hourly: Rollup[], now: number): AlertReading {
  const { condition, flow, metric = '' } = check.subject;
  const from = windowStart(check, now);
  const rollups = hourly.filter(
    (each) => each.start >= from && (flow === '*' ? each.outermost : each.flow === flow),
  );
  const cases = sum(rollups.map((rollup) => rollup.cases));
  if (condition === 'silence') {
    return cases > 0
      ? { finding: 'good', message: 'Traces are arriving.' }
      : {
          finding: 'bad',
          cause: 'app',
          message: `No trace has arrived for over ${plural(check.window / PERIOD_MS.hour, 'hour')}. The app is idle or down, or has stopped exporting.`,
        };
  }
  if (condition === 'spend') return readSpend(check, rollups, from);
  const readings = aggregatesOf(check, rollups).map((each) =>
    condition === 'threshold' ? readMean(check, each) : readCoverage(check, each),
  );
  const [gravest] = (['bad', 'suspect', 'unsure', 'good'] as const).flatMap((finding) =>
    readings.filter((reading) => reading.finding === finding),
  );
  return gravest ?? { finding: 'unsure', message: `${metric} has no scores in the window.` };
}

function aggregatesOf({ scorer, subject: { metric = '' } }: AlertCheck, rollups: Rollup[]): Aggregate[] {
  if (!scorer && metric === COST) return [costPerCaseOf(rollups) ?? []].flat();
  if (!scorer) return feedbackOf(rollups).filter((each) => each.metric === feedbackNamed(metric));
  // An earlier version's scores are on another scale.
  const current = rollups
    .flatMap(({ tallies }) => tallies)
    .filter(({ metric: name, version }) => name === scorer.name && version === scorer.version);
  return aggregateTallies(current).filter(
    (each) => belongsTo(each.metric, metric) || belongsTo(metric, each.metric),
  );
}

function readSpend({ max = Infinity }: AlertCheck, rollups: Rollup[], from: number): AlertReading {
  const total = (field: TrafficSum): number => sum(rollups.map((rollup) => rollup[field]));
  const spent = costOf(total('cost'), total('priced'), total('cases'));
  if (spent.cost === null) {
    return spent.unpriced > 0
      ? {
          finding: 'unsure',
          message: `None of the ${plural(spent.unpriced, 'case')} in the window has a price.`,
        }
      : { finding: 'good', message: 'Nothing was spent in the window.' };
  }
  const seen = `Since ${formatUtc(from)}, its model calls have cost ${describeCost(spent)}`;
  if (spent.cost <= max) return { finding: 'good', message: `${seen}.` };
  const message = `${seen}, which is over ${formatDollars(max)}.`;
  return { finding: 'bad', cause: 'app', message, evidence: { key: COST, worst: 'high' } };
}

function readMean(
  { min = -Infinity, max = Infinity, minScores, scorer }: AlertCheck,
  aggregate: Aggregate,
): AlertReading {
  const { metric: key, mean, interval, scored } = aggregate;
  if (scored < minScores)
    return { finding: 'unsure', message: `${key} has under ${minScores} scores in the window.` };
  if (mean === null || !interval)
    return { finding: 'unsure', message: `${key} gives categories, which have no mean.` };
  const isFeedback = aggregate.source === 'feedback';
  const isCost = !scorer && !isFeedback;
  const seen = isCost
    ? `A case costs ${formatDollars(mean)} (95% interval ${formatInterval(interval, formatDollars)}, ${plural(scored, 'case')}, ${aggregate.skipped} unpriced)`
    : `${key} is ${formatNumber(mean)} (95% interval ${formatInterval(interval)}, ${plural(scored, 'score')})`;
  const note = isFeedback
    ? FEEDBACK_CAVEAT
    : "These are scores of the app's results, not failures of the metric.";
  const slack = ROUNDING * Math.abs(mean);
  const low = interval[1] + slack < min;
  if (low || interval[0] - slack > max) {
    return {
      finding: 'bad',
      cause: 'app',
      message: `${seen}, ${low ? `below ${min}` : `above ${max}`}.${isCost ? '' : ` ${note}`}`,
      evidence: { key: isFeedback ? `${FEEDBACK}/${key}` : key, worst: low ? 'low' : 'high' },
    };
  }
  return { finding: mean + slack >= min && mean - slack <= max ? 'good' : 'unsure', message: `${seen}.` };
}

function readCoverage({ min = 0, minScores, scorer }: AlertCheck, aggregate: Aggregate): AlertReading {
  const { metric: key, scored, pending, coverage, codes } = aggregate;
  const total = countScores(aggregate);
  if (total < minScores)
    return { finding: 'unsure', message: `${key} has under ${minScores} cases in the window.` };
  const seen = `${scorer ? `${key} scored` : 'There is a price for'} ${scored} of ${plural(total, 'case')} (${formatShare(coverage)})`;
  const surelyLow = (count: number): boolean => (wilsonInterval(count, total)?.[1] ?? 1) < min;
  if (!surelyLow(scored)) return { finding: coverage >= min ? 'good' : 'unsure', message: `${seen}.` };

  const finding = surelyLow(scored + pending) ? 'bad' : 'suspect';
  const message = `${seen}, below ${formatShare(min)}.`;
  const [code, count] = rankReasons(codes)[0] ?? [];
  // Scores that version 0.1.0 stored have no code.
  if (!code) return { finding, message };
  const { cause, text } = REASONS[code];
  return {
    finding,
    cause,
    message: `${message} On ${count} of them, ${text}.`,
    evidence: { key, worst: code },
  };
}

/** The same object if nothing has changed, so that a quiet sweep writes nothing. */
export function nextState(
  check: AlertCheck,
  state: AlertState | undefined,
  reading: AlertReading,
  now: number,
): AlertState {
  const { finding, message } = reading;
  const become = (status: AlertState['status']): AlertState => ({
    ...check.subject,
    status,
    since: now,
    message,
  });
  const current = state ?? become('waiting');
  // Traces cannot stop before they have started.
  if (check.subject.condition === 'silence' && finding === 'bad' && current.status === 'waiting') {
    return state ?? { ...current, message: 'No trace has arrived yet.' };
  }
  if (finding === 'good' && current.status !== 'ok') return become('ok');
  if (current.status === 'firing') return current;
  if (finding === 'bad') return become('firing');
  const { suspectSince, ...settled } = current;
  if (finding !== 'suspect') return suspectSince === undefined ? current : settled;
  if (suspectSince === undefined) return { ...current, suspectSince: now };
  return now - suspectSince >= PENDING_GRACE_MS ? become('firing') : current;
}
