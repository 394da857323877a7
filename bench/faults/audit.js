import { isDeepStrictEqual } from 'node:util';
import {
  caseOf,
  countRollups,
  Counts,
  countSummary,
  millionthsOf,
  rollupName,
  scoresOf,
  sessionsOf,
} from './recount.js';

const STATES = ['scored', 'skipped', 'errored', 'pending'];

function* differences(actual, expected) {
  for (const name of new Set([...expected.keys(), ...actual.keys()])) {
    const [is, should] = [actual.get(name) ?? 0, expected.get(name) ?? 0];
    if (is !== should) yield `${name} is ${is}, and the recount ${should}`;
  }
}

/** Compared as lists, so that a score which is there twice is a difference. */
function* scoreDifferences(owner, scores, expected) {
  const is = scores.map(
    ({ metric, state, value }) => `${metric}=${state === 'scored' ? value : `(${state})`}`,
  );
  const should = Object.entries(expected).map(([metric, value]) => `${metric}=${value}`);
  if (!isDeepStrictEqual(is.sort(), should.sort())) yield `${owner} has [${is}], and the recount [${should}]`;
}

function* checkSpans(acknowledged, traces) {
  for (const { traceId, spanId, attributes, startTimeUnixNano, endTimeUnixNano } of acknowledged) {
    const span = traces.get(traceId)?.get(spanId);
    const intact =
      span?.start === startTimeUnixNano &&
      span.end === endTimeUnixNano &&
      attributes.every(({ key, value }) => span.attributes[key] === Object.values(value)[0]);
    if (!intact) yield `span ${spanId} of ${traceId} is ${span ? 'changed' : 'in no block'}`;
  }
}

function* checkRecords(records, traces, cases) {
  const byId = new Map(records.filter(({ session }) => !session).map((record) => [record.traceId, record]));
  for (const traceId of new Set([...traces.keys(), ...byId.keys()])) {
    const record = byId.get(traceId);
    const [is, should] = [record?.summary?.spanCount ?? 0, traces.get(traceId)?.size ?? 0];
    if (is !== should) yield `the record of ${traceId} has ${is} spans, and the blocks ${should}`;
    const scores = record?.cases.flatMap((found) => found.scores) ?? [];
    yield* scoreDifferences(traceId, scores, cases.get(traceId)?.scores ?? {});
  }
}

function* checkSessions(records, sessions) {
  const byId = new Map(
    records.flatMap(({ session, cases }) => (session ? [[session.sessionId, cases]] : [])),
  );
  for (const id of new Set([...sessions.keys(), ...byId.keys()])) {
    const scores = byId.get(id)?.flatMap((found) => found.scores) ?? [];
    yield* scoreDifferences(id, scores, sessions.get(id)?.scores ?? {});
  }
}

/** All that the index must have of a trace. It takes the cases of an entry and of a record alike. */
export function describeEntry(time, status, cases) {
  const facts = cases.map(({ spanId, flow, model, latencyMs, inputTokens, cost, scores }) => [
    [spanId, flow, model, latencyMs, inputTokens, cost],
    scores.map(({ metric, state, value }) => `${metric}=${value ?? state}`),
  ]);
  return [time, status, facts].flat(3).join(' ');
}

function* checkEntries(records, entries) {
  const expected = new Map(
    records.flatMap(({ traceId, summary, cases }) =>
      summary?.llm ? [[traceId, describeEntry(summary.start, summary.status, cases)]] : [],
    ),
  );
  for (const traceId of new Set([...entries.keys(), ...expected.keys()])) {
    const [is, should] = [entries.get(traceId), expected.get(traceId)];
    if (is !== should) yield `${traceId} has the entry "${is}", and the record "${should}"`;
  }
}

function countsOfRollups(rollups) {
  const counts = new Counts();
  for (const { period, start, latency, tallies, cost, costSquares, ...traffic } of rollups) {
    const add = (name, amount) => counts.add(`${rollupName(period, start)} ${name}`, amount);
    const addNumbers = (prefix, fields) => {
      for (const [name, amount] of Object.entries(fields))
        if (typeof amount === 'number') add(prefix + name, amount);
    };
    addNumbers('', { ...traffic, cost: Math.round(cost * 1e6) });
    for (const [bucket, count] of latency) add(`latency ${bucket}`, count);
    for (const { metric, categories, ...sums } of tallies) {
      addNumbers(`${metric} `, sums);
      for (const [category, count] of categories) add(`${metric} category ${category}`, count);
    }
  }
  return counts;
}

