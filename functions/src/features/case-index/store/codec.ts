// Entries as compressed bytes. What many of them share, such as a flow and its release, is written once.
import type { Score } from '../../../core/scores/score.js';
import { sum } from '../../../core/stats/intervals.js';
import { compress, decompress, PART_BYTES } from '../../../platform/firestore/blobs.js';
import type { IndexedCase, IndexEntry } from '../entry.js';

export const FORMAT = 1;

/** The place of a value among those that are shared. */
type Shared = number;

type TraceFacts = Pick<IndexEntry, 'status' | 'has' | 'blocks' | 'unlisted' | 'turns'>;
type CaseFacts = Pick<
  IndexedCase,
  'flow' | 'outermost' | 'origin' | 'release' | 'label' | 'model' | 'failed' | 'otherTags'
>;

/** A score whose value is a number is stored as the rest of it and that number. */
type StoredScore = Shared | [Shared, number];

type StoredCase = [
  spanId: string,
  facts: Shared,
  dimensions: Shared | null,
  sessionId: string | null,
  userId: string | null,
  latencyMs: number | null,
  inputTokens: number | null,
  outputTokens: number | null,
  cost: number | null,
  scores: StoredScore[],
  /** Absent in pages of earlier versions. */
  steps?: string | null,
];

type StoredEntry = [
  traceId: string,
  time: number,
  changedAt: number,
  expireAt: number,
  bytes: number,
  facts: Shared,
  cases: StoredCase[],
];

export function encodeEntries(entries: IndexEntry[]): Buffer {
  const places = new Map<string, Shared>();
  function share(value: TraceFacts | CaseFacts | Score | Record<string, string>): Shared {
    const json = JSON.stringify(value);
    const place = places.get(json) ?? places.size;
    if (place === places.size) places.set(json, place);
    return place;
  }
  // The scores of a page that was read are mostly the same few objects.
  const known = new Map<Score, Shared>();
  function encodeScore(score: Score): StoredScore {
    if (typeof score.value === 'number') return [share({ ...score, value: 0 }), score.value];
    const place = known.get(score) ?? share(score);
    known.set(score, place);
    return place;
  }
  function encodeCase(each: IndexedCase): StoredCase {
    const { flow, outermost, origin, release, label, model, failed, otherTags } = each;
    return [
      each.spanId,
      share({ flow, outermost, origin, release, label, model, failed, otherTags }),
      each.dimensions ? share(each.dimensions) : null,
      each.sessionId ?? null,
      each.userId ?? null,
      each.latencyMs ?? null,
      each.inputTokens ?? null,
      each.outputTokens ?? null,
      each.cost ?? null,
      each.scores.map(encodeScore),
      each.steps ?? null,
    ];
  }
  const stored = entries.map(
    ({
      traceId,
      time,
      changedAt,
      expireAt,
      bytes,
      status,
      has,
      blocks,
      unlisted,
      turns,
      cases,
    }): StoredEntry => [
      traceId,
      time,
      changedAt,
      expireAt,
      bytes,
      share({ status, has, blocks, unlisted, turns }),
      cases.map(encodeCase),
    ],
  );
  return compress(Buffer.from(`[[${[...places.keys()].join()}],${JSON.stringify(stored)}]`));
}

/** `committedAt` is given to entries that were written before the time of their commit was known. */
export function decodeEntries(data: Buffer, committedAt = 0): IndexEntry[] {
  const [shared, stored] = JSON.parse(decompress(data).toString()) as [unknown[], StoredEntry[]];
  const decodeScore = (score: StoredScore): Score =>
    typeof score === 'number'
      ? (shared[score] as Score)
      : { ...(shared[score[0]] as Score), value: score[1] };
  function decodeCase(each: StoredCase): IndexedCase {
    const { flow, outermost, origin, release, label, model, failed, otherTags } = shared[
      each[1]
    ] as CaseFacts;
    return {
      spanId: each[0],
      flow,
      outermost,
      origin,
      release,
      label,
      model,
      failed,
      otherTags,
      dimensions: each[2] === null ? undefined : (shared[each[2]] as Record<string, string>),
      sessionId: each[3] ?? undefined,
      userId: each[4] ?? undefined,
      latencyMs: each[5] ?? undefined,
      inputTokens: each[6] ?? undefined,
      outputTokens: each[7] ?? undefined,
      cost: each[8] ?? undefined,
      scores: each[9].map(decodeScore),
      steps: each[10] ?? undefined,
    };
  }
  return stored.map(([traceId, time, changedAt, expireAt, bytes, facts, cases]) => {
    const { status, has, blocks, unlisted, turns } = shared[facts] as TraceFacts;
    return {
      traceId,
      time,
      changedAt: changedAt || committedAt,
      expireAt,
      status,
      has,
      blocks,
      bytes,
      unlisted,
      turns,
      cases: cases.map(decodeCase),
    };
  });
}

/** About how much memory and time an entry takes. One of a single case with three scores weighs 8. */
export function weightOf({ cases }: IndexEntry): number {
  return 1 + sum(cases.map(({ scores, steps = '' }) => 4 + scores.length + (steps.length >> 8)));
}

export interface EncodedEntries {
  entries: IndexEntry[];
  data: Buffer;
}

/** In as many pieces as it takes for each to fit a document. An entry is smaller than its record, so one always does. */
export function encodeToFit(entries: IndexEntry[]): EncodedEntries[] {
  const data = encodeEntries(entries);
  if (data.length <= PART_BYTES || entries.length === 1) return [{ entries, data }];
  const half = entries.length >> 1;
  return [...encodeToFit(entries.slice(0, half)), ...encodeToFit(entries.slice(half))];
}

export function lastExpiry(entries: IndexEntry[]): number {
  return entries.reduce((last, { expireAt }) => Math.max(last, expireAt), 0);
}
