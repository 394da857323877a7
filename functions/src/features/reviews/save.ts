import type { Config } from '../../config/config.js';
import type { Review } from '../../core/scores/review.js';
import { corrected, findOwnReview, isRepeat } from '../../core/scores/reviewer.js';
import { InputError } from '../../core/support/errors.js';
import { asText } from '../../core/support/json.js';
import { suggest } from '../../core/support/text.js';
import { createRedactor } from '../../core/traces/redact.js';
import type { Services } from '../../platform/services.js';
import { emptyRecord } from '../traces/record.js';
import { readRecords } from '../traces/store/records.js';
import { updateEachRecord } from '../traces/store/update-records.js';
import { findDraw } from './store/draws.js';

/** For each source, so that an app's users cannot use up the team's room on a trace's record. */
const MAX_PER_TRACE = 100;
const MAX_BYTES_PER_TRACE = 50_000;

export type ReviewId = Pick<Review, 'source' | 'metric' | 'spanId' | 'by' | 'byId'>;

/** What the same person said before of the same thing. */
function findEarlier(reviews: Review[], id: ReviewId): Review | undefined {
  const fields = ['source', 'metric', 'spanId'] as const;
  const ofSameThing = reviews.filter((review) => fields.every((field) => review[field] === id[field]));
  return findOwnReview(ofSameThing, id);
}

/** Replaces what the same person said before of the same thing. */
export function withReview(reviews: Review[], review: Review): Review[] {
  const earlier = findEarlier(reviews, review);
  const all = [...reviews.filter((each) => each !== earlier), review];
  const alike = all.filter(({ source }) => source === review.source);
  if (alike.length <= MAX_PER_TRACE && Buffer.byteLength(JSON.stringify(alike)) <= MAX_BYTES_PER_TRACE)
    return all;
  throw new InputError(
    `This trace has no room for more of this kind: it keeps ${MAX_PER_TRACE} scores from people, or ${MAX_BYTES_PER_TRACE / 1000} kB of them.`,
    413,
  );
}

/** Feedback may come before its trace. Like late spans, it is dropped if the trace was erased. */
export async function saveFeedback({ config, db }: Services, traceId: string, given: Review): Promise<void> {
  const feedback = { ...given, comment: given.comment && redactComment(config, traceId, given.comment) };
  await updateEachRecord(db, [traceId], ({ record = emptyRecord(traceId, Date.now() + config.retention) }) =>
    record.erased ? undefined : { ...record, reviews: withReview(record.reviews ?? [], feedback) },
  );
}

/** Users type into a comment what they type into the app, so it passes the same rules, as a log record would. */
function redactComment({ redact }: Config, traceId: string, comment: string): string {
  const log = { traceId, spanId: '', name: '', time: '0', attributes: { comment } };
  const logs = createRedactor(redact)([{ traceId, spans: [], logs: [log] }])[0]?.logs;
  return asText(logs?.[0]?.attributes.comment);
}

/** Changes the reviews of one case or row, and gives them all. `change` may be called more than once. */
export type ChangeReviews = (change: (reviews: Review[], spanId?: string) => Review[]) => Promise<Review[]>;

/** Gives all the reviews, and the one that this one corrects or repeats. */
export async function putReview(
  changeReviews: ChangeReviews,
  given: Review,
): Promise<{ reviews: Review[]; earlier?: Review }> {
  let earlier: Review | undefined;
  let written: Review | undefined;
  const reviews = await changeReviews((stored, spanId) => {
    const found = findEarlier(stored, { ...given, spanId });
    // A commit whose answer was lost is tried again, and that second attempt finds this very review.
    if (written && found?.at === written.at) return stored;
    earlier = found;
    if (isRepeat(given, found)) return stored;
    written = { ...given, spanId, ...corrected(found, given), drawn: found ? found.drawn : given.drawn };
    return withReview(stored, written);
  });
  return { reviews, earlier };
}

export function removeReview(changeReviews: ChangeReviews, id: ReviewId): Promise<Review[]> {
  // A commit whose answer was lost is tried again, and that second attempt finds the review already gone.
  let removed: Review | undefined;
  return changeReviews((reviews, spanId) => {
    const found = findEarlier(reviews, { ...id, spanId });
    removed ??= found;
    if (removed) return reviews.filter((review) => review !== found);
    const ofOthers = reviews.some(
      (review) =>
        review.metric === id.metric && review.spanId === spanId && review.byId && review.by === id.by,
    );
    const hint = ofOthers ? ' A review under that name belongs to another key, which can take it back.' : '';
    throw new InputError(`This case has no review of "${id.metric}" by "${id.by}".${hint}`, 404);
  });
}

export async function saveReview(
  services: Services,
  traceId: string,
  given: Review,
): ReturnType<typeof putReview> {
  const spanId = given.spanId ?? (await readRecords(services.db, [traceId]))[0]?.cases[0]?.spanId;
  const drawn = await findDraw(services.db, `${traceId}/${spanId}`, given.metric);
  return putReview((change) => changeReviews(services, traceId, given.spanId, change), { ...given, drawn });
}

export function deleteReview(services: Services, traceId: string, id: ReviewId): Promise<Review[]> {
  return removeReview((change) => changeReviews(services, traceId, id.spanId, change), id);
}

/** A review is pinned to the case that the person saw, even if a late span puts another flow around it. */
async function changeReviews(
  { db }: Services,
  traceId: string,
  spanId: string | undefined,
  change: (reviews: Review[], spanId: string) => Review[],
): Promise<Review[]> {
  const [changed] = await updateEachRecord(db, [traceId], ({ record }) => {
    const spanIds = record?.cases.map((caseRecord) => caseRecord.spanId) ?? [];
    if (!record || record.expireAt <= Date.now() || spanIds[0] === undefined) {
      throw new InputError(
        `Trace ${traceId} has no case to review. It may not have arrived yet, or it has expired.`,
        404,
      );
    }
    if (spanId !== undefined && !spanIds.includes(spanId)) {
      throw new InputError(
        `No case of trace ${traceId} has the span ${spanId}. ${suggest(spanId, spanIds)}`,
        404,
      );
    }
    return { ...record, reviews: change(record.reviews ?? [], spanId ?? spanIds[0]) };
  });
  return changed?.reviews ?? [];
}
