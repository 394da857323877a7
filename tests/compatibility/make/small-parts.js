// Preloaded into the server that makes a fixture. A blob in several parts would otherwise add a megabyte to it.
import { register } from 'node:module';
import { isMainThread } from 'node:worker_threads';

if (isMainThread) register(import.meta.url);

export async function load(url, context, nextLoad) {
  const loaded = await nextLoad(url, context);
  if (!url.includes('/dist/chunks/')) return loaded;
  return { ...loaded, source: String(loaded.source).replace(/PART_BYTES = \w+/, 'PART_BYTES = 5000') };
}
