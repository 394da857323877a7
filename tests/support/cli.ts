import { spawn } from 'node:child_process';
import { mkdirSync, mkdtempSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const ROOT = fileURLToPath(new URL('../..', import.meta.url));

/** A new folder with these files. All such folders are removed when the test run ends. */
export function tempFolder(files: Record<string, string | Buffer> = {}) {
  const folder = mkdtempSync(join(process.env.TRACEGRADE_TEST_TMP ?? tmpdir(), 'tracegrade-'));
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
  return folder;
}

export interface CliOptions {
  cwd?: string;
  env?: Record<string, string>;
}

export function spawnCli(args: string[], { cwd = tempFolder(), env }: CliOptions = {}) {
  const child = spawn(process.execPath, [join(ROOT, 'dist/cli/main.js'), ...args], {
    cwd,
    env: { ...process.env, TRACEGRADE_URL: undefined, TRACEGRADE_KEY: undefined, ...env },
    stdio: ['ignore', 'pipe', 'pipe'],
  });
  const output = { stdout: '', stderr: '' };
  child.stdout.setEncoding('utf8').on('data', (text) => (output.stdout += text));
  child.stderr.setEncoding('utf8').on('data', (text) => (output.stderr += text));
  const ended = new Promise<number | null>((resolve) => child.once('close', resolve));
  return { child, output, ended };
}

/** Runs the built CLI to its end. */
export async function runCli(args: string[], options?: CliOptions) {
  const { output, ended } = spawnCli(args, options);
  return { code: await ended, ...output };
}
