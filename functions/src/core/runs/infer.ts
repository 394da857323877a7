// Fills a row in two steps: from the target's answer, and then from the trace of that call.
import { randomBytes } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { type Case, caseSchema, inputToSend, type TraceCase } from '../cases/case.js';
import { extractTraces } from '../cases/extract.js';
import type { Extractors } from '../cases/extractors.js';
import { MAX_ROW_BYTES } from '../datasets/limits.js';
import { jsonBytes } from '../datasets/pages.js';
import { own } from '../support/json.js';
import { pickFields } from '../support/schemas.js';
import { cap, looseName } from '../support/text.js';
import { isRunTrace, runTraceId, traceparentOf } from '../traces/run-trace.js';
import type { Trace } from '../traces/span.js';
import { defined } from '../traces/values.js';
import type { RunRow } from './run.js';
import { GENKIT_KINDS } from './targets/genkit.js';
import type { RunTarget } from './targets/target.js';
import { createTraceWait, FROM_TRACE, type TraceNeed } from './trace-wait.js';

/** The server's traces, as a worker or the CLI reaches them. */
export interface StoredTraces {
  read(traceId: string): Promise<Trace | undefined>;
  /** Says that a trace is a run's, though its id does not show that. It may not have arrived yet. */
  markAsRun(traceId: string): Promise<unknown>;
}

interface InferenceSetup {
  runId: string;
  target: RunTarget;
  extractors: Extractors;
  need: TraceNeed;
  /** Absent where there is no server. */
  traces?: StoredTraces;
  /** Gives up the calls that are under way. */
  signal?: AbortSignal;
}

export interface Inference {
  /** For a row that awaits its target. With `sessionId`, it is one turn of a conversation. */
  call(row: RunRow, sessionId?: string): Promise<RunRow>;
  /** For a row that awaits its trace. */
  complete(row: RunRow): Promise<RunRow>;
}

const MAX_ERROR_LENGTH = 4000;
const NOT_CONTINUED =
  'no trace of the call came in time. The app must continue the trace of its `traceparent` and export it here. A run waits longer for a metric that declares this input.';

