import type { Config } from '../../config/config.js';
import { emptyRecord, type TraceRecord } from '../../monitors/record.js';
import { withoutReview, withReview, type Review, type ReviewId } from '../../stats/review.js';
import { updateRecords } from '../../store/update-records.js';
import { InputError } from '../../support/errors.js';
import { asText } from '../../support/json.js';
import { suggest } from '../../support/text.js';
import { createRedactor } from '../../traces/redact.js';
import type { Services } from '../services.js';

/** Feedback may come before its trace. Like late spans, it is dropped if the trace was erased. */
export async function saveFeedback({ config, db }: Services, traceId: string, given: Review): Promise<void> {
  const feedback = { ...given, comment: given.comment && redactComment(config, traceId, given.comment) };
  await updateRecords(db, [traceId], (found) =>
    found.map(({ record = emptyRecord(traceId, Date.now() + config.retention) }) =>
      record.erased ? undefined : { ...record, reviews: withReview(record.reviews ?? [], feedback) },
    ),
  );
}

/** Users type into a comment what they type into the app, so it passes the same rules, as a log record would. */
function redactComment({ redact }: Config, traceId: string, comment: string): string {
  const log = { traceId, spanId: '', name: '', time: '0', attributes: { comment } };
  const logs = createRedactor(redact)([{ traceId, spans: [], logs: [log] }])[0]?.logs;
  return asText(logs?.[0]?.attributes.comment);
}

export function saveReview(services: Services, traceId: string, review: Review): Promise<Review[]> {
  return changeReviews(services, traceId, review.spanId, (reviews, spanId) =>
    withReview(reviews, { ...review, spanId }),
  );
}

export function deleteReview(services: Services, traceId: string, id: ReviewId): Promise<Review[]> {
  // After a conflict with its own commit, it finds the review gone.
  let found = false;
  return changeReviews(services, traceId, id.spanId, (reviews, spanId) => {
    const rest = withoutReview(reviews, { ...id, spanId });
    found ||= rest.length < reviews.length;
    if (!found) throw new InputError(`This case has no review of "${id.metric}" by "${id.by}".`, 404);
    return rest;
  });
}

/** A review is pinned to the case that the person saw, even if a late span puts another flow around it. */
async function changeReviews(
  { db }: Services,
  traceId: string,
  spanId: string | undefined,
  change: (reviews: Review[], spanId: string) => Review[],
): Promise<Review[]> {
  const changed = (record: TraceRecord | undefined): TraceRecord => {
    const spanIds = record?.cases.map((found) => found.spanId) ?? [];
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
  };
  const [record] = await updateRecords(db, [traceId], (found) => found.map((each) => changed(each.record)));
  return record?.reviews ?? [];
}
