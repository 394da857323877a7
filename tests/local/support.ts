import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Firestore } from '@google-cloud/firestore';
import { PubSub } from '@google-cloud/pubsub';
import { afterAll } from 'vitest';
// The built copy, since a worker thread cannot load TypeScript.
import { startRuntime } from '../../dist/local/runtime.js';

export const projectId = 'demo-local';
process.env.GCLOUD_PROJECT = projectId;
process.env.FIREBASE_CONFIG = JSON.stringify({ projectId });

const folders = [];
const running = [];
afterAll(async () => {
  await Promise.all(running.map((each) => each.stop()));
  for (const folder of folders) rmSync(folder, { recursive: true });
});

export function tempFolder() {
  folders.push(mkdtempSync(join(tmpdir(), 'local-runtime-')));
  return folders.at(-1);
}

export const defaults = {
  port: 0,
  projectId,
  indexes: {},
  rewrites: [],
  scheduleEveryMs: 60_000,
  maxBodyBytes: 1000,
};

export function connect(grpcHost, settings = {}) {
  process.env.FIRESTORE_EMULATOR_HOST = process.env.PUBSUB_EMULATOR_HOST = grpcHost;
  const pubsub = new PubSub({ projectId });
  return {
    db: new Firestore({ projectId, ...settings }),
    pubsub,
    publish: (topic, json) => pubsub.topic(topic, { batching: { maxMessages: 1 } }).publishMessage({ json }),
  };
}

/** A runtime with Google's clients pointed at it. It is stopped at the end of the file, if not before. */
export async function start(options = {}) {
  const dataDir = options.dataDir ?? tempFolder();
  const runtime = await startRuntime({ ...defaults, dataDir, ...options });
  const clients = connect(runtime.grpcHost);
  const started = {
    ...runtime,
    ...clients,
    dataDir,
    usage: async () => (await fetch(`${runtime.url}/local/usage`)).json(),
    async stop() {
      await runtime.stop();
      await Promise.all([clients.db.terminate(), clients.pubsub.close()]);
    },
  };
  running.push(started);
  return started;
}
