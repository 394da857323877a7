import { execSync } from 'node:child_process';
import { cpSync, existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { packagePath, readPackageJson } from '../package.js';

interface PackageJson {
  version: string;
  files: string[];
  scripts?: unknown;
  devDependencies?: unknown;
}

export function tarballName(): string {
  return `tracegrade-${readPackageJson<PackageJson>('package.json').version}.tgz`;
}

/** The running package as a tarball, which Google's build can install however this copy was obtained. */
export function packSelf(): Buffer {
  // Without its scripts, since npm would run `prepare`, whose sources an installed copy does not have.
  const { scripts, devDependencies, ...manifest } = readPackageJson<PackageJson>('package.json');
  const folder = mkdtempSync(join(tmpdir(), 'tracegrade-pack-'));
  try {
    for (const path of [...manifest.files, 'LICENSE'].filter((each) => existsSync(packagePath(each)))) {
      cpSync(packagePath(path), join(folder, path), { recursive: true });
    }
    writeFileSync(join(folder, 'package.json'), JSON.stringify(manifest, null, 2));
    execSync('npm pack --loglevel=error --no-update-notifier', { cwd: folder, stdio: 'pipe' });
    return readFileSync(join(folder, tarballName()));
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
