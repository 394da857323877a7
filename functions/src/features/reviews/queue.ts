import { z } from 'zod';
import { allows, type Role } from '../../core/access/role.js';
import { type CaseRecord, caseRecordSchema, withoutSteps } from '../../core/cases/record.js';
import { belongsTo, scoreKey, withoutAlias } from '../../core/scores/keys.js';
import { type Draw, type Review, reviewsOfCase } from '../../core/scores/review.js';
import { findOwnReview, type Reviewer } from '../../core/scores/reviewer.js';
import { chunk, groupBy } from '../../core/support/collections.js';
import type { Database } from '../../platform/firestore/database.js';
import { scanIndex } from '../case-index/read.js';
import { readyIndex } from '../traces/build-index.js';
import {
  createMatcher,
  type GivenFilter,
  type Matcher,
  matchRecord,
  type TraceFilter,
} from '../traces/filter.js';
import { readRecords } from '../traces/store/records.js';
import { isTied } from '../../core/reviews/consensus.js';

const MAX_TRACES_READ = 2000;
/** Enough that a small population is read whole, and its cases drawn from evenly. */
const RECORDS_PER_READ = 100;

export const reviewQueueSchema = z.object({
  cases: z.array(caseRecordSchema.extend({ traceId: z.string() })),
  /** The limit on reads came first: there may be more, and another draw may find them. */
  truncated: z.boolean(),
});
type ReviewQueue = z.infer<typeof reviewQueueSchema>;

interface WantedReview {
  /** Only cases that this metric scored. */
  metric?: string;
  /** The name that the reviews are to have. Without it, the metric's, and without either, any. */
  reviewMetric?: string;
  /** Who would give a second opinion. Without them, a first one is wanted. */
  second?: Reviewer;
}

/** A random sample of the production cases that meet a filter and await a review. */
export async function drawReviewQueue(
  db: Database,
  given: TraceFilter,
  { limit, ...wanted }: WantedReview & { limit: number },
): Promise<ReviewQueue> {
  const { metric, second } = wanted;
  const filter: TraceFilter = { ...given, origin: 'production', withSessions: metric !== undefined };
  const matchFilter = createMatcher(filter);
  const withInnerFlows = (metric ?? second ?? filter.flow ?? filter.failing) !== undefined;
  // The index does not say who reviewed what, so the records have the last word.
  const match: Matcher = (entry) =>
    (second && !entry.has?.includes('reviewed') ? [] : matchFilter(entry))?.filter(
      ({ outermost, scores }) => (outermost || withInnerFlows) && awaitsReview(scores, [], { metric }),
    );
  const { traceIds, more } = await drawTraces(db, filter, match);

  const cases: ReviewQueue['cases'] = [];
  for (const some of chunk(traceIds, RECORDS_PER_READ)) {
    if (cases.length >= limit) break;
    for (const record of await readRecords(db, some)) {
      for (const caseRecord of matchRecord(record, match) ?? []) {
        const reviews = reviewsOfCase(record, caseRecord.spanId).filter(({ source }) => source === 'review');
        if (awaitsReview(caseRecord.scores, reviews, wanted))
          cases.push({ traceId: record.traceId, ...withoutSteps(caseRecord) });
      }
    }
  }
  return { cases: shuffled(cases).slice(0, limit), truncated: cases.length < limit && more };
}

/** Traces in a random order. `more` says that they may not be all that match. */
async function drawTraces(
  db: Database,
  filter: TraceFilter,
  match: Matcher,
): Promise<{ traceIds: string[]; more: boolean }> {
  const index = await readyIndex(db, filter);
  const found: string[] = [];
  const share = await scanIndex(index, filter, (entry) => match(entry)?.length && found.push(entry.traceId), {
    isEnough: () => found.length >= MAX_TRACES_READ,
  });
  const more = share < 1 || found.length > MAX_TRACES_READ || index.lacking !== undefined;
  return { traceIds: shuffled(found).slice(0, MAX_TRACES_READ), more };
}

export function shuffled<T>(items: T[]): T[] {
  return items
    .map((item) => ({ item, order: Math.random() }))
    .sort((a, b) => a.order - b.order)
    .map(({ item }) => item);
}

/** Each name is reviewed apart: a review of `quality/tone` says nothing of `quality`, or of `quality/length`. */
export function awaitsReview(scores: CaseRecord['scores'], reviews: Review[], wanted: WantedReview): boolean {
  const { metric, reviewMetric, second } = wanted;
  const keys = scores
    .filter(({ state }) => state === 'scored')
    .map((score) => withoutAlias(scoreKey(score)))
    .filter((key) => metric !== undefined && belongsTo(key, metric));
  if (metric !== undefined && keys.length === 0) return false;

  const byName = groupBy(reviews, (review) => withoutAlias(review.metric));
  const name = reviewMetric ?? metric;
  const names = name === undefined ? [...byName.keys()] : [withoutAlias(name)];
  // A metric that gives only named scores may be reviewed as a whole, or score by score.
  const byScore = reviewMetric === undefined && metric !== undefined && !keys.includes(withoutAlias(metric));
  const parts = byScore ? keys : [];
  if (second) return [...names, ...parts].some((each) => needsAnother(byName.get(each) ?? [], second));
  const isReviewed = (each: string): boolean => byName.has(each);
  return !names.some(isReviewed) && !(byScore && parts.every(isReviewed));
}

function needsAnother(reviews: Review[], reviewer: Reviewer): boolean {
  const undecided = reviews.length === 1 || isTied(reviews.map(({ value }) => value));
  return undecided && !findOwnReview(reviews, reviewer);
}

/** Undefined where the filter goes by scores, errors or users, since such a draw does not stand for all cases. */
export function drawOf(
  { flow, release, from, to, ...others }: GivenFilter,
  metric: string | undefined,
): Draw | undefined {
  const isNarrowed = Object.values(others).some((value) =>
    Array.isArray(value) ? value.length > 0 : value !== undefined,
  );
  return isNarrowed ? undefined : { metric, flow, release, from, to };
}

/** A `read` key changes nothing, and could not review what it draws. */
export function mayReview(caller: { role: Role } | undefined): boolean {
  return !caller || allows(caller.role, 'write');
}
