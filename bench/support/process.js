import { spawn } from 'node:child_process';
import { once } from 'node:events';

const TIME_LIMIT_MS = 15 * 60_000;
const QUOTED_CHARACTERS = 2000;

const running = new Set();
// Ahead of the removal of the folders that they write to.
process.prependListener('exit', () => running.forEach((pid) => signalGroup(pid, 'SIGKILL')));

function signalGroup(pid, signal) {
  try {
    process.kill(-pid, signal);
  } catch (error) {
    if (error.code !== 'ESRCH') throw error;
  }
}

/**
 * Starts Node as the leader of a process group, which ends with it. It inherits no key, proxy or exporter
 * setting, and its home is empty: Genkit sends analytics only once consent is stored there.
 */
export function startNode(args, { cwd, env, timeLimitMs = TIME_LIMIT_MS }) {
  const child = spawn(process.execPath, args, {
    cwd,
    env: {
      PATH: process.env.PATH,
      HOME: cwd,
      METADATA_SERVER_DETECTION: 'none',
      GENKIT_CLI_DISABLE_UPDATE_NOTIFICATIONS: 'true',
      ...env,
    },
    detached: true,
    stdio: ['ignore', 'pipe', 'pipe'],
  });
  running.add(child.pid);
  const output = { stdout: '', stderr: '' };
  for (const stream of ['stdout', 'stderr']) {
    child[stream].setEncoding('utf8').on('data', (text) => (output[stream] += text));
  }
  const limit = setTimeout(() => signalGroup(child.pid, 'SIGKILL'), timeLimitMs);
  child.once('exit', () => {
    clearTimeout(limit);
    signalGroup(child.pid, 'SIGKILL');
    running.delete(child.pid);
  });
  const ended = once(child, 'close').then(([code, signal]) => code ?? signal);
  const failure = (status) =>
    new Error(
      `node ${args.join(' ')} ended with ${status}:\n${(output.stdout + output.stderr).slice(-QUOTED_CHARACTERS)}`,
    );
  return { child, output, ended, failure };
}

/** Runs a server for the length of `use`, which gets its `pid` and the groups of the `ready` pattern in its output. */
export async function withServerProcess(args, { cwd, ready }, use) {
  const { child, output, ended, failure } = startNode(args, { cwd });
  try {
    const match = await new Promise((resolve, reject) => {
      child.stdout.on('data', () => {
        const found = ready.exec(output.stdout);
        if (found) resolve(found);
      });
      void ended.then((status) => reject(failure(status)));
    });
    return await use({ ...match.groups, pid: child.pid });
  } finally {
    child.kill('SIGTERM');
    await ended;
    if (output.stderr)
      console.error(`The server's log ends with:\n${output.stderr.slice(-QUOTED_CHARACTERS)}`);
  }
}
