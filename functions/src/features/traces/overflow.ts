// A record is one document. The cases that do not fit are kept as far as rollups need them, so that all are counted.
import type { CaseRecord } from '../../core/cases/record.js';
import { OTHER } from '../../core/scores/bounded-names.js';
import { scoreKey } from '../../core/scores/keys.js';
import { type Score, withoutEvidence } from '../../core/scores/score.js';
import { sum } from '../../core/stats/intervals.js';
import { latencyBucket } from '../../core/stats/latency.js';
import { groupBy } from '../../core/support/collections.js';
import { floorTo } from '../../core/support/time.js';
import type { CaseGroup, TraceRecord } from './record.js';

/** For the cases that a monitor covers, and as much again for the others. */
const MAX_BYTES = 80_000;

function tooLarge({ metric, version }: Score): Score {
  return { metric, version, state: 'errored', code: 'too-large' };
}

/** What rollups count of a case. No judge will come back to it. */
function countable(caseRecord: CaseRecord): CaseRecord {
  const { flow, release, outermost, origin, start, monitored, latencyMs, inputTokens, outputTokens, cost } =
    caseRecord;
  const scores = caseRecord.scores
    .map((score) => (score.state === 'pending' ? tooLarge(score) : withoutEvidence(score)))
    .sort((a, b) => (scoreKey(a) < scoreKey(b) ? -1 : 1));
  const error = caseRecord.error === undefined ? undefined : '';
  const place = { spanId: '', flow, release, outermost, origin, start };
  return { ...place, error, latencyMs, inputTokens, outputTokens, cost, preview: {}, monitored, scores };
}

function withoutValues(caseRecord: CaseRecord): CaseRecord {
  const byMetric = new Map(caseRecord.scores.map((score) => [score.metric, tooLarge(score)]));
  return { ...caseRecord, scores: [...byMetric.values()] };
}

function withoutPlace(
  caseRecord: CaseRecord,
  _index: number,
  [first = caseRecord]: CaseRecord[],
): CaseRecord {
  return { ...caseRecord, flow: OTHER, release: caseRecord.release && OTHER, start: first.start };
}

function isNumber(value: unknown): value is number {
  return typeof value === 'number';
}

function toGroups(cases: CaseRecord[]): CaseGroup[] {
  const sharedOf = ({ latencyMs, inputTokens, outputTokens, ...rest }: CaseRecord): string => {
    const scores = rest.scores.map((score) => (isNumber(score.value) ? { ...score, value: 0 } : score));
    return JSON.stringify({ ...rest, start: floorTo('hour', rest.start), cost: rest.cost && 1, scores });
  };
  return [...groupBy(cases, sharedOf)].map(([shared, alike]) => ({
    like: {
      ...(JSON.parse(shared) as CaseRecord),
      start: alike[0]?.start ?? 0,
      inputTokens: sum(alike.map(({ inputTokens = 0 }) => inputTokens)),
      outputTokens: sum(alike.map(({ outputTokens = 0 }) => outputTokens)),
      cost: alike[0]?.cost && sum(alike.map(({ cost = 0 }) => cost)) / alike.length,
    },
    cases: alike.length,
    latencies: [
      ...groupBy(
        alike.flatMap(({ latencyMs }) => latencyMs ?? []),
        latencyBucket,
      ).values(),
    ].map((within) => [within[0] ?? 0, within.length]),
    numbers: alike.flatMap(({ scores }) => scores.map(({ value }) => value).filter(isNumber)),
  }));
}

/** Gives up the scores' values, and then the names of flows and releases, if there is no room for those either. */
function toFewGroups(cases: CaseRecord[]): CaseGroup[] {
  let coarser = cases;
  for (const coarsen of [countable, withoutValues]) {
    coarser = coarser.map(coarsen);
    const groups = toGroups(coarser);
    if (Buffer.byteLength(JSON.stringify(groups)) <= MAX_BYTES) return groups;
  }
  return toGroups(coarser.map(withoutPlace));
}

/** Cases that add up to what those in the groups did. Singly, they stand for no real one. */
export function overflowCases({ overflow = [] }: TraceRecord): CaseRecord[] {
  return overflow.flatMap(({ like, cases, latencies, numbers }) => {
    const times = latencies.flatMap(([ms, count]) => Array<number>(count).fill(ms));
    const values = numbers.values();
    return Array.from({ length: cases }, (_, index) => ({
      ...like,
      ...(index > 0 && { inputTokens: 0, outputTokens: 0 }),
      latencyMs: times[index],
      scores: like.scores.map((score) =>
        isNumber(score.value) ? { ...score, value: values.next().value } : score,
      ),
    }));
  });
}

/** Moves all but its first cases into a record's overflow. */
export function withFirstCases(record: TraceRecord, count: number): TraceRecord {
  if (record.cases.length <= count) return record;
  const rest = [...record.cases.slice(count), ...overflowCases(record)];
  const overflow = [...groupBy(rest, ({ monitored }) => monitored).values()].flatMap(toFewGroups);
  return { ...record, cases: record.cases.slice(0, count), overflow };
}