export function createInference({
  runId,
  target,
  extractors,
  need,
  traces,
  signal,
}: InferenceSetup): Inference {
  const ownFields = [...(extractors.get(target.name)?.keys() ?? [])];
  const wait = createTraceWait(ownFields.length > 0 ? 'surely' : need);
  /** A launched Genkit app is told of the run by a label, and not by `traceparent`. */
  const isLaunched = GENKIT_KINDS.some((kind) => kind === target.kind);

  /** Null while more of the trace is expected. */
  async function caseIn(trace: Trace | undefined, settled: boolean): Promise<TraceCase | undefined | null> {
    const [extraction] = trace ? await extractTraces([{ trace, settled }], extractors) : [];
    if (!extraction?.complete && !settled) return null;
    return extraction?.cases.find(({ flow }) => flow === target.name) ?? extraction?.cases[0];
  }

  function withoutTrace(result: unknown, why: string): Case {
    return {
      output: ownFields.includes('output') ? undefined : result,
      absent: Object.fromEntries([...FROM_TRACE, ...ownFields].map((field) => [field, why])),
    };
  }

  function withTrace(result: unknown, traceCase: TraceCase): Case {
    const { error, ...fields } = pickFields(caseSchema, traceCase);
    const isOwn = (field: 'input' | 'output'): boolean => extractors.get(traceCase.flow)?.has(field) ?? false;
    return {
      ...fields,
      // A row whose extractor failed is called again on a retry, with the input that it was given.
      input: isOwn('input') && fields.extractorError === undefined ? traceCase.input : undefined,
      // A replay of this row sends what this run sent. The trace knows only what the app passed on to its framework.
      flowInput: undefined,
      // The answer itself, where it will do: the trace's copy may be redacted or cut short.
      output: isOwn('output') ? traceCase.output : result,
    };
  }

  function withinSize(row: RunRow, before: RunRow): RunRow {
    if (jsonBytes(row) <= MAX_ROW_BYTES) return row;
    return {
      ...before,
      error: `The output and context are larger than a row's limit of ${MAX_ROW_BYTES / 2 ** 20} MB.`,
    };
  }

  function filled(
    { output, latencyMs, awaitsTrace, ...row }: RunRow,
    traceCase: TraceCase | undefined,
    why: string,
  ): RunRow {
    const made = defined(traceCase ? withTrace(output, traceCase) : withoutTrace(output, why));
    // A dataset's own column, such as a `history` of another shape, is not replaced by the trace's field.
    for (const name of FROM_TRACE) if (own(row.columns, name) !== undefined) delete made[name as keyof Case];
    if (Object.keys(row.columns ?? {}).some((name) => looseName(name) === 'cost')) {
      delete made.cost;
      if (own(row.columns, 'cost') !== undefined)
        made.absent = { ...made.absent, cost: 'The row has a column "cost" of its own.' };
      else delete made.absent?.cost;
    }
    // What the row brought, such as its reference, comes before what the trace says.
    const whole: RunRow = { latencyMs, ...made, ...row };
    if (made.input !== undefined) Object.assign(whole, { input: made.input, flowInput: inputToSend(row) });
    const absent = Object.entries({ ...made.absent, ...row.absent }).filter(([name]) => !(name in whole));
    whole.absent = absent.length > 0 ? Object.fromEntries(absent) : undefined;
    return withinSize(whole, row);
  }

  return {
    async call({ awaitsTarget, ...given }, sessionId) {
      const sent = runTraceId(randomBytes(16).toString('hex'));
      const start = performance.now();
      const outcome = await target.call(inputToSend(given), {
        runId,
        row: given,
        traceparent: traceparentOf(sent),
        sessionId,
        signal,
      });
      const latencyMs = Math.round(outcome.latencyMs ?? performance.now() - start);
      const { traceId = isLaunched ? undefined : sent, trace, error } = outcome;
      const named = outcome.traceId !== undefined;
      const row = { ...given, traceIds: outcome.traceId === undefined ? [] : [outcome.traceId] };
      const awaitsTrace = traces && traceId !== undefined && !trace ? { traceId, named } : undefined;
      if (error !== undefined) return defined({ ...row, error: cap(error, MAX_ERROR_LENGTH), awaitsTrace });
      const answered = { ...row, output: outcome.result, latencyMs };
      if (awaitsTrace) return withinSize({ ...answered, awaitsTrace }, row);
      return filled(answered, (await caseIn(trace, true)) ?? undefined, 'the target named no trace.');
    },

    async complete({ awaitsTrace, ...row }) {
      if (!awaitsTrace || !traces) return row;
      const { traceId, named } = awaitsTrace;
      if (!isLaunched && !isRunTrace(traceId)) await traces.markAsRun(traceId);
      // Of a failed call's trace, only the link is wanted.
      if (row.error !== undefined)
        return !named && (await traces.read(traceId)) ? { ...row, traceIds: [traceId] } : row;
      const start = Date.now();
      for (let pause = 50; ; pause = Math.min(pause * 2, 1000)) {
        const trace = await traces.read(traceId);
        const left = start + wait.lengthMs(named) - Date.now();
        const traceCase = await caseIn(trace, left <= 0);
        if (traceCase !== null) {
          wait.note(traceCase !== undefined);
          const why = trace
            ? `trace ${traceId} has no flow or model call.`
            : named
              ? `trace ${traceId} did not reach Tracegrade in time.`
              : NOT_CONTINUED;
          return filled(trace ? { ...row, traceIds: [traceId] } : row, traceCase, why);
        }
        await sleep(Math.min(pause, left), undefined, { signal });
      }
    },
  };
}

/** The row as it was before its target was called, if that call should be made again. */
export function resetFailed(row: RunRow): RunRow {
  if (row.error === undefined && row.extractorError === undefined) return row;
  const { id, repetition, input, reference, history, flowInput, dimensions, columns, mapped } = row;
  const context = mapped?.context === undefined ? undefined : row.context;
  const absent = row.error === undefined ? undefined : row.absent;
  const given = {
    id,
    repetition,
    input,
    reference,
    history,
    flowInput,
    dimensions,
    columns,
    mapped,
    context,
    absent,
  };
  return defined<RunRow>({ ...given, awaitsTarget: true, scores: [] });
}
