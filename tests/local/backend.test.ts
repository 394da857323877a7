import { onDocumentCreated } from 'firebase-functions/v2/firestore';
import { onMessagePublished } from 'firebase-functions/v2/pubsub';
import { expect, it, onTestFinished } from 'vitest';
import { startBackend } from '../../dist/local/backend.js';
import { connect, defaults, tempFolder } from './support.js';

it('delivers events that survive JSON, for functions in another process', async () => {
  const seen = [];
  const functions = {
    message: onMessagePublished('work', ({ data }) => seen.push(data.message.json)),
    document: onDocumentCreated('jobs/{id}', ({ data }) => seen.push(data.data())),
  };
  const viaJson = (value) => JSON.parse(JSON.stringify(value));
  const backend = await startBackend({ ...defaults, dataDir: tempFolder() });
  onTestFinished(() => backend.stop());
  backend.deliverTo(
    viaJson({ message: functions.message.__endpoint, document: functions.document.__endpoint }),
    async (name, event) => functions[name](viaJson(event)),
  );

  const { db, publish } = connect(backend.grpcHost);
  await publish('work', { n: 1 });
  await db.doc('jobs/one').set({ n: 2 });
  await expect.poll(() => seen).toEqual([{ n: 1 }, { n: 2 }]);
});
