// Genkit's telemetry server, set up as its CLI does, storing in the working directory.
import { once } from 'node:events';
import { createRequire } from 'node:module';
import { createServer } from 'node:net';

// Its ES module build has imports that Node cannot resolve.
const { LocalFileLogStore, LocalFileTraceStore, startTelemetryServer } = createRequire(import.meta.url)(
  '@genkit-ai/telemetry-server',
);

// Given port 0, it would not say which one it took.
const probe = createServer().listen(0, '127.0.0.1');
await once(probe, 'listening');
const { port } = probe.address();
await once(probe.close(), 'close');

const roots = { storeRoot: process.cwd(), indexRoot: process.cwd() };
await startTelemetryServer({
  port,
  traceStore: new LocalFileTraceStore(roots),
  logStore: new LocalFileLogStore(roots),
});
