import { FieldPath, Filter, GeoPoint, Timestamp } from '@google-cloud/firestore';
import fc from 'fast-check';
import { beforeAll, describe, expect, it } from 'vitest';
import { start } from './support.js';

const asc = (fieldPath) => ({ fieldPath, order: 'ASCENDING' });
const desc = (fieldPath) => ({ fieldPath, order: 'DESCENDING' });
const tags = { fieldPath: 'tags', arrayConfig: 'CONTAINS' };
const indexes = {
  indexes: [
    [asc('shard'), tags, desc('start')],
    [asc('shard'), tags, asc('start')],
    [asc('shard'), asc('dueAt')],
  ].map((fields) => ({ collectionGroup: 'records', queryScope: 'COLLECTION', fields })),
  fieldOverrides: [
    { collectionGroup: 'records', fieldPath: '*', indexes: [] },
    {
      collectionGroup: 'records',
      fieldPath: 'owner',
      indexes: [{ order: 'ASCENDING', queryScope: 'COLLECTION' }],
    },
    { collectionGroup: 'notes', fieldPath: 'body', indexes: [] },
  ],
};

const number = fc.integer({ min: -8, max: 8 }).map((n) => n / 2);
const tag = fc.constantFrom('a', 'ab', 'b');
const shards = (count) => Array.from({ length: count }, (_, i) => i);
const idsOf = async (query) => (await query.get()).docs.map(({ id }) => id);

let db;
const fill = (collection, documents) =>
  Object.entries(documents)
    .reduce((batch, [id, data]) => batch.set(collection.doc(id), data), db.batch())
    .commit();
beforeAll(async () => {
  db = (await start({ indexes })).db;
});

