import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { onDocumentCreated } from 'firebase-functions/v2/firestore';
import { onMessagePublished } from 'firebase-functions/v2/pubsub';
import { expect, it, onTestFinished } from 'vitest';
import { connect, defaults, start, tempFolder } from './support.js';

const NEVER_FINISHES = `
  import { onDocumentCreated } from 'firebase-functions/v2/firestore';
  import { onMessagePublished } from 'firebase-functions/v2/pubsub';
  import { startRuntime } from './dist/local/runtime.js';
  const runtime = await startRuntime(JSON.parse(process.argv[1]));
  const hang = () => new Promise(() => {});
  runtime.serve({ message: onMessagePublished('work', hang), document: onDocumentCreated('jobs/{id}', hang) });
  process.send(runtime.grpcHost);
`;

function recorders() {
  const seen = [];
  const functions = {
    message: onMessagePublished('work', ({ data }) => seen.push(data.message.json.id)),
    document: onDocumentCreated('jobs/{id}', ({ params }) => seen.push(params.id)),
  };
  return { seen, functions };
}

it('holds its folder while it lives, and loses nothing acknowledged to kill -9', async () => {
  const dataDir = tempFolder();
  const args = ['--input-type=module', '-e', NEVER_FINISHES, JSON.stringify({ ...defaults, dataDir })];
  const child = spawn(process.execPath, args, { stdio: ['ignore', 'ignore', 'ignore', 'ipc'] });
  onTestFinished(() => child.kill('SIGKILL'));
  const [grpcHost] = await once(child, 'message');
  await expect(start({ dataDir })).rejects.toThrow(`${dataDir} is in use by process ${child.pid}`);

  const { db, pubsub, publish } = connect(grpcHost);
  const ids = Array.from({ length: 20 }, (_, i) => `job${i}`);
  await Promise.all([
    publish('work', { id: 'message' }),
    ...ids.map((id) => db.doc(`jobs/${id}`).set({ n: 1 })),
  ]);
  child.kill('SIGKILL');
  await Promise.all([once(child, 'exit'), db.terminate(), pubsub.close()]);

  const second = await start({ dataDir });
  await expect(start({ dataDir })).rejects.toThrow('is in use');
  expect((await second.db.collection('jobs').where('n', '==', 1).get()).size).toBe(20);
  await second.db.doc('jobs/beforeServing').set({});
  const redelivered = recorders();
  second.serve(redelivered.functions);
  await expect.poll(() => redelivered.seen.toSorted()).toEqual([...ids, 'message', 'beforeServing'].sort());
  await second.stop();

  const third = await start({ dataDir });
  const later = recorders();
  third.serve(later.functions);
  await third.publish('work', { id: 'new' });
  await expect.poll(() => later.seen).toEqual(['new']);
});

it('builds indexes again when their definitions change', async () => {
  const exempt = { fieldOverrides: [{ collectionGroup: 'items', fieldPath: '*', indexes: [] }] };
  const fields = ['kind', 'n'].map((fieldPath) => ({ fieldPath, order: 'ASCENDING' }));
  const indexed = { ...exempt, indexes: [{ collectionGroup: 'items', queryScope: 'COLLECTION', fields }] };
  const query = ({ db }) => db.collection('items').where('kind', '==', 'x').orderBy('n').get();

  const first = await start({ indexes: indexed });
  const { dataDir } = first;
  await first.db.doc('items/a').set({ kind: 'x', n: 2 });
  await first.db.doc('items/deleted').set({ kind: 'x', n: 3 });
  await first.stop();

  const second = await start({ dataDir, indexes: exempt });
  await expect(query(second)).rejects.toThrow('requires an index');
  await second.db.doc('items/b').set({ kind: 'x', n: 1 });
  await second.db.doc('items/deleted').delete();
  await second.stop();

  const { docs } = await query(await start({ dataDir, indexes: indexed }));
  expect(docs.map(({ id }) => id)).toEqual(['b', 'a']);
});

it('names a data folder that it cannot use', async () => {
  const dataDir = join(tempFolder(), 'file');
  writeFileSync(dataDir, '');
  await expect(start({ dataDir })).rejects.toThrow(`Cannot use ${dataDir} as the data folder`);
});
