/** Below this share of scored cases, a mean may not stand for all of them. Gates and pages both go by it. */
export const MIN_COVERAGE = 0.95;

/** Why a score has no value: the state that it gets, whose doing it is, and the words for people. */
export const REASONS = {
  'flow-failed': { state: 'skipped', cause: 'app', text: 'the app failed' },
  'missing-input': { state: 'skipped', cause: 'extraction', text: 'the case lacks what the metric reads' },
  declined: { state: 'skipped', cause: 'metric', text: 'the metric does not apply' },
  'not-monitored': { state: 'skipped', cause: 'metric', text: 'its monitor was removed' },
  expired: { state: 'skipped', cause: 'judge', text: 'the spans expired first' },
  'too-large': { state: 'errored', cause: 'extraction', text: 'the trace is too large' },
  incomplete: { state: 'errored', cause: 'extraction', text: "the flow's span never came or ended" },
  'turns-missing': {
    state: 'errored',
    cause: 'extraction',
    text: "some of the session's turns have expired",
  },
  'extractor-failed': { state: 'errored', cause: 'extraction', text: 'an extractor failed' },
  'invalid-input': { state: 'errored', cause: 'extraction', text: 'a field has the wrong type' },
  'when-failed': { state: 'errored', cause: 'metric', text: "the monitor's `when` failed" },
  'metric-failed': { state: 'errored', cause: 'metric', text: 'the metric failed' },
  'judge-failed': { state: 'errored', cause: 'judge', text: 'the judge failed' },
  queued: { state: 'pending', cause: 'judge', text: 'the judge is behind' },
  // Only shown, never stored: an aggregate counts a parked score under the reason that it had.
  parked: { state: 'pending', cause: 'judge', text: 'it was parked after failing repeatedly' },
  // Nothing comes back to a run's row, so in a run these four are errored.
  paused: { state: 'pending', cause: 'judge', text: 'judging is paused' },
  budget: { state: 'pending', cause: 'judge', text: "the judge's budget is spent" },
  'rate-limit': { state: 'pending', cause: 'judge', text: "the judge's rate limit was reached" },
  outage: { state: 'pending', cause: 'judge', text: 'the judge is unavailable' },
} as const;
export type ReasonCode = keyof typeof REASONS;

/** How many scores have each code, the commonest first. */
export function rankReasons(codes: Partial<Record<ReasonCode, number>> = {}): [ReasonCode, number][] {
  return (Object.entries(codes) as [ReasonCode, number][]).sort(([, a], [, b]) => b - a);
}

/** The word that stands in the place of a missing value. */
export function wordFor({ state, code }: { state: string; code?: ReasonCode }): string {
  return code === 'parked' ? code : state;
}
