import type { TraceToScore } from '../../core/monitors/score-traces.js';
import { InputError } from '../../core/support/errors.js';
import { RUN_KEY } from '../../core/traces/conventions/index.js';
import type { Trace } from '../../core/traces/span.js';
import type { Services } from '../../platform/services.js';
import type { TraceRecord } from './record.js';
import type { Block } from './store/blocks.js';
import { readRecords } from './store/records.js';
import { readTraces } from './store/spans.js';

export function settleTime(record: TraceRecord, settleAfter: number): number {
  return (record.blocks.at(-1)?.[1] ?? 0) + settleAfter;
}

/** A trace that has settled stays so, or each late span would take its cases away for a while. */
export function isSettled(record: TraceRecord, settleAfter: number, now: number): boolean {
  return record.summary?.status === 'incomplete' || now >= settleTime(record, settleAfter);
}

export interface RecordedTrace extends TraceToScore {
  record: TraceRecord;
}

function asRunTrace(trace: Trace): Trace {
  const spans = trace.spans.map((span) => ({ ...span, resource: { ...span.resource, [RUN_KEY]: true } }));
  return { ...trace, spans };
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
    // Spans that were refused or dropped will not come, so there is nothing to wait for.
    const isCut = record.fault !== undefined || trace.refusedSpans !== undefined;
    const settled = isCut || isSettled(record, config.settleAfter, Date.now());
    return {
      record,
      trace: record.ofRun ? asRunTrace(trace) : trace,
      settled,
      previous: record.cases,
      fault: record.fault,
    };
  });
}

function whyMissing(record: TraceRecord | undefined): string {
  if (record?.erased) return 'was erased';
  if (record?.session) return 'is no trace, but the record of a session';
  return record?.summary ? 'has expired' : 'is not known. It may not have arrived yet, or it has expired';
}

/** `inHand` is what reading its record gave, if that has been done. */
export async function findTrace(
  services: Services,
  traceId: string,
  inHand?: TraceRecord[],
): Promise<RecordedTrace> {
  const records = inHand ?? (await readRecords(services.db, [traceId]));
  const [stored] = await loadTraces(services, records);
  if (!stored) throw new InputError(`Trace ${traceId} ${whyMissing(records[0])}.`, 404);
  return stored;
}
