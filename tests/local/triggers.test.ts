import { setTimeout as sleep } from 'node:timers/promises';
import { FieldValue, Timestamp } from '@google-cloud/firestore';
import * as firestore from 'firebase-functions/v2/firestore';
import { onMessagePublished } from 'firebase-functions/v2/pubsub';
import { onSchedule } from 'firebase-functions/v2/scheduler';
import { afterEach, beforeAll, describe, expect, it, vi } from 'vitest';
import { connect, start } from './support.js';

const soon = (read) => expect.poll(read, { interval: 10 });
afterEach(() => vi.restoreAllMocks());

let runtime, db;
beforeAll(async () => {
  const fieldOverrides = [{ collectionGroup: 'brief', fieldPath: 'expireAt', ttl: true, indexes: [] }];
  runtime = await start({ scheduleEveryMs: 30, indexes: { fieldOverrides } });
  db = runtime.db;
});

describe('Pub/Sub', () => {
  it('delivers a message to each function on its topic, as served last', async () => {
    const seen = [];
    const listener = (name) =>
      onMessagePublished('news', ({ data }) => seen.push([name, data.message.toJSON()]));
    runtime.serve({ old: listener('old') });
    runtime.serve({ a: listener('a'), b: listener('b'), notAFunction: 1 });
    const before = await runtime.usage();
    const attributes = { k: 'v' };
    const messageId = await runtime.pubsub
      .topic('news')
      .publishMessage({ data: Buffer.from('hi'), attributes });
    const message = { messageId, attributes, data: btoa('hi'), publishTime: expect.any(String) };
    await soon(() => seen).toEqual([
      ['a', message],
      ['b', message],
    ]);
    expect(await runtime.usage()).toMatchObject({
      messages: before.messages + 1,
      invocations: before.invocations + 2,
    });
  });

  it('refuses a topic that deployment would not create', async () => {
    await expect(runtime.publish('unknown', {})).rejects.toThrow(/NOT_FOUND.*topics\/unknown/);
  });

  it('retries a failure only where the function asks for it', async () => {
    const logged = vi.spyOn(console, 'error').mockImplementation(() => {});
    const calls = { retried: 0, dropped: 0 };
    const failTwice = (name) => () => {
      if (++calls[name] <= 2) throw new Error('not yet');
    };
    runtime.serve({
      retried: onMessagePublished({ topic: 'flaky', retry: true }, failTwice('retried')),
      dropped: onMessagePublished('flaky', failTwice('dropped')),
    });
    await runtime.publish('flaky', {});
    await soon(() => calls).toEqual({ retried: 3, dropped: 1 });
    expect(logged).toHaveBeenCalledWith('Function dropped failed:', new Error('not yet'));
  });

  it('holds each function to its concurrency, without holding up another', async () => {
    let release;
    const gate = new Promise((resolve) => (release = resolve));
    const started = { narrow: 0, wide: 0, quick: 0 };
    runtime.serve({
      narrow: onMessagePublished({ topic: 'slow', concurrency: 2 }, () => ++started.narrow && gate),
      wide: onMessagePublished('slow', () => ++started.wide && gate),
      quick: onMessagePublished('quick', () => ++started.quick),
    });
    const slow = runtime.pubsub.topic('slow');
    await Promise.all(Array.from({ length: 100 }, () => slow.publishMessage({ json: {} })));
    await runtime.publish('quick', {});
    await soon(() => started).toEqual({ narrow: 2, wide: 80, quick: 1 });
    release();
    await soon(() => started).toEqual({ narrow: 100, wide: 100, quick: 1 });
  });
});

