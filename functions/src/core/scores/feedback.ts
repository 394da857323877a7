// Users' feedback is counted, filtered and broken down as the scores of one metric, which no config can name.
import type { Aggregate } from './aggregate.js';
import type { Review } from './review.js';
import type { Score } from './score.js';

export const FEEDBACK = '(feedback)';
/** What feedback is called if the app gives it no name. */
export const THUMBS = 'thumbs';
/** Before a name, this tells feedback from a metric of the same name. */
export const FEEDBACK_PREFIX = 'feedback/';

export const FEEDBACK_CAVEAT = 'Users who give feedback are not a random sample of all users.';

export function feedbackScores(reviews: Review[]): Score[] {
  return reviews.flatMap(({ source, metric: name, value }) =>
    source === 'feedback' ? { metric: FEEDBACK, name, version: 'feedback', state: 'scored', value } : [],
  );
}

/** The aggregate of feedback under its own name. Its coverage is the share of the cases that got any. */
export function asFeedback(aggregate: Aggregate, cases: number): Aggregate {
  const coverage = Math.min(1, aggregate.scored / cases);
  return { ...aggregate, metric: aggregate.metric.slice(FEEDBACK.length + 1), source: 'feedback', coverage };
}
