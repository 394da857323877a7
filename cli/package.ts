import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';

/** The path of a file that ships with the package. This module runs from dist/cli. */
export function packagePath(path: string): string {
  return fileURLToPath(new URL(`../../${path}`, import.meta.url));
}

export function readPackageJson<T>(path: string): T {
  return JSON.parse(readFileSync(packagePath(path), 'utf8')) as T;
}
