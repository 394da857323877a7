// The index by itself, on the local Firestore and through Google's client.
import { readFileSync } from 'node:fs';
import { brotliDecompressSync } from 'node:zlib';
import fc from 'fast-check';
import { beforeAll, expect, test } from 'vitest';
import { digest } from '../../functions/src/core/support/hash.js';
import { byPosition } from '../../functions/src/features/case-index/entry.js';
import { mergeChanges, mergeEntries, prunePages } from '../../functions/src/features/case-index/merge.js';
import { openIndex, readNewestFirst, scanIndex } from '../../functions/src/features/case-index/read.js';
import { changeWrites } from '../../functions/src/features/case-index/store/changes.js';
import {
  decodeEntries,
  encodeEntries,
  encodeToFit,
} from '../../functions/src/features/case-index/store/codec.js';
import { commit } from '../../functions/src/platform/firestore/database.js';
import { start } from '../local/support.js';
import { score, seeded, times } from '../scores/support.js';

const DAY = 86_400_000;
const COUNT = 3000;
/** So many scores that a page holds a few hundred of these. */
const SCORES = times(100, score(true));
const FACTS = { spanId: 'a', flow: 'f', outermost: true, origin: 'production', failed: false };

const entry = (at, rest = {}, ofCase = {}) => ({
  traceId: digest(String(at)),
  // Many traces share a time.
  time: 1000 + Math.floor(at / 7) + 0.25,
  changedAt: 0,
  expireAt: Date.now() + 30 * DAY,
  status: 'complete',
  bytes: 0,
  cases: [{ ...FACTS, scores: SCORES, ...ofCase }],
  ...rest,
});
const ALL = times(COUNT, 0).map((_, at) => entry(at));
const idsOf = (entries) => entries.map(({ traceId }) => traceId);

let db;
const change = (entries) => commit(db, changeWrites(db, entries));
const merge = () => mergeChanges(db, Infinity);
async function read(range = {}, onStretch = async () => {}) {
  const entries = [];
  for await (const stretch of readNewestFirst(await openIndex(db), range)) {
    entries.push(...stretch.entries);
    await onStretch();
  }
  return entries;
}
const storedText = async () =>
  (await db.collection('indexPages').get()).docs.map((page) => brotliDecompressSync(page.get('data'))).join();

beforeAll(async () => {
  ({ db } = await start({ indexes: JSON.parse(readFileSync('firestore.indexes.json', 'utf8')) }));
  // In no order, and from several instances at once.
  const random = seeded(1);
  const parts = [[], [], [], []];
  for (const each of ALL) parts[Math.floor(random() * 4)].push({ ...each, changedAt: 1 });
  await Promise.all(parts.slice(1).map((part) => mergeEntries(db, part)));
  await change(parts[0]);
});

test('gives each entry once and newest first, from pages and from changes that are not merged', async () => {
  expect((await db.collection('indexPages').count().get()).data().count).toBeGreaterThan(7);
  expect(idsOf(await read())).toEqual(idsOf(ALL.toSorted(byPosition)));
  const before = ALL[1500];
  const within = ALL.filter((each) => each.time >= 1100 && each.time < 1400 && byPosition(each, before) > 0);
  expect(idsOf(await read({ from: 1100, to: 1400, before }))).toEqual(idsOf(within.sort(byPosition)));
});

test('does so while pages are merged and split under the reader', async () => {
  let next = COUNT;
  const added = [];
  const found = await read({}, async () => {
    if (added.length >= 900) return;
    const late = times(300, 0).map(() => entry(next++, { time: 1000 + (next % 300) }));
    added.push(...late);
    await change(late);
    await merge();
  });
  const known = new Set(idsOf(ALL));
  expect(idsOf(found).filter((id) => known.has(id))).toEqual(idsOf(ALL.toSorted(byPosition)));
  ALL.push(...added);
  expect(idsOf(await read())).toEqual(idsOf(ALL.toSorted(byPosition)));
});

test('reads a uniform sample past its limit, and says which share', async () => {
  const seen = [];
  const share = await scanIndex(await openIndex(db), {}, (each) => seen.push(each), { maxCases: 2000 });
  expect(share).toBe(1 / 8);
  const early = (entries) => entries.filter(({ time }) => time < 1200).length / entries.length;
  expect(Math.abs(seen.length * 8 - ALL.length) / ALL.length).toBeLessThan(0.12);
  expect(Math.abs(early(seen) - early(ALL))).toBeLessThan(0.06);
});

test('lets the latest entry count, in whatever order they are merged, and tells what changed since a read', async () => {
  const { readAt } = await openIndex(db);
  await change([entry(5, {}, { userId: 'first' })]);
  await change([entry(5, {}, { userId: 'second' })]);
  const changed = async () => (await read({ changedAfter: readAt })).map(({ cases }) => cases[0].userId);
  expect(await changed()).toEqual(['second']);
  await merge();
  await mergeEntries(db, [entry(5, { changedAt: readAt }, { userId: 'stale' })]);
  expect(await changed()).toEqual(['second']);
});

test('does not let an old entry bring an erased trace back', async () => {
  await change([entry(5, { status: 'gone', cases: [] })]);
  await merge();
  await mergeEntries(db, [entry(5, { changedAt: 2 }, { userId: 'stale' })]);
  expect(idsOf(await read({ to: 1001 }))).not.toContain(entry(5).traceId);
  expect(await storedText()).not.toMatch(/first|second|stale/);
});

test('drops what has expired, also from a page that nothing else touches', async () => {
  await mergeEntries(db, [
    entry(-1, { time: 1200, changedAt: 1, expireAt: Date.now() + DAY }, { userId: 'expiring' }),
  ]);
  expect(await storedText()).toContain('expiring');
  await prunePages(db, Date.now() + 2 * DAY + 1000);
  expect(await storedText()).not.toContain('expiring');
  expect(await read()).toHaveLength(ALL.length - 1);
});

test('stores any entries as they are, in pieces that fit a document', () => {
  const maybe = (value) => fc.option(value, { nil: undefined });
  const [text, number] = [fc.string({ unit: 'binary' }), fc.double({ min: 1e-9, max: 1e9, noNaN: true })];
  const scores = fc.array(fc.oneof(text, number, fc.boolean(), fc.constant(0)).map((value) => score(value)));
  const ofCase = fc.record({
    userId: maybe(text),
    release: maybe(text),
    cost: maybe(fc.oneof(number, fc.constant(0))),
    dimensions: maybe(fc.record({ tenant: text })),
    scores,
  });
  const property = fc.property(fc.array(ofCase), (cases) => {
    const entries = cases.map((each, at) => entry(at, { changedAt: 7 }, each));
    expect(decodeEntries(encodeEntries(entries))).toEqual(entries);
  });
  fc.assert(property, { seed: 1, numRuns: 50 });

  const noisy = times(12_000, 0).map((_, at) =>
    entry(at, {}, { scores: [], userId: digest(`u${at}`, 64), sessionId: digest(`s${at}`, 64) }),
  );
  const pieces = encodeToFit(noisy);
  expect(pieces.length).toBeGreaterThan(1);
  expect(Math.max(...pieces.map(({ data }) => data.length))).toBeLessThan(1_000_000);
  expect(idsOf(pieces.flatMap(({ data }) => decodeEntries(data)))).toEqual(idsOf(noisy));
});
