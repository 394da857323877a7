import { closeSync, mkdirSync, openSync, rmSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { InputError } from '../../functions/src/support/errors.js';
import { reasonOf } from '../files/reason.js';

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
