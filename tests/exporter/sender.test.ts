import { afterEach, expect, test, vi } from 'vitest';
import { Sender } from '../../sdk/exporter/sender.js';
import { LossReporter } from '../../sdk/exporter/warnings.js';
import { startCollector, type Reply } from './collector.js';

const span = (number: number, attributes = {}) => ({
  traceId: 'a'.repeat(32),
  spanId: (number + 1).toString(16).padStart(16, '0'),
  name: 'step',
  kind: 1,
  start: '1700000000000000001',
  end: '1700000000000000002',
  status: { code: 0 },
  attributes,
});

async function setUp(...replies: Reply[]) {
  const collector = await startCollector(...replies);
  const onLoss = vi.fn();
  return {
    ...collector,
    onLoss,
    sender: new Sender({ server: { url: `${collector.url}/`, key: 'k' }, onLoss }),
  };
}

afterEach(() => void vi.useRealTimers());

test('a span arrives as it was, with the key and without a flush', async () => {
  const { sender, spans, requests } = await setUp();
  const sent = {
    ...span(0, { text: 'é🐕"\n', whole: -3, half: 0.5, no: false, list: ['a', null], map: { a: 1 } }),
    parentSpanId: 'b'.repeat(16),
    remoteParent: true,
    status: { code: 2, message: 'failed' },
    events: [{ name: 'exception', time: '1700000000000000002', attributes: { type: 'Error' } }],
    links: [{ traceId: 'c'.repeat(32), spanId: 'd'.repeat(16), attributes: {} }],
    scope: { name: 'genkit-tracer', version: 'v1' },
  };
  sender.add(sent);
  await expect.poll(() => spans).toMatchObject([sent]);
  expect(requests).toMatchObject([{ path: '/v1/traces', headers: { authorization: 'Bearer k' } }]);
});

test('batches are limited in bytes, and a larger span goes alone', async () => {
  const { sender, spans, requests } = await setUp();
  const sizes = [400_000, 400_000, 400_000, 2_500_000, 1];
  sizes.forEach((size, index) => sender.add(span(index, { text: 'é'.repeat(size) })));
  expect(await sender.flush(30_000)).toBe(true);
  expect(spans.map(({ attributes }) => attributes.text.length)).toEqual(sizes);
  expect(requests.map(({ text }) => text.match(/"spanId"/g).length)).toEqual([2, 1, 1, 1]);
});

test('a busy server is tried again, no sooner than it asks', async () => {
  const { sender, spans, requests, onLoss } = await setUp(
    { status: 429, headers: { 'retry-after': '1' } },
    { status: 503 },
  );
  sender.add(span(0));
  expect(await sender.flush(30_000)).toBe(true);
  expect(requests[1].at - requests[0].at).toBeGreaterThan(990);
  expect([requests.length, spans.length, onLoss.mock.calls]).toEqual([3, 1, []]);
});

test('a flush does not wait for a retry that is due after its deadline', async () => {
  const { sender, onLoss } = await setUp({ status: 503, headers: { 'retry-after': '290' } });
  sender.add(span(0));
  expect(await sender.flush(200_000)).toBe(false);
  await sender.close();
  expect(onLoss.mock.calls).toEqual([[1, 'the server is busy (HTTP 503)']]);
});

test('a flush ends at its deadline when the server hangs', async () => {
  const { sender } = await setUp('hang');
  sender.add(span(0));
  expect(await sender.flush(50)).toBe(false);
  sender.abandon();
});

test.each([
  [
    { status: 401, body: { message: 'Unknown key' } },
    2,
    'the server refused the key (HTTP 401: Unknown key)',
  ],
  [{ status: 302, headers: { location: '/login' } }, 2, 'the server refused the request (HTTP 302)'],
  [
    { status: 200, body: { partialSuccess: { rejectedSpans: '1', errorMessage: 'too deep' } } },
    1,
    'too deep',
  ],
])('%j is reported and not retried, and later spans still go', async (reply, lost, reason) => {
  const { sender, requests, spans, onLoss } = await setUp(reply);
  sender.add(span(0));
  sender.add(span(1));
  await sender.flush(30_000);
  sender.add(span(2));
  await sender.flush(30_000);
  expect(onLoss.mock.calls).toEqual([[lost, reason]]);
  expect([requests.length, spans.at(-1).spanId]).toEqual([2, span(2).spanId]);
});

test('a full queue drops what does not fit, and says so', async () => {
  const { sender, onLoss } = await setUp('hang');
  const text = 'x'.repeat(2 ** 20);
  for (let index = 0; index < 65; index++) sender.add(span(index, { text }));
  expect(onLoss.mock.calls).toEqual(Array(2).fill([1, 'the queue of 64 MiB is full']));
  sender.abandon();
});

test('losses are told at once, then added up for a minute', () => {
  vi.useFakeTimers();
  const warn = vi.spyOn(console, 'warn').mockImplementation(() => {});
  const reporter = new LossReporter();
  for (const spans of [1, 2, 3]) reporter.add(spans, 'full');
  vi.advanceTimersByTime(60_000);
  expect(warn.mock.calls.flat()).toEqual([
    'tracegrade: dropped 1 span: full',
    'tracegrade: dropped 5 spans: full',
  ]);
});
