import { z } from 'zod';
import { factsSchema, placeSchema } from '../../core/cases/case.js';
import { capName } from '../../core/cases/record.js';
import { caseView, caseViewSchema } from '../../core/monitors/preview.js';
import { costOf, costSchema } from '../../core/prices/cost.js';
import { reviewSchema, reviewsOfCase } from '../../core/scores/review.js';
import { scoreSchema } from '../../core/scores/score.js';
import {
  caseOfSession,
  recordIdOf,
  type Session,
  type SessionKey,
  spanIdOf,
} from '../../core/sessions/session.js';
import { sum } from '../../core/stats/intervals.js';
import { chunk } from '../../core/support/collections.js';
import { InputError } from '../../core/support/errors.js';
import { cap } from '../../core/support/text.js';
import type { Services } from '../../platform/services.js';
import { shownCases, type TraceRecord } from '../traces/record.js';
import { readRecords } from '../traces/store/records.js';
import type { TraceView } from '../traces/view.js';
import { loadSession, readSessionRecords, type SessionRecords, turnRecords } from './load.js';
import { isSessionRecord, type SessionRecord } from './score.js';

/** Of characters, which may take three bytes each of the 32 MB that a function may answer with. */
const MAX_LENGTH = 8_000_000;

const turnSchema = z.object({
  traceId: z.string(),
  ...placeSchema.pick({ spanId: true, flow: true, start: true, release: true }).shape,
  input: z.unknown().optional(),
  output: z.unknown().optional(),
  ...factsSchema.pick({ error: true, model: true, latencyMs: true, cost: true }).shape,
  scores: z.array(scoreSchema),
  reviews: z.array(reviewSchema).describe("The team's reviews of it, and users' feedback."),
});

export const sessionViewSchema = z.object({
  sessionId: z.string(),
  flow: z.string().describe('The flow whose cases are its turns, or `*` for all outermost ones.'),
  recordId: z
    .string()
    .describe("Stands for the session where a trace's id is expected, as in an alert or a review."),
  spanId: z.string().describe("Stands for it where a case's span is expected."),
  userId: z.string().optional(),
  dimensions: z.record(z.string(), z.string()).optional(),
  turns: z.array(turnSchema).describe('In order of start.'),
  ...costSchema.shape,
  scores: z.array(scoreSchema).describe("The session's own."),
  dueAt: z
    .number()
    .optional()
    .describe('It has turns that its scores lack, and is scored at about this time.'),
  monitors: caseViewSchema.shape.monitors,
  reviews: z.array(reviewSchema),
  warnings: z.array(z.string()),
});

export interface FoundSession {
  key: SessionKey;
  found: SessionRecords;
  session: Session;
  /** Its record, and then those of the other monitors' flows. Any may be missing. */
  stored: SessionRecord[];
}

/** Without a `flow`, the turns are those that a monitor scores, or else all outermost cases that have the id. */
export async function findSession(
  services: Services,
  id: string,
  flow: string | undefined,
): Promise<FoundSession> {
  const sessionId = capName(id);
  const found = await readSessionRecords(services.db, sessionId);
  const monitored = services.config.monitors.flatMap((each) => (each.per === 'session' ? each.flow : []));
  const keys = [...new Set([flow ?? [], monitored, '*'].flat())]
    .map((scope) => ({ scope, sessionId }))
    .filter((key) => turnRecords(found, key).length > 0);
  const [key] = keys;
  if (!key || (flow !== undefined && key.scope !== flow)) {
    throw new InputError(
      `No stored case of production${flow === undefined ? '' : ` in the flow "${flow}"`} has the session id "${cap(id, 80)}".`,
      404,
    );
  }
  const stored = (await readRecords(services.db, keys.map(recordIdOf))).filter(isSessionRecord);
  const own = stored.find(({ session }) => session.scope === key.scope);
  return { key, found, stored, session: await loadSession(services, own?.session ?? key, found) };
}

export function viewSession({
  key,
  found,
  session,
  stored,
}: FoundSession): z.infer<typeof sessionViewSchema> {
  const records = new Map(found.records.map((record): [string, TraceRecord] => [record.traceId, record]));
  const all = session.turns.map(({ traceId, traceCase }) => {
    const { spanId, flow, start, release, input, output, error, model, latencyMs } = traceCase;
    const record = records.get(traceId);
    const { scores = [], cost } = (record && shownCases(record).find((each) => each.spanId === spanId)) ?? {};
    const reviews = record ? reviewsOfCase(record, spanId) : [];
    return {
      traceId,
      spanId,
      flow,
      start,
      release,
      input,
      output,
      error,
      model,
      latencyMs,
      cost,
      scores,
      reviews,
    };
  });
  const [turns = []] = chunk(all, MAX_LENGTH, (turn) => JSON.stringify(turn).length);
  const costs = all.flatMap(({ cost }) => cost ?? []);
  const traceCase = caseOfSession(session);
  const own = stored.find((record) => record.session.scope === key.scope);
  return {
    sessionId: key.sessionId,
    flow: key.scope,
    recordId: recordIdOf(key),
    spanId: spanIdOf(key),
    userId: traceCase?.userId,
    dimensions: traceCase?.dimensions,
    turns,
    ...costOf(sum(costs), costs.length, all.length),
    scores: stored.flatMap((record) => shownCases(record).flatMap(({ scores }) => scores)),
    dueAt: stored.find(({ extractAt }) => extractAt !== undefined)?.extractAt,
    monitors: traceCase ? caseView({ traceCase, selections: session.selections, scores: [] }).monitors : [],
    reviews: own?.reviews ?? [],
    warnings: [
      session.fault ? `These are not all of its turns as they were. ${session.fault.reason}` : [],
      turns.length < all.length
        ? `Only the first ${turns.length} of its ${all.length} turns fit in one answer.`
        : [],
    ].flat(),
  };
}

/** A session in the form of a trace, for the review queue and whatever else knows it only by its record's id. */
export async function viewAsTrace(services: Services, record: SessionRecord): Promise<TraceView> {
  const { scope, sessionId } = record.session;
  if (!sessionId) throw new InputError(`The session of ${record.traceId} was erased.`, 404);
  const { session } = await findSession(services, sessionId, scope);
  const traceCase = caseOfSession(session);
  const scores = shownCases(record).flatMap((each) => each.scores);
  return {
    traceId: record.traceId,
    name: traceCase?.flow ?? scope,
    start: traceCase?.start ?? 0,
    spanCount: 0,
    status: 'complete',
    spans: [],
    steps: [],
    cases: traceCase ? [caseView({ traceCase, selections: session.selections, scores })] : [],
    reviews: record.reviews ?? [],
    session: { sessionId, flow: scope },
  };
}
