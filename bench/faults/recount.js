// What records, rollups and summaries should hold, worked out from spans and rows with none of the product's code.
import { CODE_METRICS, digestOf, ERRORED, isJudged, PRICE, SESSION_METRIC, verdictOn } from './config.js';

const PERIODS = { hour: 3_600_000, day: 86_400_000 };

/** A latency is kept to the microsecond. Counted more exactly, about six in a million would fall into the next bucket. */
const millis = (nanos) => Number(BigInt(nanos) / 1_000_000n) + Number(BigInt(nanos) % 1_000_000n) / 1e6;

/** The value that each of these metrics gives to a case. */
export function scoresOf(found, metrics) {
  return Object.fromEntries(metrics.map((metric) => [metric, (CODE_METRICS[metric] ?? verdictOn)(found)]));
}

/** The case in a trace's spans, with its scores. There is none without the flow's span. */
export function caseOf(spans, judgedEvery) {
  const [flow, retriever, model] = ['flow', 'retriever', 'model'].map((subtype) =>
    spans.find(({ attributes }) => attributes['genkit:metadata:subtype'] === subtype),
  );
  if (!flow) return undefined;
  const payload = (span, side) => span && JSON.parse(span.attributes[`genkit:${side}`]);
  const found = {
    input: payload(flow, 'input'),
    output: payload(flow, 'output'),
    context: payload(retriever, 'output')?.documents.map(({ content }) => content[0].text) ?? [],
  };
  const sessionId = flow.attributes['session.id'];
  const metrics = [
    ...Object.keys(CODE_METRICS),
    ...(isJudged(found, judgedEvery) ? ['scripted_monitor'] : []),
  ];
  return {
    start: Number(BigInt(flow.start) / 1_000_000n),
    latencyMs: Math.round(1000 * (millis(flow.end) - millis(flow.start))) / 1000,
    usage: payload(model, 'output')?.usage ?? {},
    scores: scoresOf(found, metrics),
    ...(sessionId && { sessionId, context: found.context }),
  };
}

/** The sessions of these cases, by id. Each counts at the start of its last turn. */
export function sessionsOf(cases) {
  const turnsById = new Map();
  for (const turn of cases.filter(({ sessionId }) => sessionId).sort((a, b) => a.start - b.start))
    turnsById.set(turn.sessionId, [...(turnsById.get(turn.sessionId) ?? []), turn]);
  return new Map(
    [...turnsById].map(([id, turns]) => [
      id,
      { isSession: true, start: turns.at(-1).start, scores: { [SESSION_METRIC]: digestOf({ turns }) } },
    ]),
  );
}

/** Amounts by name. One that is 0 is left out, so that two of these compare equal if their amounts do. */
export class Counts extends Map {
  add(name, amount = 0) {
    const sum = (this.get(name) ?? 0) + amount;
    if (sum === 0) this.delete(name);
    else this.set(name, sum);
  }
}

export function rollupName(period, start) {
  return `${period} ${new Date(start).toISOString()}`;
}

/** A case's cost, in millionths of a dollar. */
export function millionthsOf({ inputTokens = 0, outputTokens = 0 }) {
  return inputTokens * PRICE.input + outputTokens * PRICE.output;
}

/** Every value is a whole number, so sums are exact in whatever order they were made. */
export function countRollups(cases) {
  const counts = new Counts();
  for (const { isSession, sessionId, start, latencyMs, usage, scores } of cases) {
    for (const [period, length] of Object.entries(PERIODS)) {
      const rollup = rollupName(period, start - (start % length));
      const add = (name, amount) => counts.add(`${rollup} ${name}`, amount);
      if (!isSession) {
        add('cases', 1);
        add('monitored', 1);
        add('inSessions', sessionId ? 1 : 0);
        add('inputTokens', usage.inputTokens);
        add('outputTokens', usage.outputTokens);
        if (usage.inputTokens !== undefined) {
          add('priced', 1);
          add('cost', millionthsOf(usage));
        }
        add(`latency ${Math.ceil(6 * Math.log2(latencyMs))}`, 1);
      }
      for (const [metric, value] of Object.entries(scores)) {
        add(`${metric} ${value === ERRORED ? 'errored' : 'scored'}`, 1);
        if (value === ERRORED) continue;
        if (typeof value === 'string') {
          add(`${metric} category ${value}`, 1);
          continue;
        }
        add(`${metric} ${typeof value}s`, 1);
        add(`${metric} sum`, Number(value));
        add(`${metric} sumOfSquares`, Number(value) ** 2);
        if (typeof value === 'boolean') add(`${metric} ${value ? 'passed' : 'failed'}`, 1);
      }
    }
  }
  return counts;
}

/** What a summary says of these cases' scores. Categories have no mean. */
export function countSummary(scoresOfCases) {
  const counts = new Counts();
  for (const [metric, value] of scoresOfCases.flatMap(Object.entries)) {
    counts.add(`${metric} ${value === ERRORED ? 'errored' : 'scored'}`, 1);
    if (typeof value !== 'string') counts.add(`${metric} sum`, Number(value));
  }
  return counts;
}
