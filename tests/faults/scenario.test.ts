import { beforeAll, describe, expect, it } from 'vitest';
import { audit } from '../../bench/faults/audit.js';
import { runScenario } from '../../bench/faults/scenario.js';

const SMALL = {
  seed: 1,
  rate: 0.05,
  traces: 200,
  perRequest: 2,
  judgedRows: 30,
  codeRows: 0,
  faultEvery: 4,
  judgedEvery: 5,
  downAt: 10,
  downMs: 3000,
  sendingKills: 1,
  judgingKills: { scripted_monitor: [1], scripted_run: [1] },
  settleWithinMs: 150_000,
};
const TIMEOUT_MS = 300_000;

/** The damage needs a fault to hit one of the few commits of records, and now and then none does. */
async function runBroken() {
  const calm = { sendingKills: 0, judgingKills: {}, judgedRows: 0, faultEvery: Infinity, downAt: undefined };
  for (let seed = 1; ; seed++) {
    const result = await runScenario({ ...SMALL, ...calm, seed, rate: 0.15, withoutPrecondition: true });
    if (seed === 3 || audit(result.sent, result.stored).rollups.length > 0) return result;
  }
}

let outcome;
let broken;
// Together, since both spend most of their time waiting for the sweep.
beforeAll(async () => {
  [outcome, broken] = await Promise.all([runScenario(SMALL), runBroken()]);
}, TIMEOUT_MS);

const failedChecks = ({ sent, stored }) =>
  Object.entries(audit(sent, stored)).flatMap(([check, problems]) => (problems.length > 0 ? check : []));

it('meets every kind of fault', () => {
  expect(Object.keys(outcome.faults)).toEqual(
    expect.arrayContaining([
      'lostEvents',
      'judgeOutages',
      'judgeCallsWhileDown',
      'kills',
      'casesThatEndAWorker',
    ]),
  );
  expect(Object.keys(outcome.faults).filter((kind) => outcome.faults[kind] === 0)).toEqual([]);
});

it('loses nothing, and counts nothing twice', () => {
  expect(outcome.stored.traces.size).toBe(SMALL.traces);
  expect(Object.values(audit(outcome.sent, outcome.stored)).flat()).toEqual([]);
});

it("fails the audit without the precondition on a record's commit", () => {
  const { spans, jobs, rollups } = audit(broken.sent, broken.stored);
  // All was stored and worked off, so what is wrong is the counting.
  expect([...spans, ...jobs]).toEqual([]);
  expect(rollups).not.toEqual([]);
});

describe('the audit notices', () => {
  const firstTrace = ({ traces }) => [...traces.values()][0];
  const firstScores = ({ records }) => records[0].cases[0].scores;
  const rollup = ({ rollups }, period) => rollups.find((each) => each.period === period);

  it.each([
    ['a lost trace', 'spans', (stored) => stored.traces.delete(stored.records[0].traceId)],
    [
      'a changed span',
      'spans',
      (stored) => ([...firstTrace(stored).values()][0].attributes['genkit:name'] = 'other'),
    ],
    ['a trace without a record', 'records', (stored) => stored.records.shift()],
    ['a span that its record has missed', 'records', (stored) => stored.records[0].summary.spanCount--],
    ['a doubled score', 'records', (stored) => firstScores(stored).push(firstScores(stored)[0])],
    ['a pending score', 'records', (stored) => (firstScores(stored)[0].state = 'pending')],
    [
      'a crash that was given a value',
      'records',
      ({ records }) => {
        const scores = records.flatMap(({ cases }) => cases[0].scores);
        Object.assign(
          scores.find(({ state }) => state === 'errored'),
          { state: 'scored', value: true },
        );
      },
    ],
    [
      'a stale score',
      'records',
      (stored) => (firstScores(stored).find(({ metric }) => metric === 'context_length').value = 0),
    ],
    [
      'a session scored without its last turn',
      'sessions',
      ({ records }) => records.find(({ session }) => session).cases[0].scores[0].value--,
    ],
    ['a trace that the index lacks', 'index', (stored) => stored.entries.delete(stored.records[0].traceId)],
    ['a cost too high in a breakdown', 'breakdown', (stored) => (stored.breakdown.total.cost += 0.0001)],
    ['work left over', 'jobs', (stored) => stored.jobs.push('blocks/1')],
    ['a case too many in an hour', 'rollups', (stored) => rollup(stored, 'hour').cases++],
    ['a score left pending in a day', 'rollups', (stored) => rollup(stored, 'day').tallies[0].pending++],
    ['a score too few in the summary', 'summary', (stored) => stored.summary.metrics[0].scored--],
    ['a doubled row', 'runs', ({ runs: [{ rows }] }) => (rows[1] = rows[0])],
    ['a row counted twice', 'runs', ({ runs: [{ run }] }) => run.rowsDone++],
    ["a wrong mean in a run's summary", 'runs', ({ runs: [{ run }] }) => (run.aggregates[0].mean += 0.1)],
    ['a doubled run', 'runs', ({ runs }) => runs.push(runs[0])],
  ])('%s', (_damage, check, spoil) => {
    const stored = structuredClone(outcome.stored);
    spoil(stored);
    expect(failedChecks({ sent: outcome.sent, stored })).toContain(check);
  });
});
