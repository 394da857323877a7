import { exchangeOf, hexOf } from '../workload/text.js';
import { spansOf } from '../workload/traces.js';
import { CODE_METRICS } from './config.js';

const HOUR_NANOS = 3_600_000_000_000n;
/** More blocks than are extracted as they come. */
const LONG_TRACE_SPANS = 12;
/** How many requests after its first a part of a trace may come. */
const SPREAD = 20;

/** One trace in five is a turn, and ten of those make a session. */
function sessionOf(index) {
  const value = { stringValue: `session-${Math.floor(index / 50)}` };
  return index % 5 === 0 ? [{ key: 'session.id', value }] : [];
}

/** Traces start in six different hours of at least two days. */
export function traceOf(index) {
  const earlier = (nanos) => String(BigInt(nanos) - BigInt(index % 6) * 7n * HOUR_NANOS);
  return spansOf(index, index % 50 === 0 ? LONG_TRACE_SPANS : 5).map((span) => ({
    ...span,
    attributes: span.parentSpanId ? span.attributes : [...span.attributes, ...sessionOf(index)],
    startTimeUnixNano: earlier(span.startTimeUnixNano),
    endTimeUnixNano: earlier(span.endTimeUnixNano),
  }));
}

/** The parts in which a trace is sent. Its root is its last span, and its first is the retriever's. */
function partsOf(spans, draw) {
  if (spans.length === LONG_TRACE_SPANS) return spans.map((span) => [span]);
  if (draw < 0.15) return [spans.slice(0, -1), spans.slice(-1)];
  if (draw < 0.3) return [spans.slice(1), spans.slice(0, 1)];
  if (draw < 0.35) return spans.toReversed().map((span) => [span]);
  return [spans];
}

/** The spans of each request, in the order of sending. They are made as they are needed, and `counts` follows them. */
export function* makeRequests({ traces, perRequest, seed, splitting = 1 }, counts) {
  const random = (key) => parseInt(hexOf(`${seed}/${key}`, 8), 16) / 2 ** 32;
  const ahead = [];
  function* next() {
    const spans = ahead.shift();
    if (!spans) return;
    counts.requests++;
    yield spans;
  }
  for (let index = 0; index < traces; index++) {
    if (index > 0 && index % perRequest === 0) yield* next();
    const maySplit = random(`${index}/split`) < splitting;
    const parts = maySplit ? partsOf(traceOf(index), random(index)) : [traceOf(index)];
    if (parts.length > 1) counts.split++;
    let at = 0;
    for (const [part, spans] of parts.entries()) {
      (ahead[at] ??= []).push(...spans);
      at += 1 + Math.floor((random(`${index}/${part}`) * SPREAD) / (parts.length - 1 || 1));
    }
  }
  while (ahead.length > 0) yield* next();
}

function rowsOf(count) {
  return Array.from({ length: count }, (_, index) => {
    const { question, facts, answer } = exchangeOf(index);
    return { testCaseId: `row-${index}`, input: question, output: answer, context: facts };
  });
}

/** A run with a judge works in one lane. One without is shared among several, if it has the rows. */
export function buildRuns({ judgedRows, codeRows }) {
  const metrics = Object.keys(CODE_METRICS);
  return [
    { name: 'judged', rows: rowsOf(judgedRows), metrics: [...metrics, 'scripted_run'] },
    { name: 'code', rows: rowsOf(codeRows), metrics },
  ].filter(({ rows }) => rows.length > 0);
}
