import { FieldValue } from '@google-cloud/firestore';
import { onMessagePublished } from 'firebase-functions/v2/pubsub';
import { expect, it } from 'vitest';
import { start } from './support.js';

const range = (length) => Array.from({ length }, (_, i) => i);

/** One request of 200 messages, tried until it is accepted, so the order of operations is fixed. */
async function publishUnderFaults(seed) {
  const runtime = await start({ faults: { seed, rate: 0.3 } });
  const seen = [];
  runtime.serve({ listen: onMessagePublished('work', ({ data }) => seen.push(data.message.json.n)) });
  const topic = runtime.pubsub.topic('work', { batching: { maxMessages: 200, maxMilliseconds: 10_000 } });
  const publish = () =>
    Promise.all(range(200).map((n) => topic.publishMessage({ json: { n } }))).catch(publish);
  await publish();
  return { seen, faults: (await runtime.usage()).faults };
}

it('duplicates, delays, reorders and loses as many events as it reports, repeatably', async () => {
  const { seen, faults } = await publishUnderFaults(1);
  for (const kind of ['duplicated', 'delayed', 'reordered', 'lost'])
    expect(faults[`${kind}Events`]).toBeGreaterThan(5);
  await expect.poll(() => seen.length).toBe(200 + faults.duplicatedEvents - faults.lostEvents);
  expect(new Set(seen).size).toBe(200 - faults.lostEvents);
  expect(seen).not.toEqual(seen.toSorted((a, b) => a - b));

  expect((await publishUnderFaults(1)).faults).toEqual(faults);
  expect((await publishUnderFaults(2)).faults).not.toEqual(faults);
});

it('fails commits before and after storing them, and fails publishes', async () => {
  const runtime = await start({ faults: { seed: 1, rate: 0.25 } });
  runtime.serve({ listen: onMessagePublished('work', () => {}) });
  const ref = runtime.db.doc('counters/one');
  const succeeded = async (calls) => (await Promise.allSettled(calls)).filter(({ reason }) => !reason).length;
  const commits = await succeeded(
    range(100).map(() => ref.set({ n: FieldValue.increment(1) }, { merge: true })),
  );
  const publishes = await succeeded(range(100).map(() => runtime.publish('work', {})));

  const { faults, messages } = await runtime.usage();
  for (const kind of ['failedCommits', 'halfAnsweredCommits', 'failedPublishes'])
    expect(faults[kind]).toBeGreaterThan(5);
  expect(commits).toBeLessThan(100);
  expect((await ref.get()).get('n')).toBe(commits + faults.halfAnsweredCommits);
  expect(publishes).toBeLessThan(100);
  expect(messages).toBe(publishes);
});
