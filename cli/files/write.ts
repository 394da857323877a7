import { closeSync, mkdirSync, openSync, rmSync, writeFileSync } from 'node:fs';
import { mkdir, realpath, rename, rm, stat, writeFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import { InputError } from '../../functions/src/core/support/errors.js';
import { reasonOf } from './reason.js';

/** Writes the whole file or leaves what was there, and makes its folder. Give large content in pieces. */
export async function writeOutputFile(
  path: string,
  content: string | Iterable<string> | AsyncIterable<string | Uint8Array>,
): Promise<void> {
  try {
    const existing = await stat(path).catch(() => undefined);
    // A pipe or a device such as /dev/stdout must be written to, not replaced.
    if (existing && !existing.isFile()) return await writeFile(path, content);
    const target = existing ? await realpath(path) : path;
    const temporary = `${target}.${process.pid}.tmp`;
    await mkdir(dirname(target), { recursive: true });
    try {
      await writeFile(temporary, content, { mode: existing?.mode });
      await rename(temporary, target);
    } finally {
      await rm(temporary, { force: true });
    }
  } catch (error) {
    throw error instanceof InputError ? error : new InputError(`Cannot write ${path}: ${reasonOf(error)}.`);
  }
}

/** Creates all of the files, or none. It never replaces one. */
export function createFiles(files: Map<string, string | Buffer>): void {
  const created: string[] = [];
  for (const [path, content] of files) {
    try {
      const folder = mkdirSync(dirname(path), { recursive: true });
      if (folder) created.push(folder);
      closeSync(openSync(path, 'wx'));
      created.push(path);
      writeFileSync(path, content);
    } catch (error) {
      for (const each of created) rmSync(each, { recursive: true, force: true });
      throw new InputError(`Cannot create ${path}: ${reasonOf(error)}. Nothing was changed.`);
    }
  }
}
