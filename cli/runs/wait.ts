import { setTimeout as sleep } from 'node:timers/promises';
import { isActive } from '../../functions/src/runs/active.js';
import type { Run } from '../../functions/src/runs/run.js';
import { InputError } from '../../functions/src/support/errors.js';
import { note } from '../output/print.js';
import { startProgress } from '../output/progress.js';
import type { Server } from '../server/connect.js';
import { fetchRun } from './load.js';
import { persistently } from './persistently.js';

/** Follows a run to its end, and throws unless that is `done`. */
export async function waitForRun({ client, kind }: Server, started: Run): Promise<Run> {
  let run = started;
  if (isActive(run) && kind !== 'temporary')
    note(`Run ${run.id} is on the server, and goes on if you stop this command.`);
  const progress = startProgress('Evaluating');
  for (let pause = 25; isActive(run); pause = Math.min(pause * 1.3, 1000)) {
    await sleep(pause);
    run = await persistently(() => fetchRun(client, started.id));
    progress.update(run.rowsDone, run.rows);
  }
  progress.end();
  if (run.state === 'done') return run;
  throw new InputError(
    run.state === 'cancelled' ? `Run ${run.id} was cancelled.` : `Run ${run.id} failed: ${run.error}`,
  );
}
