import { expect, test } from 'vitest';
import { priceOfIdleMonth, priceOfMillion } from '../../bench/cost/prices.js';
import { documentSize, indexSize } from '../../bench/cost/sizes.js';
import { atLeast, atMost } from '../../bench/support/report.js';

// The worked examples of https://cloud.google.com/firestore/docs/storage-size
const PATH = 'users/jeff/tasks/my_task_id';
const TASK = { type: 'Personal', done: false, priority: 1, description: 'Learn Cloud Firestore' };

const indexOn = (...fields: object[]) => [{ collectionGroup: 'tasks', fields }];

test("sizes agree with Google's examples", () => {
  expect(documentSize(PATH, TASK)).toBe(147);
  expect(indexSize(PATH, TASK, indexOn({ fieldPath: 'done' }, { fieldPath: 'priority' }))).toBe(112);
});

test('an array has an entry for each distinct value, and a missing field has none', () => {
  const index = indexOn({ fieldPath: 'tags', arrayConfig: 'CONTAINS' }, { fieldPath: 'priority' });
  expect(indexSize(PATH, { ...TASK, tags: ['a', 'bc', 'a'] }, index)).toBe(113 + 114);
  expect(indexSize(PATH, TASK, index)).toBe(0);
});

test('counts become dollars at list prices', () => {
  const counted = { writes: 9, reads: 18, deletes: 0, documents: 9, messages: 3, invocations: 9.1 };
  const price = priceOfMillion({
    ...counted,
    blockBytes: 7900,
    caseIndexBytes: 100,
    recordBytes: 3000,
    indexBytes: 67_440,
  });
  expect(price).toMatchObject({
    Writes: expect.closeTo(8.1),
    Reads: expect.closeTo(5.4),
    'Deletes, by TTL': expect.closeTo(0.9),
    Storage: expect.closeTo(10.96),
    Messages: expect.closeTo(0.22),
    Invocations: expect.closeTo(3.64),
    // 300,500 s of 1 vCPU with 1 GiB, and 601,500 s with 2 GiB.
    'Compute, assumed': expect.closeTo(7.963 + 17.444),
  });
  expect(priceOfIdleMonth({ reads: 100, writes: 0 }).Reads).toBeCloseTo(1.296);
});

test('the time for which an instance waits for a judge is priced', () => {
  const price = priceOfMillion({ messages: 2, judgeMessages: 1 });
  // 2,210,000 s of 1 vCPU with 2 GiB. The other message is billed as it would be without a judge.
  expect(price["Judging's compute, assumed"]).toBeCloseTo(64.09);
  expect(price['Compute, assumed']).toBe(priceOfMillion({ messages: 1 })['Compute, assumed']);
});

test('a near miss is never rounded into a hit', () => {
  expect(atLeast(0.999, 1)).toMatchObject({ ratio: '0.99×', met: false });
  expect(atMost(12.001, 12)).toMatchObject({ ratio: '12.01×', met: false });
});
