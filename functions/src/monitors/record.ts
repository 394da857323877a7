import { z } from 'zod';
import { type TraceCase, traceCaseSchema } from '../extract/case.js';
import { type Score, scoreSchema } from '../metrics/score.js';
import type { Review } from '../stats/review.js';
import { asText } from '../support/json.js';
import { cap } from '../support/text.js';

export const caseRecordSchema = traceCaseSchema
  .omit({
    input: true,
    output: true,
    context: true,
    reference: true,
    toolCalls: true,
    absent: true,
    extractorError: true,
  })
  .extend({
    /** The starts of its input and output, for lists. */
    preview: z.object({ input: z.string().optional(), output: z.string().optional() }),
    /** A monitor covers it, whether or not it was sampled. */
    monitored: z.boolean(),
    scores: z.array(scoreSchema),
  });
export type CaseRecord = z.infer<typeof caseRecordSchema>;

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

/** All that is kept about a trace apart from its spans. It may exist before them, and after them. */
export interface TraceRecord {
  traceId: string;
  /** In order of arrival. */
  blocks: BlockRef[];
  expireAt: number;
  /** Absent until spans have been extracted. Only traces with `llm` work are listed. */
  summary?: z.infer<typeof traceSummarySchema> & { llm: boolean };
  /** Outermost first. Rollups are the sum of these, and change in the commit that changes them. */
  cases: CaseRecord[];
  reviews?: Review[];
  /** How often it has been extracted, and how many blocks it had the last time. */
  extracted: { times: number; blocks: number };
  /** When it must be extracted again: for blocks that were put off, or to settle it. */
  extractAt?: number;
  /** Present while a score is pending. Judges leave it alone until `quietUntil`; sweep sends it again at `dueAt`. */
  judging?: { quietUntil: number; dueAt: number; leaseUntil?: number; leaseHolder?: string };
  /** How often sweep has sent it again. Whoever pays the debt, or knows why it must wait, sets this to 0. */
  attempts: number;
  /** Why it cannot be scored, such as spans dropped at a limit. Its scores are errored. */
  fault?: string;
  /** A tombstone: spans that arrive later are dropped. */
  erased?: true;
}

export function emptyRecord(traceId: string, expireAt: number): TraceRecord {
  return { traceId, blocks: [], expireAt, cases: [], extracted: { times: 0, blocks: 0 }, attempts: 0 };
}

const PREVIEW_LENGTH = 120;

/** Names come from the app. Filters cut what they are given in the same way, so a long one still matches. */
export function capName(name: string): string {
  return cap(name, 200);
}

function ifPresent<T>(value: T | undefined, convert: (value: T) => string): string | undefined {
  return value === undefined ? undefined : convert(value);
}

export function toCaseRecord(found: TraceCase, monitored: boolean, scores: Score[]): CaseRecord {
  const preview = (value: unknown): string => cap(asText(value), PREVIEW_LENGTH);
  return {
    spanId: found.spanId,
    flow: capName(found.flow),
    outermost: found.outermost,
    start: found.start,
    origin: found.origin,
    release: ifPresent(found.release, capName),
    label: ifPresent(found.label, capName),
    sessionId: ifPresent(found.sessionId, capName),
    userId: ifPresent(found.userId, capName),
    model: ifPresent(found.model, capName),
    error: ifPresent(found.error, capName),
    inputTokens: found.inputTokens,
    outputTokens: found.outputTokens,
    latencyMs: found.latencyMs,
    preview: { input: ifPresent(found.input, preview), output: ifPresent(found.output, preview) },
    monitored,
    scores,
  };
}

export function hasPendingScore(record: Pick<TraceRecord, 'cases'>): boolean {
  return record.cases.some(({ scores }) => scores.some(({ state }) => state === 'pending'));
}

export function bytesOfSpans({ blocks }: TraceRecord): number {
  return blocks.reduce((sum, [, , bytes]) => sum + bytes, 0);
}
