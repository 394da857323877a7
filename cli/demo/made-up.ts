import { digest } from '../../functions/src/core/support/hash.js';

/** A step of a trace that no app made, such as the demo's. Steps run one after another. */
export interface MadeUpStep {
  name: string;
  type: 'flow' | 'retriever' | 'model' | 'tool';
  input?: unknown;
  output?: unknown;
  error?: string;
  /** The time that it takes besides its steps. */
  durationMs?: number;
  steps?: MadeUpStep[];
}

const parts = (text: string): { content: { text: string }[] } => ({ content: [{ text }] });
const tokensOf = (text: string): number => Math.ceil(text.length / 4);

export function retrieverStep(
  name: string,
  query: string,
  documents: string[],
  durationMs: number,
): MadeUpStep {
  return {
    name,
    type: 'retriever',
    input: { query: parts(query) },
    output: { documents: documents.map(parts) },
    durationMs,
  };
}

export function modelStep(
  name: string,
  { system, user }: { system: string; user: string },
  reply: { text: string } | { error: string },
  durationMs: number,
): MadeUpStep {
  const input = {
    messages: [
      { role: 'system', ...parts(system) },
      { role: 'user', ...parts(user) },
    ],
  };
  if ('error' in reply) return { name, type: 'model', input, error: reply.error, durationMs };
  const usage = { inputTokens: tokensOf(system + user), outputTokens: tokensOf(reply.text) };
  const output = { message: { role: 'model', ...parts(reply.text) }, finishReason: 'stop', usage };
  return { name, type: 'model', input, output, durationMs };
}

function keyValues(attributes: Record<string, string | undefined>): object[] {
  return Object.entries(attributes).flatMap(([key, stringValue]) =>
    stringValue === undefined ? [] : { key, value: { stringValue } },
  );
}

/** OTLP's ResourceSpans for a flow, with the attributes that Genkit would give it. */
export function toOtlp(
  flow: MadeUpStep,
  trace: { traceId: string; start: number; release?: string; attributes?: Record<string, string> },
): object {
  const { traceId } = trace;
  const spans: object[] = [];
  let clock = trace.start;
  const now = (): string => `${Math.round(clock)}000000`;

  function add(
    { name, type, input, output, error, durationMs = 2, steps = [] }: MadeUpStep,
    parentSpanId?: string,
  ): void {
    const startTimeUnixNano = now();
    const spanId = digest(`${traceId}/${parentSpanId}/${spans.length}`, 16);
    clock += durationMs;
    for (const step of steps) add(step, spanId);
    const attributes = keyValues({
      'genkit:type': 'action',
      'genkit:metadata:subtype': type,
      'genkit:name': name,
      'genkit:input': JSON.stringify(input),
      'genkit:output': JSON.stringify(output),
      ...(!parentSpanId && trace.attributes),
    });
    const status = error === undefined ? { code: 0 } : { code: 2, message: error };
    spans.push({
      traceId,
      spanId,
      parentSpanId,
      name,
      kind: 1,
      startTimeUnixNano,
      endTimeUnixNano: now(),
      attributes,
      status,
    });
  }

  add(flow);
  return {
    resource: { attributes: keyValues({ 'service.version': trace.release }) },
    scopeSpans: [{ scope: { name: 'genkit-tracer' }, spans }],
  };
}
