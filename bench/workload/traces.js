import { exchangeOf, hexOf } from './text.js';

const MODEL = 'example/stand-in';
const FLOW_PATH = '/{qaFlow,t:flow}';
const NOW = Date.now();

const RESOURCE = {
  'service.name': 'pets',
  'telemetry.sdk.language': 'nodejs',
  'telemetry.sdk.name': 'opentelemetry',
  'telemetry.sdk.version': '1.25.1',
};

export function keyValues(attributes, prefix = '') {
  return Object.entries(attributes)
    .filter(([, value]) => value !== undefined)
    .map(([key, value]) => ({
      key: prefix + key,
      value: typeof value === 'boolean' ? { boolValue: value } : { stringValue: value },
    }));
}

/** The steps of `qaFlow` in examples/genkit/app.js, in the order in which they end. */
function stepsOf(index) {
  const { question, facts, answer } = exchangeOf(index);
  const document = (text) => ({ content: [{ text }] });
  const modified = facts.map((fact) => `${fact}.`);
  const docs = modified.map(document);
  const messages = [{ role: 'user', ...document(question) }];
  const request = { messages, config: {}, docs, tools: [], output: {} };
  const reply = {
    message: { role: 'model', ...document(answer) },
    finishReason: 'stop',
    usage: { inputTokens: 30 + (index % 17), outputTokens: 10 + (index % 7) },
  };
  const action = (subtype, name) => ({ type: 'action', subtype, name, key: `/${subtype}/${name}` });
  return [
    {
      ...action('retriever', 'petFacts'),
      path: `${FLOW_PATH}/{petFacts,t:action,s:retriever}`,
      times: [1, 40],
      input: { query: document(question) },
      output: { documents: facts.map(document) },
    },
    {
      type: 'flowStep',
      name: 'factModified',
      path: `${FLOW_PATH}/{factModified,t:flowStep}`,
      times: [41, 42],
      output: modified,
    },
    {
      ...action('model', MODEL),
      parent: 'generate',
      path: `${FLOW_PATH}/{generate,t:util}/{${MODEL},t:action,s:model}`,
      times: [45, 300 + (index % 600)],
      input: request,
      output: { ...reply, latencyMs: 255 + (index % 600) },
    },
    {
      type: 'util',
      name: 'generate',
      path: `${FLOW_PATH}/{generate,t:util}`,
      times: [43, 302 + (index % 600)],
      input: { model: MODEL, docs, messages, config: {}, use: [] },
      output: { ...reply, custom: {}, request },
    },
    {
      ...action('flow', 'qaFlow'),
      isRoot: true,
      path: FLOW_PATH,
      times: [0, 304 + (index % 600)],
      input: question,
      output: answer,
    },
  ];
}

export function traceIdOf(index) {
  return hexOf(`trace${index}`, 32);
}

function spanOf(index, traceId, step) {
  const { type, subtype, key, name, isRoot, path, input, output, parent = 'qaFlow', times } = step;
  const spanId = hexOf(`${index}${name}`, 16);
  const start = NOW - 600_000 + index;
  const payloads = { input: JSON.stringify(input), output: JSON.stringify(output) };
  return {
    traceId,
    spanId,
    parentSpanId: isRoot ? undefined : hexOf(`${index}${parent}`, 16),
    name,
    kind: 1,
    startTimeUnixNano: `${start + times[0]}000000`,
    endTimeUnixNano: `${start + times[1]}${100_000 + (parseInt(spanId.slice(0, 6), 16) % 900_000)}`,
    attributes: keyValues(
      { type, 'metadata:subtype': subtype, key, name, isRoot, path, ...payloads, state: 'success' },
      'genkit:',
    ),
    droppedAttributesCount: 0,
    events: [],
    droppedEventsCount: 0,
    status: { code: 0 },
    links: [],
    droppedLinksCount: 0,
  };
}

/** The five spans of a trace. A longer one repeats its `factModified` step. */
export function spansOf(index, count = 5) {
  const steps = stepsOf(index);
  const extra = Array.from({ length: count - steps.length }, (_, at) => ({
    ...steps[1],
    name: `step${at}`,
    path: `${FLOW_PATH}/{step${at},t:flowStep}`,
    output: exchangeOf(at).facts,
  }));
  const traceId = traceIdOf(index);
  return [...extra, ...steps].map((step) => spanOf(index, traceId, step));
}

export function otlpBody(spans) {
  const resource = { attributes: keyValues(RESOURCE), droppedAttributesCount: 0 };
  const scopeSpans = [{ scope: { name: 'genkit-tracer', version: 'v1' }, spans }];
  return Buffer.from(JSON.stringify({ resourceSpans: [{ resource, scopeSpans }] }));
}

/** Request bodies for the traces from index `first` on. */
export function buildLoad({ first = 0, traces, perRequest }) {
  const bodies = Array.from({ length: Math.ceil(traces / perRequest) }, (_, request) => {
    const done = request * perRequest;
    const length = Math.min(perRequest, traces - done);
    return otlpBody(Array.from({ length }, (_, at) => spansOf(first + done + at)).flat());
  });
  return { first, traces, bodies };
}
