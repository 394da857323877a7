import { z } from 'zod';
import { type CaseRecord, withoutSteps } from '../../core/cases/record.js';
import { feedbackScores } from '../../core/scores/feedback.js';
import { type Review, reviewsOfCase } from '../../core/scores/review.js';
import type { Score } from '../../core/scores/score.js';
import type { SessionKey } from '../../core/sessions/session.js';
import { TRACE_ID_PATTERN } from '../../core/support/field-limits.js';
import { PERIOD_MS } from '../../core/support/time.js';
import { MAX_ATTEMPTS, PARKED_ADVICE } from '../../platform/jobs/sweep.js';

export const traceIdSchema = z
  .string()
  .regex(new RegExp(`^${TRACE_ID_PATTERN}$`), 'expected 32 hex digits')
  .toLowerCase();
export const traceParams = z.object({ traceId: traceIdSchema });

export const traceSummarySchema = z.object({
  name: z.string(),
  start: z.number(),
  durationMs: z.number().optional(),
  spanCount: z.number(),
  /** `waiting` for a span that is known to be missing; `incomplete` once that wait is over. */
  status: z.enum(['waiting', 'complete', 'incomplete']),
});

/** A block, when it was received, and how many of its bytes belong to the trace. */
export type BlockRef = [id: string, receivedAt: number, bytes: number];

/** Cases that rollups count alike, apart from these numbers. */
export interface CaseGroup {
  /** What they share. It has the tokens of them all, and their mean cost. */
  like: CaseRecord;
  cases: number;
  /** One latency from each of the rollups' buckets, and how many cases fall into that. */
  latencies: [ms: number, cases: number][];
  /** The values of the scores that are numbers, case after case. */
  numbers: number[];
}

/** What the record of a session has in the place of blocks. */
export interface RecordedSession extends SessionKey {
  /** The traces that its scores rest on. */
  traceIds?: string[];
  /** When one of them was last erased. */
  erasedAt?: number;
}

/**
 * All that is kept about a trace apart from its spans. It may exist before them, and after them. A session's scores are
 * kept on such a record too, so that they are judged, counted, reviewed and retried as any others are.
 */
export interface TraceRecord {
  traceId: string;
  /** In order of arrival. */
  blocks: BlockRef[];
  expireAt: number;
  /** Absent until spans have been extracted. Only traces with `llm` work are listed. */
  summary?: z.infer<typeof traceSummarySchema> & { llm: boolean };
  /** Outermost first. Rollups are the sum of these and `overflow`, and change in the commit that changes them. */
  cases: CaseRecord[];
  /** The cases for which there was no room. */
  overflow?: CaseGroup[];
  /** Those of its flows that a monitor names. They are counted apart however many flows there are. */
  namedFlows?: string[];
  /** Marks of its names that were counted as `(other)`, so that a change takes back what was added. */
  others?: string[];
  reviews?: Review[];
  /** The rollups count its feedback, and its cases as being in sessions. Version 0.1.0 did neither, so there is then nothing to take back. */
  fullyCounted?: true;
  /** Present if this is the record of a session, and not of a trace. */
  session?: RecordedSession;
  /** The sessions that monitors score and that it is a turn of, with how long each must be idle. */
  turnOf?: (SessionKey & { idle: number })[];
  /** On a tombstone: the ids of the records of sessions that may rest on it. */
  erasedFrom?: string[];
  /** How often it has been extracted, and how many blocks it had the last time. */
  extracted: { times: number; blocks: number };
  /** When it must be extracted again: for blocks that were put off, to settle it, or because a session will then be idle. */
  extractAt?: number;
  /** Present while a score is pending. Judges leave it alone until `quietUntil`, which may be 0; the sweep sends it again at `dueAt`. */
  judging?: { quietUntil: number; dueAt: number; leaseUntil?: number; leaseHolder?: string };
  /** How often the sweep has sent it again. A worker that does the work, or knows why it must wait, sets this to 0. */
  attempts: number;
  /** Why it cannot be scored, such as spans dropped at a limit. Its scores are errored. */
  fault?: string;
  /** A run caused it, though neither its id nor its spans say so. */
  ofRun?: true;
  /** A tombstone: spans that arrive later are dropped. */
  erased?: true;
}

export function emptyRecord(traceId: string, expireAt: number): TraceRecord {
  return { traceId, blocks: [], expireAt, cases: [], extracted: { times: 0, blocks: 0 }, attempts: 0 };
}

export function hasPendingScore(record: Pick<TraceRecord, 'cases'>): boolean {
  return record.cases.some(({ scores }) => scores.some(({ state }) => state === 'pending'));
}

export function bytesOfSpans({ blocks }: TraceRecord): number {
  return blocks.reduce((sum, [, , bytes]) => sum + bytes, 0);
}

/** When a trace arrived, if it claims to have started over a day later. Lists go by this, or it would top them for good. */
export function arrivalIfMisdated({ summary, blocks: [first] }: TraceRecord): number | undefined {
  return summary && first && summary.start > first[1] + PERIOD_MS.day ? first[1] : undefined;
}

/** The time by which a trace is listed. Undefined for one that is in no list. */
export function listedTime(record: TraceRecord): number | undefined {
  return record.summary?.llm && !record.erased
    ? (arrivalIfMisdated(record) ?? record.summary.start)
    : undefined;
}

export function hasFeedback({ reviews = [] }: TraceRecord): boolean {
  return reviews.some(({ source }) => source === 'feedback');
}

export function needsFullCount(record: TraceRecord): boolean {
  return hasFeedback(record) || record.cases.some(({ sessionId }) => sessionId !== undefined);
}

/** A record's cases, with users' feedback among their scores. */
export function casesWithFeedback(record: TraceRecord): CaseRecord[] {
  if (!hasFeedback(record)) return record.cases;
  return record.cases.map((each) => ({
    ...each,
    scores: [...each.scores, ...feedbackScores(reviewsOfCase(record, each.spanId))],
  }));
}

/** A record's cases as people see them. Nothing more is tried for a parked one, so its scores must not seem to be on their way. */
export function shownCases(record: TraceRecord): CaseRecord[] {
  const cases = record.cases.map(withoutSteps);
  if (record.attempts < MAX_ATTEMPTS) return cases;
  const parked = (score: Score): Score =>
    score.state === 'pending'
      ? {
          ...score,
          code: 'parked',
          reason: `Parked after ${MAX_ATTEMPTS} attempts. ${PARKED_ADVICE} The last one said: ${score.reason}`,
        }
      : score;
  return cases.map((caseRecord) => ({ ...caseRecord, scores: caseRecord.scores.map(parked) }));
}