describe('Firestore', () => {
  it('fires each kind of trigger, and none for a write that fails or changes nothing', async () => {
    const seen = { created: [], updated: [], deleted: [], written: [] };
    const change = ({ data }) => [data.before.get('n'), data.after.get('n')];
    runtime.serve({
      created: firestore.onDocumentCreated('jobs/{id}', (e) =>
        seen.created.push([e.params.id, e.data.get('n')]),
      ),
      updated: firestore.onDocumentUpdated('jobs/{id}', (e) => seen.updated.push(change(e))),
      deleted: firestore.onDocumentDeleted('jobs/one', (e) => seen.deleted.push(e.data.get('n'))),
      written: firestore.onDocumentWritten('jobs/{id}', (e) => seen.written.push(change(e))),
    });
    const ref = db.doc('jobs/one');
    await ref.set({ n: 1 });
    await ref.set({ n: 1 });
    await db.doc('jobs/absent').delete();
    await expect(db.batch().set(db.doc('jobs/two'), {}).create(ref, {}).commit()).rejects.toThrow();
    await db
      .batch()
      .update(ref, { n: 5 })
      .update(ref, { n: FieldValue.increment(-3) })
      .commit();
    await ref.delete();
    await soon(() => seen).toEqual({
      created: [['one', 1]],
      updated: [[1, 2]],
      deleted: [2],
      written: [
        [undefined, 1],
        [1, 2],
        [2, undefined],
      ],
    });
  });

  it('matches path patterns and the database', async () => {
    const seen = [];
    const watch = (name, options) =>
      firestore.onDocumentCreated(options, (e) => seen.push(`${name} ${e.document}`));
    runtime.serve({
      top: watch('top', 'a/{id}'),
      deep: watch('deep', '{path=**}/c/{id}'),
      named: watch('named', { document: 'a/{id}', database: 'named' }),
    });
    const named = connect(runtime.grpcHost, { databaseId: 'named' }).db;
    for (const path of ['a/1', 'b/1', 'a/1/b/2', 'a/1/b/2/c/3']) await db.doc(path).set({});
    await named.doc('a/2').set({});
    await soon(() => seen).toEqual(['top a/1', 'deep a/1/b/2/c/3', 'named a/2']);
    await named.terminate();
  });

  it('deletes expired documents, billing them and firing triggers', async () => {
    const deleted = [];
    runtime.serve({
      gone: firestore.onDocumentDeleted('brief/{id}', ({ params }) => deleted.push(params.id)),
    });
    const { deletes } = await runtime.usage();
    const inMs = (ms) => ({ expireAt: Timestamp.fromMillis(Date.now() + ms) });
    await db.doc('brief/extended').set(inMs(1000));
    await db.doc('brief/extended').set(inMs(1e7));
    await db.doc('brief/notATime').set({ expireAt: 1 });
    await db.doc('lasting/one').set(inMs(-1000));
    await db.doc('brief/expired').set(inMs(1000));
    await soon(() => deleted).toEqual(['expired']);
    expect((await runtime.usage()).deletes).toBe(deletes + 1);
    expect((await db.collection('brief').get()).docs.map(({ id }) => id)).toEqual(['extended', 'notATime']);
    expect((await db.doc('lasting/one').get()).exists).toBe(true);
  });
});

describe('schedules', () => {
  it('repeat without overlapping', async () => {
    const steps = [];
    runtime.serve({
      tick: onSchedule('every 1 minutes', async () => {
        steps.push('start');
        await sleep(80);
        steps.push('end');
      }),
    });
    await soon(() => steps.slice(0, 5)).toEqual(['start', 'end', 'start', 'end', 'start']);
    runtime.serve({});
  });

  it('run once at the start, and may finish their writes when the runtime stops', async () => {
    const slow = await start({ scheduleEveryMs: 3_600_000 });
    const steps = [];
    slow.serve({
      tick: onSchedule('every 24 hours', async () => {
        steps.push('start');
        await sleep(100);
        await slow.db.doc('ticks/one').set({});
        steps.push('end');
      }),
    });
    await soon(() => steps[0]).toBe('start');
    await slow.stop();
    expect(steps).toEqual(['start', 'end']);
  });
});