describe('results', () => {
  it('pages through a sharded composite index as filtering and sorting in memory would', async () => {
    const records = db.collection('records');
    const record = fc.record({ shard: fc.nat(3), tags: fc.array(tag, { maxLength: 3 }), start: number });
    const stored = new Map();
    const property = fc.asyncProperty(
      fc.array(fc.tuple(fc.nat(60), fc.option(record)), { minLength: 10, maxLength: 30 }),
      fc.uniqueArray(fc.nat(3), { minLength: 1 }),
      fc.uniqueArray(tag, { minLength: 1 }),
      fc.tuple(fc.constantFrom('<', '<=', '>', '>='), number),
      fc.constantFrom('asc', 'desc'),
      async (writes, someShards, someTags, [operator, bound], direction) => {
        const batch = db.batch();
        for (const [id, data] of writes) {
          stored.set(`r${id}`, data);
          if (data) batch.set(records.doc(`r${id}`), { ...data });
          else batch.delete(records.doc(`r${id}`));
        }
        await batch.commit();

        const inRange = (n) =>
          ({ '<': n < bound, '<=': n <= bound, '>': n > bound, '>=': n >= bound })[operator];
        const expected = [...stored]
          .filter(([, data]) => data && someShards.includes(data.shard) && inRange(data.start))
          .filter(([, data]) => data.tags.some((each) => someTags.includes(each)))
          .sort(([a, x], [b, y]) => x.start - y.start || (a < b ? -1 : 1))
          .map(([id]) => id);
        const query = records
          .where('shard', 'in', someShards)
          .where('tags', 'array-contains-any', someTags)
          .where('start', operator, bound)
          .orderBy('start', direction)
          .limit(7);
        const found = [];
        for (
          let page = await query.get();
          !page.empty;
          page = await query.startAfter(page.docs.at(-1)).get()
        ) {
          found.push(...page.docs.map(({ id }) => id));
        }
        expect(found).toEqual(direction === 'asc' ? expected : expected.reverse());
      },
    );
    await fc.assert(property, { seed: 1, numRuns: 60 });
  });

  it("sorts values in Firestore's order, and keeps a range to one type", async () => {
    const values = [
      ...[null, false, true, NaN, -Infinity, -2, -1.5, 0, 0.5, 1, 2 ** 60, Infinity],
      ...[new Timestamp(-1, 0), new Timestamp(1, 0), new Timestamp(1, 1000)],
      ...['', 'a', 'a\0', 'ab', '\uffff', '😀', Buffer.from([0]), Buffer.from([255])],
      ...[db.doc('a/b'), db.doc('a/b/c/d'), db.doc('a-/b'), new GeoPoint(-1, 5), new GeoPoint(0, 0)],
      ...[[], [1], [1, 2], [2], {}, { a: 1 }, { b: 0, a: 2 }, { b: 0 }],
    ];
    const ids = values.map((_, i) => `v${(i * 7) % 37}`);
    const mixed = db.collection('mixed');
    await fill(mixed, { ...Object.fromEntries(values.map((v, i) => [ids[i], { v }])), without: {} });
    expect(await idsOf(mixed.orderBy('v'))).toEqual(ids);
    expect(await idsOf(mixed.orderBy('v', 'desc'))).toEqual(ids.toReversed());
    expect(await idsOf(mixed.where('v', '>=', 0.5))).toEqual(ids.slice(8, 12));
    expect(await idsOf(mixed.where('v', '<', 0))).toEqual(ids.slice(4, 7));
    expect(await idsOf(mixed.where('v', '==', null))).toEqual([ids[0]]);
    expect(await idsOf(mixed.where('v', '==', NaN))).toEqual([ids[3]]);
    expect(await idsOf(mixed.where('v', '==', -0))).toEqual([ids[7]]);
  });

  it('reads a sub-collection by id, with cursors and select', async () => {
    const pages = db.collection('runs/one/pages');
    await fill(pages, { a: { n: 1, text: 'a' }, b: { n: 2, text: 'b' }, c: { n: 3, text: 'c' } });
    await db.doc('runs/two/pages/b').set({ n: 2 });
    const byId = pages.orderBy(FieldPath.documentId());
    expect(await idsOf(byId.startAfter('a').endAt('c'))).toEqual(['b', 'c']);
    expect(await idsOf(byId.startAt('a').endBefore('c'))).toEqual(['a', 'b']);
    expect(await idsOf(pages.where(FieldPath.documentId(), 'in', ['c', 'a', 'z']))).toEqual(['a', 'c']);
    expect(await idsOf(pages.where(FieldPath.documentId(), '>', 'b'))).toEqual(['c']);
    expect((await pages.where('n', '==', 2).select('text').get()).docs.map((doc) => doc.data())).toEqual([
      { text: 'b' },
    ]);
    expect((await pages.select().limit(1).get()).docs.map((doc) => doc.data())).toEqual([{}]);
  });

  it('merges single-field indexes for several equalities', async () => {
    const notes = db.collection('notes');
    await fill(notes, {
      a: { by: { name: 'x' }, open: true, tags: ['t'] },
      b: { by: { name: 'x' }, open: false, tags: ['t'] },
      c: { by: { name: 'y' }, open: true, tags: ['t'] },
      d: { by: { name: 'x' }, open: true, tags: 't' },
    });
    const byX = notes.where('by.name', '==', 'x');
    expect(await idsOf(byX.where('open', '==', true).where('tags', 'array-contains', 't'))).toEqual(['a']);
    const either = Filter.or(Filter.where('open', '==', false), Filter.where('by.name', '==', 'y'));
    expect(await idsOf(notes.where(either))).toEqual(['b', 'c']);
  });
});

describe('strictness', () => {
  const records = () => db.collection('records');
  const notes = () => db.collection('notes');

  it.each([
    ['a composite', () => records().where('shard', 'in', shards(30)).where('dueAt', '<=', 5)],
    ['a field that is opted in', () => records().where('owner.id', '==', 'x')],
  ])('runs a query on %s', async (_, query) => {
    expect(await idsOf(query())).toEqual([]);
  });

  it.each([
    ['an exempt field', () => records().where('start', '>', 0)],
    ['part of a composite', () => records().where('shard', '==', 1)],
    ['the other direction of a composite', () => records().where('shard', '==', 1).orderBy('dueAt', 'desc')],
    ['the other direction of a field', () => records().orderBy('owner', 'desc')],
    ['one equality too many', () => records().where('shard', '==', 1).where('x', '==', 1).orderBy('dueAt')],
    ['a subfield of an exempt map', () => notes().where('body.text', '==', 'x')],
    ['an equality and a range', () => notes().where('open', '==', true).where('n', '>', 1)],
    ['descending ids', () => notes().orderBy(FieldPath.documentId(), 'desc')],
  ])('asks for an index for %s', async (_, query) => {
    await expect(query().get()).rejects.toThrow(/FAILED_PRECONDITION: The query requires an index/);
  });

  it('refuses more than 30 disjunctions, after multiplying out', async () => {
    const query = notes().where('a', 'in', shards(8)).where('b', 'in', shards(4));
    await expect(query.get()).rejects.toThrow(/INVALID_ARGUMENT.*has 32/);
  });
});
