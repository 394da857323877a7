// What ten times the turns of one session do to the work of scoring it.
import { readUsage, usageSince, withServerIn } from '../sides/tracegrade-server.js';
import { inFolder } from '../support/folder.js';
import { callOk, getJson } from '../support/http.js';
import { poll, scaled, secondsOf } from '../support/measure.js';
import { atMost, duration, whole } from '../support/report.js';
import { keyValues, otlpBody, spansOf } from '../workload/traces.js';

const CONFIG = `export default {
  monitors: [{ flow: 'qaFlow', per: 'session', idle: '1s', metrics: ['turn_count', 'repeated_question'] }],
};`;

function turnOf(index) {
  const id = keyValues({ 'session.id': 'long' });
  return otlpBody(spansOf(index).map((span) => ({ ...span, attributes: [...span.attributes, ...id] })));
}

function score(turns, options) {
  return inFolder({ 'tracegrade.config.mjs': CONFIG }, (cwd) =>
    withServerIn(cwd, options, async (server) => {
      const before = await readUsage(server);
      const seconds = await secondsOf(async () => {
        for (let index = 0; index < turns; index++) await callOk(`${server.url}/v1/traces`, turnOf(index));
        await poll("the session's score", async () => {
          const { metrics } = await getJson(`${server.url}/api/v1/summary`);
          return metrics.find(({ metric }) => metric === 'turn_count')?.mean === turns || 250;
        });
      });
      const { reads, writes } = await usageSince(server, before);
      return { seconds, operations: reads + writes };
    }),
  );
}

export async function moreTurns(options) {
  const turns = Math.min(100, scaled(100, options.scale));
  const [small, large] = [await score(turns, options), await score(10 * turns, options)];
  const grown = (work, field, format) => ({
    work,
    ours: `${format(small[field])} → ${format(large[field])}`,
    ...atMost(large[field] / small[field], 12),
  });
  return [
    grown(`${whole(turns)} → ${whole(10 * turns)} turns of one session, 1 a request`, 'seconds', duration),
    grown('Their reads and writes', 'operations', whole),
  ];
}
