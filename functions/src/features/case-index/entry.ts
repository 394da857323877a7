// The case index holds a small entry for each listed trace, so that a question about many cases reads few documents.
import type { CaseRecord } from '../../core/cases/record.js';
import { fractionOf } from '../../core/support/hash.js';

/** Its scores have no evidence, and include users' feedback. */
export interface IndexedCase extends Pick<
  CaseRecord,
  | 'spanId'
  | 'flow'
  | 'outermost'
  | 'origin'
  | 'release'
  | 'label'
  | 'model'
  | 'sessionId'
  | 'userId'
  | 'dimensions'
  | 'latencyMs'
  | 'inputTokens'
  | 'outputTokens'
  | 'cost'
  | 'scores'
  | 'steps'
> {
  failed: boolean;
  /** Its tags for the names that rollups count as `(other)`. */
  otherTags?: string[];
}

/** A place in the order of the index, which is that of the list of traces. */
export interface Position {
  time: number;
  traceId: string;
}

export interface IndexEntry extends Position {
  /** When its record was committed, in microseconds. Of two entries in one position, the later counts. */
  changedAt: number;
  expireAt: number;
  /** `gone`: the trace was erased, or a late span gave it another time. The entry then only outdates earlier ones. */
  status: 'waiting' | 'complete' | 'incomplete' | 'gone';
  /** The kinds of scores that people gave to any of its cases. */
  has?: ('reviewed' | 'feedback')[];
  /** Where a search finds its spans, and their size. A trace of many blocks leaves their list to its record. */
  blocks?: string[];
  bytes: number;
  /** Present if it is a session's, of this many turns. Its one case then has only the session's own scores. */
  turns?: number;
  /** How many cases its record had no room for. */
  unlisted?: number;
  cases: IndexedCase[];
}

/** Before every position, and after every one. */
export const OLDEST: Position = { time: -1, traceId: '' };
export const NEWEST: Position = { time: Number.MAX_SAFE_INTEGER, traceId: '' };

/** Sorts the newest first. */
export function byPosition(a: Position, b: Position): number {
  return b.time - a.time || (a.traceId === b.traceId ? 0 : a.traceId < b.traceId ? 1 : -1);
}

export function isOlder(a: Position, b: Position): boolean {
  return byPosition(a, b) > 0;
}

/** The entries that count and have not expired, newest first. */
export function currentEntries(entries: IndexEntry[], now: number): IndexEntry[] {
  return entries
    .toSorted((a, b) => byPosition(a, b) || b.changedAt - a.changedAt)
    .filter((entry, at, all) => entry.expireAt > now && (at === 0 || isOlder(entry, all[at - 1] ?? entry)));
}

/**
 * A hash of its id puts each trace on one of four levels, each with pages of its own. The levels up to one hold this share
 * of all traces, so reading only the first few gives a uniform sample. Stored pages depend on these: they can never change.
 */
export const LEVEL_SHARES = [1 / 512, 1 / 64, 1 / 8, 1];

export function levelOf({ traceId }: Position): number {
  const draw = fractionOf(`draw:${traceId}`);
  return LEVEL_SHARES.findIndex((share) => draw < share);
}
