import { once } from 'node:events';
import { request } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, onTestFinished, test, vi } from 'vitest';
import { TraceCollector } from '../../cli/app/collector.js';
import { startRelay } from '../../cli/app/relay.js';
import { startCollector } from '../exporter/collector.js';

const traceId = 'a'.repeat(32);
const ROOT = '1'.repeat(16);

function bodyOf(displayName: string, spanId: string, parentSpanId?: string) {
  const span = { traceId, spanId, parentSpanId, displayName, startTime: 1, endTime: 2 };
  return JSON.stringify({ traceId, spans: { [spanId]: span } });
}

test.each([
  ['is half sent', 10],
  ['has only connected', 0],
])('a call waits for a child that %s when the root arrives', async (_state, sent) => {
  const relay = await startRelay(await startCollector());
  onTestFinished(() => relay.stop());
  const url = `${relay.url}/api/traces`;

  const { trace } = await relay.traced(async () => {
    const body = bodyOf('child', '2'.repeat(16), ROOT);
    const child = request(url, { method: 'POST', agent: false });
    if (sent) child.write(body.slice(0, sent));
    await once((await once(child, 'socket'))[0], 'connect');
    await fetch(url, { method: 'POST', body: bodyOf('root', ROOT) });
    void sleep(50).then(() => child.end(body.slice(sent)));
    return { traceId };
  });
  expect(trace.spans.map(({ name }) => name)).toEqual(['root', 'child']);
});

test('an app that sends its traces elsewhere is pointed out once, and its calls still succeed', async () => {
  const warn = vi.spyOn(console, 'warn').mockImplementation(() => {});
  const relay = await startRelay(await startCollector());
  onTestFinished(() => relay.stop());
  for (const result of [1, 2]) {
    expect(await relay.traced(async () => ({ result, traceId }))).toEqual({ result, traceId });
  }
  expect(warn.mock.calls).toEqual([[expect.stringContaining('its own GENKIT_TELEMETRY_SERVER')]]);
});

test('traces that no call in progress can claim are forgotten', async () => {
  const collector = new TraceCollector();
  const add = (traceId: string) => collector.add({ traceId, spanId: ROOT });
  let finishSecond;

  add('idle');
  const first = collector.during(async () => add('before'));
  const second = collector.during(() => new Promise((resolve) => (finishSecond = resolve)));
  add('during');
  await first;
  expect(['idle', 'before', 'during'].map((id) => collector.take(id).length)).toEqual([0, 0, 1]);

  add('unclaimed');
  finishSecond();
  await second;
  expect(collector.take('unclaimed')).toEqual([]);
});
