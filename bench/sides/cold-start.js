// Imports the functions as a new instance does, has them ingest one trace, and prints the time and what was loaded.
const start = performance.now();
const { createFunctions } = await import('../../dist/functions/src/functions.js');
// A judge is configured and monitors the flow, as in a deployment. No trace is sampled for it.
const monitors = [{ flow: 'qaFlow', metrics: ['faithfulness'], sample: 0 }];
const config = { judge: JSON.parse(process.argv[2]), monitors };
createFunctions(config);
const seconds = (performance.now() - start) / 1000;

const { Session } = await import('node:inspector');
const { startLocalServer } = await import('../../dist/cli/server/local-server.js');
const { callOk } = await import('../support/http.js');
const { otlpBody, spansOf } = await import('../workload/traces.js');

const server = await startLocalServer({ port: 0, dataDir: 'data' });
server.serve(config, { auth: false });
await callOk(`${server.url}/v1/traces`, otlpBody(spansOf(0)));
await server.stop();

// A debugger is told of every script that has been loaded, whichever kind of module it is.
const scripts = [];
const session = new Session();
session.connect();
session.on('Debugger.scriptParsed', ({ params }) => scripts.push(params.url));
session.post('Debugger.enable');
const packages = scripts.flatMap((url) => /.*node_modules\/((?:@[^/]+\/)?[^/]+)/.exec(url)?.[1] ?? []);
process.stdout.write(JSON.stringify({ seconds, packages: [...new Set(packages)] }), () => process.exit());