function countsOfSummary(aggregates) {
  const counts = new Counts();
  for (const aggregate of aggregates) {
    const { metric, mean, scored } = aggregate;
    for (const state of STATES) counts.add(`${metric} ${state}`, aggregate[state]);
    counts.add(`${metric} sum`, Math.round(mean * scored));
  }
  return counts;
}

function* checkSummary(summary, cases) {
  const { length } = cases.filter(({ isSession }) => !isSession);
  if (summary.cases !== length) yield `it has ${summary.cases} cases, and the recount ${length}`;
  yield* differences(countsOfSummary(summary.metrics), countSummary(cases.map(({ scores }) => scores)));
}

function* checkBreakdown({ total }, cases) {
  yield* checkSummary(total, cases);
  const [is, should] = [
    Math.round(total.cost * 1e6),
    cases.reduce((sum, { usage = {} }) => sum + millionthsOf(usage), 0),
  ];
  if (is !== should) yield `its cost is ${is} millionths of a dollar, and the recount ${should}`;
}

function* checkRun({ rows: given, metrics }, { run, rows }) {
  if (run.state !== 'done') yield `it is ${run.state}${run.error ? `: ${run.error}` : ''}`;
  const sizes = [run.rows, run.rowsDone, rows.length];
  if (sizes.some((size) => size !== given.length))
    yield `of ${given.length} rows it counts ${sizes.join(', ')}`;
  const expected = given.map((row) => scoresOf(row, metrics));
  for (const [index, { testCaseId }] of given.entries()) {
    if (rows[index]?.id === testCaseId)
      yield* scoreDifferences(testCaseId, rows[index].scores, expected[index]);
    else yield `${rows[index]?.id ?? 'nothing'} is in the place of ${testCaseId}`;
  }
  yield* differences(countsOfSummary(run.aggregates), countSummary(expected));
}

function* checkRuns(started, stored) {
  for (const request of started) {
    const found = stored.filter(({ run }) => run.name === request.name);
    if (found.length !== 1) yield `${found.length} runs are named ${request.name}`;
    else for (const problem of checkRun(request, found[0])) yield `run ${request.name}: ${problem}`;
  }
}

/** Holds some traces against what was sent of them. Gives three checks' problems, and the cases for the recount of the sums. */
export function auditTraces(sent, { traces, records, entries }) {
  const cases = new Map(
    [...traces].map(([traceId, spans]) => [traceId, caseOf([...spans.values()], sent.judgedEvery)]),
  );
  return {
    spans: [...checkSpans(sent.spans, traces)],
    records: [...checkRecords(records, traces, cases)],
    index: [...checkEntries(records, entries)],
    cases: [...cases.values()].filter(Boolean),
  };
}

/**
 * Holds what is stored against what was sent. Gives each check's problems, which should be none. A large load is audited
 * in slices: `sent` and `stored` then hold the traces of the last, and `earlier` what `auditTraces` gave for the others.
 */
export function audit(sent, stored, earlier = []) {
  const slices = [...earlier, auditTraces(sent, stored)];
  const turns = slices.flatMap(({ cases }) => cases);
  const sessions = sessionsOf(turns);
  const recounted = [...turns, ...sessions.values()];
  return {
    spans: slices.flatMap(({ spans }) => spans),
    records: slices.flatMap(({ records }) => records),
    sessions: [...checkSessions(stored.records, sessions)],
    index: slices.flatMap(({ index }) => index),
    breakdown: [...checkBreakdown(stored.breakdown, recounted)],
    jobs: stored.jobs.map((path) => `${path} is still owed, or parked`),
    rollups: [stored.rollups, stored.rollupsByFlow].flatMap((rollups) => [
      ...differences(countsOfRollups(rollups), countRollups(recounted)),
    ]),
    summary: [...checkSummary(stored.summary, recounted)],
    runs: [...checkRuns(sent.runs, stored.runs)],
  };
}
