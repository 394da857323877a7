// Questions about many stored cases: their time, their reads and their memory, and what ten times the cases do to those.
import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import pMap from 'p-map';
import { readUsage, usageSince, withServerIn } from '../sides/tracegrade-server.js';
import { inFolder } from '../support/folder.js';
import { callOk, getJson } from '../support/http.js';
import { medianRun, poll, scaled, secondsOf } from '../support/measure.js';
import { ownMemory } from '../support/memory.js';
import { atMost, duration, whole } from '../support/report.js';
import { CONFIG, countByTenant, requestOf } from '../workload/month.js';

const PER_REQUEST = 100;
const MAX_UNSCORED = 4000;
const MAX = { seconds: 2, reads: 300, diagnosisSeconds: 5 };

/** Sends the cases through ingestion, no faster than they are scored, and waits for the sweep to merge their entries. */
async function fill(server, cases) {
  const scored = async () => (await getJson(`${server.url}/api/v1/summary`)).cases;
  for (let from = 0; from < cases; from += MAX_UNSCORED / 2) {
    const firsts = Array.from({ length: MAX_UNSCORED / 2 / PER_REQUEST }, (_, at) => from + at * PER_REQUEST);
    await poll('the scores', async () => from - (await scored()) <= MAX_UNSCORED / 2 || 100);
    await pMap(
      firsts.filter((first) => first < cases),
      (first) =>
        callOk(`${server.url}/v1/traces`, requestOf(first, Math.min(PER_REQUEST, cases - first), cases)),
      { concurrency: 8 },
    );
  }
  await poll('the scores', async () => (await scored()) === cases || 250);
  await sleep(5000);
}

/** The median of three answers. The reads are the fewest, since a sweep may fall into any of them. */
async function measure(server, path) {
  const before = ownMemory(server.pid);
  let peak = before;
  const timer = setInterval(() => (peak = Math.max(peak, ownMemory(server.pid))), 20);
  const runs = [];
  for (let turn = 0; turn < 3; turn++) {
    const usage = await readUsage(server);
    let answer;
    const seconds = await secondsOf(async () => (answer = await getJson(`${server.url}/api/v1/${path}`)));
    runs.push({ seconds, answer, reads: (await usageSince(server, usage)).reads });
    if (turn === 0) clearInterval(timer);
  }
  const reads = Math.min(...runs.map((run) => run.reads));
  return { ...medianRun(runs), first: runs[0].seconds, reads, megabytes: peak - before };
}

function check({ exact, groups }, cases) {
  assert(exact, 'The breakdown was not exact.');
  const counts = countByTenant(cases);
  assert.equal(groups.length, counts.size);
  for (const { key, cases: found, metrics } of groups) {
    const { scored, mean } = metrics.find(({ metric }) => metric === 'helpful');
    assert.deepEqual([found, Math.round(scored * mean)], counts.get(key), `The figures of ${key} are wrong.`);
  }
}

/** The questions go to a new process, so that what ingestion left in its memory does not hide what they take. */
function ask(cases, options) {
  return inFolder({ 'tracegrade.config.mjs': CONFIG }, async (cwd) => {
    await withServerIn(cwd, options, (server) => fill(server, cases));
    return withServerIn(cwd, options, async (server) => {
      await getJson(`${server.url}/api/v1/summary`);
      const breakdown = await measure(server, 'breakdown?flow=qaFlow&by=tenant');
      check(breakdown.answer, cases);
      const diagnosis = await measure(server, 'diagnosis?flow=qaFlow&metric=helpful');
      assert.equal(diagnosis.answer.findings[0]?.name, 'lookup', 'The diagnosis missed the planted cause.');
      return {
        breakdown,
        diagnosis,
        others: {
          'The same by `sessionId`': await measure(server, 'breakdown?flow=qaFlow&by=sessionId'),
          'The 50 worst traces of all': await measure(server, 'traces?sort=overlap'),
          'A rare flow with `failing`': await measure(server, 'traces?flow=rareFlow&failing=helpful'),
          'One request of a search that finds nothing': await measure(server, 'traces?q=nowhere'),
        },
      };
    });
  });
}

const figuresOf = ({ seconds, reads }) => `${duration(seconds)}, ${whole(reads)} reads`;

function describe(cases, { breakdown, diagnosis, others }) {
  return [
    {
      work: `A breakdown of ${whole(cases)} cases by tenant`,
      ours: `${figuresOf(breakdown)} (${duration(breakdown.first)} the first time)`,
      target: `exact, under ${MAX.seconds} s and ${MAX.reads} reads`,
      met: breakdown.seconds < MAX.seconds && breakdown.reads < MAX.reads,
    },
    {
      work: 'A diagnosis, which also finds when the change began',
      ours: `${figuresOf(diagnosis)}, ${diagnosis.answer.exact ? 'exact' : 'of a sample'}, ${whole(diagnosis.megabytes)} MB`,
      target: `under ${MAX.diagnosisSeconds} s`,
      met: diagnosis.seconds < MAX.diagnosisSeconds,
    },
    ...Object.entries(others).map(([work, result]) => {
      const { searched } = result.answer;
      return { work, ours: figuresOf(result) + (searched ? `, ${whole(searched.traces)} traces` : '') };
    }),
  ];
}

export async function breakdown(options) {
  const cases = scaled(100_000, options.scale);
  return describe(cases, await ask(cases, options));
}

export async function moreCases(options) {
  const cases = scaled(100_000, options.scale);
  const [small, large] = [await ask(cases, options), await ask(10 * cases, options)];
  const grown = (work, field, format) => ({
    work,
    ours: `${format(small.breakdown[field])} → ${format(large.breakdown[field])}`,
    ...atMost(large.breakdown[field] / small.breakdown[field], 10),
  });
  return [
    ...describe(cases, small),
    grown(`A breakdown of ${whole(cases)} → ${whole(10 * cases)} cases`, 'seconds', duration),
    grown('Its reads', 'reads', whole),
    grown('The memory that it adds to the server', 'megabytes', (amount) => `${whole(amount)} MB`),
    ...describe(10 * cases, large)
      .slice(1)
      .map((row) => ({ ...row, work: `${row.work}, of ${whole(10 * cases)}` })),
  ];
}
