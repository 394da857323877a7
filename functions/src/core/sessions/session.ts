// Puts a session together from the cases of its traces, and scores it the way that any case is scored.
import type { TraceCase } from '../cases/case.js';
import { extractTraces } from '../cases/extract.js';
import { capName } from '../cases/record.js';
import { watchesFlow } from '../monitors/monitor.js';
import {
  type CaseFault,
  fieldsOf,
  type MonitorSettings,
  owedMetrics,
  type RunJobs,
  scoreCases,
  type ScoredCase,
} from '../monitors/score-traces.js';
import { selectCases, type Selection } from '../monitors/select.js';
import type { Score, ScoreState } from '../scores/score.js';
import { MAX_SESSION_TURNS } from '../support/field-limits.js';
import { digest } from '../support/hash.js';
import { plural } from '../support/text.js';
import { spanLimitFault } from '../traces/limits.js';
import type { Trace } from '../traces/span.js';
import { defined } from '../traces/values.js';
import { historyOf, type SessionTurn, withoutHistory } from '../cases/turns.js';

/** What the turns of one session may hold, as JSON. */
const MAX_LENGTH = 32_000_000;

/** `scope` is the `flow` of the monitors that score it: one flow, or `*` for every outermost one. */
export interface SessionKey {
  scope: string;
  sessionId: string;
}

/** The id of the record that holds a session's scores. It has the form of a trace's id. */
export function recordIdOf({ scope, sessionId }: SessionKey): string {
  return digest(JSON.stringify(['session', scope, sessionId]));
}

/** The id of that record's one case, by which a review names it. */
export function spanIdOf(key: SessionKey): string {
  return recordIdOf(key).slice(0, 16);
}

export function isTurnOf(
  { scope, sessionId }: SessionKey,
  each: Pick<TraceCase, 'flow' | 'outermost' | 'origin' | 'sessionId'>,
): boolean {
  return (
    each.origin === 'production' &&
    capName(each.sessionId ?? '') === sessionId &&
    watchesFlow({ flow: scope }, each)
  );
}

export interface CutTurn {
  traceId: string;
  traceCase: Omit<TraceCase, 'attributes'>;
}

export interface Session extends SessionKey {
  /** In order of start. */
  turns: CutTurn[];
  /** For each monitor of the scope, the most that it makes of any turn. */
  selections: Selection[];
  /** Why a score of it would rest on only a part. */
  fault?: CaseFault;
}

export const TOO_MANY_TURNS: CaseFault = {
  code: 'too-large',
  reason: `The session has over ${plural(MAX_SESSION_TURNS, 'turn')}, or twice as many traces. If the app gives this id to many conversations, give each its own.`,
};

const OUTCOMES: Selection['outcome'][] = ['ignored', 'unsampled', 'failed', 'sampled'];

/** Takes the traces a few at a time, and keeps only their cases, so that all their spans are never in memory at once. */
export async function cutSession(
  key: SessionKey,
  pages: AsyncIterable<{ trace: Trace; settled: boolean; fault?: string }[]>,
  { extractors, monitors }: MonitorSettings,
): Promise<Session> {
  const own = monitors.filter(({ per, flow }) => per === 'session' && flow === key.scope);
  const session: Session = { ...key, turns: [], selections: [] };
  let length = 0;
  for await (const page of pages) {
    const extractions = await extractTraces(page, extractors);
    const found = page.flatMap(({ trace, fault: dropped = spanLimitFault(trace) }, at) => {
      const { cases = [], faulty = [] } = extractions[at] ?? {};
      const fault: CaseFault | undefined =
        dropped === undefined ? undefined : { code: 'too-large', reason: dropped };
      return [...cases.map((traceCase) => ({ traceCase, fault })), ...faulty]
        .filter(({ traceCase }) => isTurnOf(key, traceCase))
        .map((turn) => ({ ...turn, traceId: trace.traceId }));
    });
    for (const selections of await selectCases(found, own)) {
      session.selections = selections.map((selection, at) => {
        const before = session.selections[at] ?? selection;
        return OUTCOMES.indexOf(before.outcome) >= OUTCOMES.indexOf(selection.outcome) ? before : selection;
      });
    }
    for (const { traceId, traceCase: whole, fault } of found) {
      const { attributes, history, input, flowInput, extractorError, ...rest } = whole;
      const failure =
        fault ?? (extractorError && { code: 'extractor-failed' as const, reason: extractorError });
      if (failure)
        session.fault ??= {
          ...failure,
          reason: `Its turn in the trace ${traceId} cannot be read. ${failure.reason}`,
        };
      const traceCase = defined({
        ...rest,
        input: withoutHistory(input),
        flowInput: withoutHistory(flowInput),
      });
      length += JSON.stringify(traceCase).length;
      if (length > MAX_LENGTH) {
        session.fault = {
          code: 'too-large',
          reason: `The session's turns hold over ${MAX_LENGTH / 1e6} million characters.`,
        };
        return inOrder(session);
      }
      if (session.turns.length === MAX_SESSION_TURNS) return inOrder({ ...session, fault: TOO_MANY_TURNS });
      session.turns.push({ traceId, traceCase });
    }
  }
  return inOrder(session);
}

function inOrder(session: Session): Session {
  const idOf = ({ traceId, traceCase }: CutTurn): string => traceId + traceCase.spanId;
  session.turns.sort((a, b) => a.traceCase.start - b.traceCase.start || (idOf(a) < idOf(b) ? -1 : 1));
  return session;
}

export function turnsOf({ turns }: Session): SessionTurn[] {
  return turns.map(({ traceId, traceCase }) => ({ ...fieldsOf({ ...traceCase, attributes: {} }), traceId }));
}

/** The session as one case. It counts at the time, and under the release and the dimensions, of its last turn. */
export function caseOfSession(session: Session): TraceCase | undefined {
  const last = session.turns.at(-1)?.traceCase;
  if (!last) return undefined;
  const { flow, outermost, origin, start, release, label, model, sessionId, dimensions } = last;
  return defined({
    spanId: spanIdOf(session),
    ...{ flow, outermost, origin, start, release, label, model, sessionId, dimensions },
    userId: session.turns.findLast(({ traceCase }) => traceCase.userId)?.traceCase.userId,
    history: historyOf(turnsOf(session)),
    attributes: {},
  });
}

/** Undefined for a session without turns. `earlier` scores stand if nothing that they were made from has changed. */
export async function scoreSession(
  session: Session,
  run: RunJobs,
  { earlier, redo }: { earlier?: Score[]; redo?: ScoreState } = {},
): Promise<ScoredCase | undefined> {
  const traceCase = caseOfSession(session);
  if (!traceCase) return undefined;
  const { selections, fault } = session;
  const fields = { ...fieldsOf(traceCase), turns: turnsOf(session) };
  const [scores = []] = await scoreCases(
    [{ fields, owed: owedMetrics(selections, 'session'), earlier, redo, fault }],
    run,
  );
  return { traceCase, selections, scores };
}
