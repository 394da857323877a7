import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

/** Where a folder's local data and bookkeeping are kept. */
export const HOME = '.tracegrade';

/** Creates it so that it is never committed: it holds users' text. */
export function prepareHome(): void {
  if (existsSync(join(HOME, '.gitignore'))) return;
  mkdirSync(HOME, { recursive: true });
  writeFileSync(join(HOME, '.gitignore'), '*\n');
}
