import { Firestore } from '@google-cloud/firestore';
import { expect } from 'vitest';
import { waitForBacklog } from '../../cli/server/connect.js';
import { createClient } from '../../sdk/client.js';
import { type CliOptions, runCli, spawnCli, tempFolder } from './cli.js';

interface ServerOptions extends CliOptions {
  /** The text of a tracegrade.config.mjs, for a new folder. */
  config?: string;
  args?: string[];
  key?: string;
}

export type TestServer = Awaited<ReturnType<typeof startServer>>;

/** Runs the built `tracegrade start` on a free port. */
export async function startServer({ config, args = [], env, key, ...options }: ServerOptions = {}) {
  const cwd = options.cwd ?? tempFolder(config ? { 'tracegrade.config.mjs': config } : {});
  const { child, output, ended } = spawnCli(['start', '--port', '0', ...args], { cwd, env });
  const [url, grpcHost] = await new Promise<string[]>((resolve, reject) => {
    child.stdout.on('data', () => {
      const match = /running at (\S+)[^]*FIRESTORE_EMULATOR_HOST=(\S+)\n/.exec(output.stdout);
      if (match) resolve(match.slice(1));
    });
    void ended.then(() => reject(new Error(`The server did not start: ${output.stderr}`)));
  });
  const client = createClient({ url, key });

  const post = (path: string, body: unknown, headers: Record<string, string> = {}) =>
    fetch(url + path, {
      method: 'POST',
      headers: {
        'content-type': 'application/json',
        ...(key && { authorization: `Bearer ${key}` }),
        ...headers,
      },
      body: typeof body === 'string' || body instanceof Uint8Array ? body : JSON.stringify(body),
    });
  /** Waits until every acknowledged span is on its trace's record. */
  const idle = async () => expect(await waitForBacklog(client)).toBe(true);
  const usage = async () => (await fetch(`${url}/local/usage`)).json();
  /** Google's own client, as any other program would connect. */
  function firestore(databaseId?: string) {
    process.env.FIRESTORE_EMULATOR_HOST = grpcHost;
    return new Firestore({ projectId: 'demo-tracegrade', databaseId, ignoreUndefinedProperties: true });
  }

  return {
    url,
    grpcHost,
    cwd,
    output,
    client,
    post,
    idle,
    /** Sends an OTLP/JSON body, and waits for its records. */
    async send(body: unknown) {
      expect((await post('/v1/traces', body)).status).toBe(200);
      await idle();
    },
    trace: (traceId: string) => client.request('GET /api/v1/traces/:traceId', { params: { traceId } }),
    usage,
    /** Runs a command in the server's folder, where it finds the server. */
    cli: (...args: string[]) => runCli(args, { cwd, env: { ...env, ...(key && { TRACEGRADE_KEY: key }) } }),
    firestore,
    /** How many writes there have been, once the sweep has made those that it still owes the case index. */
    async settledWrites() {
      const db = firestore();
      const isMerged = async () =>
        (await db.collection('indexChanges').limit(1).get()).empty &&
        (await db.doc('settings/caseIndex').get()).exists;
      await expect.poll(isMerged).toBe(true);
      await db.terminate();
      return (await usage()).writes;
    },
    async stop(signal: NodeJS.Signals = 'SIGTERM') {
      child.kill(signal);
      await ended;
    },
  };
}
