/** What the filter `has` can ask for, in the words that a page shows. */
export const HAS_WORDS = {
  error: 'Flow failed',
  errored: 'A score errored',
  pending: 'A score is pending',
  parked: 'Parked after failing',
  incomplete: 'Spans are missing',
  reviewed: 'Reviewed',
  feedback: 'Has feedback',
} as const;

export const HAS = Object.keys(HAS_WORDS) as (keyof typeof HAS_WORDS)[];
