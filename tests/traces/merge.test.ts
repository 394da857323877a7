import fc from 'fast-check';
import { expect, test } from 'vitest';
import { extract, merge, partsOf, span, traceOf } from './captures.js';

test('a finished copy beats an open one, a later end an earlier one, and content decides the rest', () => {
  const copies = [
    span(1, null, { a: 'open and much longer' }, { end: undefined }),
    span(1, null, { a: 'early and much longer' }, { end: '9' }),
    span(1, null, { a: 'x' }, { end: '10' }),
    span(1, null, { a: 'y' }, { end: '10' }),
  ];
  fc.assert(
    fc.property(fc.shuffledSubarray(copies, { minLength: 4 }), (order) => {
      expect(merge(order.map((copy) => traceOf(copy))).spans).toEqual([copies[3]]);
    }),
    { seed: 1 },
  );
});

test.each([
  'genkit/agent/native-realtime.jsonl',
  'genkit/nested/native-realtime.jsonl',
  'otel/openinference-langchain-plus-openai/request-1.json',
])('any order and repetition of the spans of %s gives the same cases', async (file) => {
  const parts = partsOf(file).flatMap(({ traceId, spans }) =>
    spans.map((one) => ({ traceId, spans: [one] })),
  );
  const expected = await extract(merge(parts));
  await fc.assert(
    fc.asyncProperty(
      fc.shuffledSubarray(parts, { minLength: parts.length }),
      fc.shuffledSubarray(parts),
      async (all, again) => {
        expect(await extract(merge([...again, ...all]))).toEqual(expected);
      },
    ),
    { seed: 1, numRuns: 30 },
  );
});

test('a message said twice stays twice, and a redelivery adds nothing', () => {
  const { traceId, spanId } = span(1, null, {});
  const log = (content: string) => ({
    traceId,
    spanId,
    name: 'gen_ai.user.message',
    time: '1',
    attributes: {},
    body: { content },
  });
  const part = { traceId, spans: [], logs: [log('yes'), log('no'), log('yes')] };
  expect(merge([part, part]).logs).toEqual(part.logs);
});
