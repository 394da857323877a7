import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { TracegradeConfig } from '../../functions/src/config/config.js';
import { LOCAL_PACE } from '../../functions/src/monitors/pace.js';
import type { LocalSettings } from '../../functions/src/pipeline/services.js';
import { MAX_BODY_BYTES } from '../../functions/src/traces/limits.js';
import { type Runtime, type RuntimeOptions, startRuntime } from '../../local/runtime.js';
import { packagePath, readPackageJson } from '../package.js';

/** Google's tools treat a project whose id starts with `demo-` as one that exists only locally. */
export const PROJECT_ID = 'demo-tracegrade';

export const HOME = '.tracegrade';

export interface LocalServer extends Omit<Runtime, 'serve'> {
  serve(config: TracegradeConfig, settings: LocalSettings): void;
}

/** Creates the folder for local data, which must never be committed: it holds users' text. */
export function prepareHome(): void {
  if (existsSync(join(HOME, '.gitignore'))) return;
  mkdirSync(HOME, { recursive: true });
  writeFileSync(join(HOME, '.gitignore'), '*\n');
}

/** The deployed functions, on the local runtime. It answers 503 until `serve` is called. */
export async function startLocalServer(
  options: Pick<RuntimeOptions, 'port' | 'dataDir' | 'firestorePort' | 'faults'>,
): Promise<LocalServer> {
  process.env.METADATA_SERVER_DETECTION = 'none';
  process.env.GCLOUD_PROJECT = PROJECT_ID;
  process.env.FIREBASE_CONFIG = JSON.stringify({ projectId: PROJECT_ID });
  const [runtime, { createFunctions }] = await Promise.all([
    startRuntime({
      ...options,
      projectId: PROJECT_ID,
      indexes: readPackageJson('firestore.indexes.json'),
      rewrites: [
        { prefix: '/v1', functionName: 'ingest' },
        { prefix: '/api', functionName: 'api' },
      ],
      publicDir: packagePath('dist/web'),
      scheduleEveryMs: LOCAL_PACE.sweepEveryMs,
      maxBodyBytes: MAX_BODY_BYTES,
    }),
    import('../../functions/src/functions.js'),
  ]);
  process.env.FIRESTORE_EMULATOR_HOST = runtime.grpcHost;
  process.env.PUBSUB_EMULATOR_HOST = runtime.grpcHost;
  return { ...runtime, serve: (config, settings) => runtime.serve(createFunctions(config, settings)) };
}
