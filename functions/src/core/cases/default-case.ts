import type { Prices } from '../prices/prices.js';
import { cap } from '../support/text.js';
import { MAX_NAME_LENGTH } from '../traces/limits.js';
import { millisOf } from '../traces/span.js';
import { byRank, type Node } from '../traces/tree.js';
import { defined } from '../traces/values.js';
import type { Case, ExtractedField, FieldResult, TraceCase } from './case.js';
import { findContext, findRetrieved } from './context.js';
import { findExchange, hasOwnValues } from './exchange.js';
import type { Flow } from './flows.js';
import { findHistory } from './history.js';
import type { Labels } from './labels.js';
import { findCalls } from './model-calls.js';
import { latencyOf } from './steps.js';
import { summariseSteps } from './summary/summarise.js';
import { findToolCalls } from './tool-calls.js';
import { findUsage } from './usage.js';

/** A case with its default fields, and what extractors need to replace them. */
export interface CaseWithSteps {
  traceCase: TraceCase;
  /** The flow's subtree in order of start. */
  steps: Node[];
  /** What the flow was called with, as far as that is known. */
  calledWith: unknown;
  /** A field as it was recorded, before the framework's wrapping was removed or the context narrowed. */
  asRecorded: (field: ExtractedField) => unknown;
  /** The packed summary of its steps. */
  summarise: () => string;
}

/** The case of a flow that has no extractors. */
export function defaultCase(flow: Flow, labels: Labels, prices?: Prices): CaseWithSteps {
  const { node } = flow;
  const steps = flow.subtree.toSorted(byRank);
  const calls = findCalls(flow.subtree);
  const exchange = findExchange(flow, calls);
  const { model, usage, inputTokens, outputTokens, cost, spendings } = findUsage(flow, calls, prices);
  const traceCase = defined<TraceCase>({
    spanId: node.span.spanId,
    flow: cap(flow.name, MAX_NAME_LENGTH) || 'unnamed',
    outermost: flow.outermost,
    start: millisOf(node.span.start),
    reference: node.reading.reference?.(),
    error: exchange.error,
    model,
    latencyMs: latencyOf(node),
    ...labels,
  });
  fill(traceCase, 'input', exchange.input);
  fill(traceCase, 'output', exchange.output);
  fill(traceCase, 'context', findContext(flow, steps, calls));
  fill(traceCase, 'toolCalls', findToolCalls(steps, calls, exchange));
  fill(traceCase, 'inputTokens', inputTokens);
  fill(traceCase, 'outputTokens', outputTokens);
  fill(traceCase, 'history', findHistory(exchange, calls));
  fill(traceCase, 'usage', usage);
  fill(traceCase, 'cost', cost);

  const { first, last } = exchange;
  const own = (speaker: Node, side: 'input' | 'output'): unknown =>
    hasOwnValues(speaker) ? speaker.reading[side]?.() : undefined;
  // A framework's own objects, printed as text, could not be sent to the flow again.
  const isReadable = !first.reading.question || first.reading.question() !== undefined;
  // What an app's wrapper passed to a chain is not what the wrapper was called with.
  const speaksForFlow = first === node || first.name === flow.name || first.reading.opensTurn;
  const calledWith =
    isReadable && speaksForFlow ? (first.reading.calledWith?.() ?? own(first, 'input')) : undefined;
  return {
    traceCase,
    steps,
    calledWith: calledWith === undefined ? traceCase.input : calledWith,
    summarise: () => summariseSteps(traceCase, flow.subtree, calls, spendings),
    asRecorded(field) {
      if (field === 'context') return traceCase.absent?.context ? undefined : findRetrieved(flow, steps);
      return field === 'input' ? own(first, field) : field === 'output' ? own(last, field) : undefined;
    },
  };
}

/** Sets a field or the reason for its absence, in place of whichever was there. */
export function fill(traceCase: Case, field: Exclude<keyof Case, 'absent'>, found: FieldResult): void {
  if ('reason' in found) {
    if (field in traceCase) delete traceCase[field];
    (traceCase.absent ??= {})[field] = found.reason;
    return;
  }
  (traceCase as Record<string, unknown>)[field] = found.value;
  if (!traceCase.absent?.[field]) return;
  delete traceCase.absent[field];
  if (Object.keys(traceCase.absent).length === 0) delete traceCase.absent;
}
