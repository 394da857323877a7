import { randomBytes } from 'node:crypto';

export const newId = (bytes = 16) => randomBytes(bytes).toString('hex');

type Attributes = Record<string, string | number | boolean | undefined>;

export interface Step {
  name: string;
  /** Genkit's subtype, such as `flow`, `retriever`, `model` or `tool`. A plain step has none. */
  type?: string;
  input?: unknown;
  output?: unknown;
  error?: string;
  attributes?: Attributes;
  durationMs?: number;
  steps?: Step[];
}

function keyValues(attributes: Attributes) {
  return Object.entries(attributes)
    .filter(([, value]) => value !== undefined)
    .map(([key, value]) => ({
      key,
      value: {
        [{ string: 'stringValue', number: 'doubleValue', boolean: 'boolValue' }[typeof value]]: value,
      },
    }));
}

const nanos = (ms: number) => `${BigInt(Math.round(ms)) * 1_000_000n}`;

/** The OTLP/JSON spans that Genkit makes for a flow and its steps: children first, a millisecond apart. */
export function flowSpans(flow: Partial<Step> & { traceId?: string; start?: number } = {}) {
  const traceId = flow.traceId ?? newId();
  let clock = flow.start ?? Date.now();
  function spansOf(step: Step, parentSpanId: string | undefined, parentPath: string) {
    const spanId = newId(8);
    const start = clock++;
    const path = `${parentPath}/{${step.name},t:${step.type === 'flow' ? 'flow' : step.type ? `action,s:${step.type}` : 'flowStep'}}`;
    const children = (step.steps ?? []).flatMap((child) => spansOf(child, spanId, path));
    const attributes = keyValues({
      'genkit:type': step.type ? 'action' : 'flowStep',
      'genkit:metadata:subtype': step.type,
      'genkit:name': step.name,
      'genkit:path': path,
      'genkit:isRoot': parentSpanId ? undefined : true,
      'genkit:input': JSON.stringify(step.input),
      'genkit:output': JSON.stringify(step.output),
      'genkit:state': step.error ? 'error' : 'success',
      ...step.attributes,
    });
    const times = {
      startTimeUnixNano: nanos(start),
      endTimeUnixNano: nanos(step.durationMs ? start + step.durationMs : clock),
    };
    const status = step.error ? { code: 2, message: step.error } : { code: 0 };
    return [
      ...children,
      { traceId, spanId, parentSpanId, name: step.name, kind: 1, ...times, attributes, status },
    ];
  }
  return spansOf({ name: 'qaFlow', type: 'flow', ...flow }, undefined, '');
}

export function otlp(spans: unknown[], resource: Attributes = {}) {
  const scopeSpans = [{ scope: { name: 'genkit-tracer', version: 'v1' }, spans }];
  return { resourceSpans: [{ resource: { attributes: keyValues(resource) }, scopeSpans }] };
}
