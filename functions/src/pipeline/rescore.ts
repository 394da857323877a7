import {
  caseRecordsOf,
  isSettled,
  settleTime,
  spanLimitFault,
  withCases,
  withExtraction,
} from '../monitors/advance.js';
import type { TraceRecord } from '../monitors/record.js';
import { leavePaidPending, scoreTraces, type StoredTrace } from '../monitors/score-traces.js';
import type { Block } from '../store/blocks.js';
import { readTraces } from '../store/traces.js';
import { chunk } from '../support/batches.js';
import { logFailure } from './log.js';
import type { Services } from './services.js';

/** Few enough that one call of a judge's function ends well within its time. */
const TRACES_PER_JUDGE_MESSAGE = 50;

export interface RecordedTrace extends StoredTrace {
  record: TraceRecord;
}

/** The spans of these records, ready to be scored. Those whose spans have expired, or never came, are left out. */
export async function loadTraces(
  { config, db }: Services,
  records: TraceRecord[],
  inHand?: Block[],
): Promise<RecordedTrace[]> {
  const traces = await readTraces(db, records, inHand);
  return records.flatMap((record) => {
    const trace = traces.get(record.traceId);
    if (!trace?.spans.length) return [];
    const settled = isSettled(record, config.settleAfter, Date.now());
    return {
      record,
      trace,
      settled,
      previous: record.cases,
      fault: record.fault ?? spanLimitFault(trace.spans.length),
    };
  });
}

async function scoreRecords(services: Services, stored: RecordedTrace[]): Promise<TraceRecord[]> {
  const { config, pace } = services;
  try {
    const scored = await scoreTraces(stored, config, leavePaidPending);
    return stored.flatMap(({ record, trace, settled }, index) => {
      const result = scored[index];
      if (!result) return [];
      const facts = {
        spanCount: trace.spans.length,
        settled,
        settleAt: settleTime(record, config.settleAfter),
      };
      return withCases(withExtraction(record, result, facts), caseRecordsOf(result), pace, Date.now());
    });
  } catch (error) {
    if (stored.length > 1)
      return (await Promise.all(stored.map((one) => scoreRecords(services, [one])))).flat();
    // Users' code cannot get here, so the fault is ours. The trace stays due, and sweep parks it in the end.
    logFailure('A trace could not be scored.', error, { traceId: stored[0]?.record.traceId });
    return stored.map(({ record }) => ({
      ...record,
      extractAt: Date.now() + pace.overdueMs * 2 ** record.attempts,
    }));
  }
}

/** The records with their cases cut and scored afresh, by trace id. */
export async function rescore(
  services: Services,
  records: TraceRecord[],
  inHand: Block[],
): Promise<Map<string, TraceRecord>> {
  const scored = await scoreRecords(services, await loadTraces(services, records, inHand));
  // One whose spans have expired keeps the scores that it has, and is owed nothing more.
  const unchanged = records.map((record) => ({ ...record, extractAt: undefined }));
  return new Map([...unchanged, ...scored].map((record) => [record.traceId, record]));
}

export async function publishToJudges({ queue }: Services, traceIds: string[]): Promise<void> {
  await Promise.all(
    chunk(traceIds, TRACES_PER_JUDGE_MESSAGE).map((ids) => queue.publish('judge', { traceIds: ids })),
  );
}

export function queueJudging(services: Services, records: TraceRecord[]): Promise<void> {
  return publishToJudges(
    services,
    records.filter(({ judging }) => judging).map(({ traceId }) => traceId),
  );
}
