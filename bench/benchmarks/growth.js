// What ten times the work does to the time.
import assert from 'node:assert/strict';
import { timeTracegrade } from '../sides/commands.js';
import {
  readUsage,
  storeAndScore,
  usageSince,
  waitForScores,
  withTracegrade,
} from '../sides/tracegrade-server.js';
import { callOk, fromSenders, getJson } from '../support/http.js';
import { inTurns, percentile, poll, scaled, secondsOf } from '../support/measure.js';
import { atMost, duration, whole } from '../support/report.js';
import { otlpBody, spansOf, traceIdOf } from '../workload/traces.js';
import { codeJob } from './evaluation.js';
import { ingestInTracegrade, ingestionWork } from './ingestion.js';

const READS = 200;
const MAX_WRITES_PER_ROW = 0.05;

function grown(what, count, [small, large]) {
  return {
    work: `${whole(count)} → ${whole(count * 10)} ${what}`,
    ours: `${duration(small.seconds)} → ${duration(large.seconds)}`,
    ...atMost(large.seconds / small.seconds, 12),
  };
}

/** The median, of the second half: the first warms the route up. */
async function msToRead(url) {
  const seconds = [];
  for (let read = 0; read < 2 * READS; read++) seconds.push(await secondsOf(() => callOk(url)));
  return 1000 * percentile(seconds.slice(READS), 0.5);
}

export async function moreTraces(options) {
  const count = scaled(5000, options.scale);
  const timeReads = async ({ url }) => ({
    list: await msToRead(`${url}/api/v1/traces`),
    summary: await msToRead(`${url}/api/v1/summary`),
  });
  const time = (traces) => ingestInTracegrade(ingestionWork(traces, 100, options), options, timeReads);
  const [small] = await inTurns([() => time(count)]);
  const large = await time(count * 10);
  return [
    grown('traces, 100 a request', count, [small, large]),
    ...['list', 'summary'].map((read) => ({
      work: `Reading the ${read} after each`,
      ours: `${small[read].toFixed(1)} ms → ${large[read].toFixed(1)} ms`,
      ...atMost(large[read] / small[read], 1.5),
    })),
  ];
}

export async function moreRows(options) {
  const count = scaled(10_000, options.scale);
  // Against a server that outlives the command, and so can say what it counted.
  const time = (rows) =>
    withTracegrade(options, async (server) => {
      const before = await readUsage(server);
      const result = await timeTracegrade(codeJob(rows, ['--url', server.url]), options);
      return { ...result, writesPerRow: (await usageSince(server, before)).writes / rows };
    });
  const [small] = await inTurns([() => time(count)]);
  const large = await time(count * 10);
  return [
    grown('rows in `eval:run`', count, [small, large]),
    {
      work: `Firestore writes a row, of ${whole(count * 10)}`,
      ours: large.writesPerRow.toFixed(4),
      target: `under ${MAX_WRITES_PER_ROW}`,
      met: large.writesPerRow < MAX_WRITES_PER_ROW,
    },
  ];
}

/** One sender, so that no two spans share a block. The root comes last, as from an exporter. */
function timeLongTrace(count, toBodies, options) {
  const { warmUp, send } = ingestionWork(0, 100, options);
  const bodies = toBodies(spansOf(warmUp.traces, count));
  return withTracegrade(options, async (server) => {
    await storeAndScore(server, warmUp, send);
    const seconds = await secondsOf(async () => {
      await fromSenders(1)(`${server.url}/v1/traces`, bodies);
      await waitForScores(server, warmUp.traces + 1);
      // The root may be scored before the last of the other spans is on the record.
      await poll(`all ${count} spans`, async () => {
        const [newest] = (await getJson(`${server.url}/api/v1/traces?limit=1`)).traces;
        assert.equal(newest.traceId, traceIdOf(warmUp.traces));
        return newest.spanCount === count || 25;
      });
    });
    return { seconds };
  });
}

export async function moreSpans(options) {
  const count = scaled(1000, options.scale, 5);
  const together = (spans) => () => timeLongTrace(spans, (all) => [otlpBody(all)], options);
  const singly = (spans) => () => timeLongTrace(spans, (all) => all.map((span) => otlpBody([span])), options);
  return [
    grown(
      'spans of one trace, in one request',
      count,
      await inTurns([together(count), together(count * 10)]),
    ),
    grown('spans of one trace, 1 a request', count, [
      ...(await inTurns([singly(count)])),
      await singly(count * 10)(),
    ]),
  ];
}
