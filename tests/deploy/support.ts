import { once } from 'node:events';
import { cpSync, readFileSync, symlinkSync } from 'node:fs';
import { createRequire } from 'node:module';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { ROOT, tempFolder } from '../support/cli.js';

export const readJson = (...path: string[]) => JSON.parse(readFileSync(join(...path), 'utf8'));

/** One of firebase-tools' own modules, so that our files are held to the code that will read them. */
export const firebaseTools = (module: string) =>
  createRequire(import.meta.url)(`firebase-tools/lib/${module}.js`);

/** What the scripts read of a built clone, in a folder where they may write. */
export function builtClone() {
  const folder = tempFolder();
  const functions = ['package.json', 'tracegrade.config.ts'].map((name) => `functions/${name}`);
  for (const path of ['firebase.json', 'firestore.indexes.json', 'emulator-data', ...functions]) {
    cpSync(join(ROOT, path), join(folder, path), { recursive: true });
  }
  for (const path of ['dist', 'node_modules']) symlinkSync(join(ROOT, path), join(folder, path), 'junction');
  return folder;
}

/** For programs that cannot be given port 0. */
export async function freePorts(count: number) {
  const servers = Array.from({ length: count }, () => createServer().listen(0, '127.0.0.1'));
  await Promise.all(servers.map((server) => once(server, 'listening')));
  const ports = servers.map((server) => server.address().port as number);
  await Promise.all(servers.map((server) => once(server.close(), 'close')));
  return ports;
}
