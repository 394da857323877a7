import assert from 'node:assert/strict';
import { existsSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { inFolder } from '../support/folder.js';
import { secondsOf } from '../support/measure.js';
import { watchMemory } from '../support/memory.js';
import { startNode } from '../support/process.js';
import { tracegradeArgs } from './tracegrade-server.js';

const GENKIT = createRequire(import.meta.url).resolve('genkit-cli/dist/bin/genkit.js');

export const ROWS_FILE = 'rows.json';
const RESULTS_FILE = 'results.json';

/** Exit codes are not enough: Genkit's is 0 when a run fails. */
export function checkResults(results, { rows, metrics, scoresOf }) {
  assert.equal(results.length, rows.length, `${results.length} results came of ${rows.length} rows.`);
  const byId = new Map(results.map((row) => [row.testCaseId, row.metrics]));
  rows.forEach(({ testCaseId }, index) => {
    const found = byId.get(testCaseId) ?? [];
    const scores = metrics.map(
      (name) => found.find(({ evaluator }) => evaluator === `/evaluator/${name}`)?.score,
    );
    assert.deepEqual(scores, scoresOf(index), `${testCaseId} has the wrong scores: ${JSON.stringify(found)}`);
  });
}

/**
 * Times a whole command in a new folder, from its start to its exit, and checks the file that it wrote.
 * `job` is `{ args, rows, metrics, scoresOf, app?, env?, files? }`.
 */
function timeCommand(toNodeArgs, job) {
  const { args, rows, metrics, app, env, files } = job;
  const command = [...args, '--evaluators', metrics.join(','), '--output', RESULTS_FILE];
  if (app) command.push('--', process.execPath, app);
  return inFolder({ [ROWS_FILE]: JSON.stringify(rows), ...files }, async (cwd) => {
    const { child, ended, failure } = startNode(toNodeArgs(command), { cwd, env });
    const peakMemory = watchMemory(child.pid);
    const seconds = await secondsOf(() => ended);
    const [status, megabytes] = [await ended, peakMemory()];
    const file = join(cwd, RESULTS_FILE);
    if (status !== 0 || !existsSync(file)) throw failure(status);
    checkResults(JSON.parse(readFileSync(file, 'utf8')), job);
    return { seconds, megabytes };
  });
}

export function timeTracegrade(job, options) {
  return timeCommand((args) => tracegradeArgs(args, options), job);
}

export function timeGenkit(job) {
  return timeCommand((args) => [GENKIT, '--non-interactive', '--no-update-notification', ...args], job);
}
