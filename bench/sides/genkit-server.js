import assert from 'node:assert/strict';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { inFolder, projectPath } from '../support/folder.js';
import { getJson } from '../support/http.js';
import { secondsOf } from '../support/measure.js';
import { withServerProcess } from '../support/process.js';
import { traceIdOf } from '../workload/traces.js';

const SCRIPT = projectPath('bench/sides/telemetry-server.js');
const READY = /running on (?<url>http:\/\/127\.0\.0\.1:\d+)/;

/** Times `load` into a new telemetry server, which stores a trace before it answers. */
export function storeInGenkit({ warmUp, load, send }) {
  return inFolder({}, (cwd) =>
    withServerProcess([SCRIPT], { cwd, ready: READY }, async ({ url }) => {
      await send(`${url}/api/otlp`, warmUp.bodies);
      const seconds = await secondsOf(() => send(`${url}/api/otlp`, load.bodies));

      const total = load.first + load.traces;
      assert.equal(
        readdirSync(join(cwd, '.genkit/traces')).length,
        total,
        'Genkit did not store every trace.',
      );
      const { spans } = await getJson(`${url}/api/traces/${traceIdOf(total - 1)}`);
      assert.equal(Object.keys(spans).length, 5, 'Genkit did not store every span.');
      return { seconds };
    }),
  );
}
