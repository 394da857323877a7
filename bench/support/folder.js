import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

const folders = new Set();
const remove = (folder) => rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
process.on('exit', () => folders.forEach(remove));

export function projectPath(path) {
  return fileURLToPath(new URL(`../../${path}`, import.meta.url));
}

/** Runs `use` in a new project that holds these files, so that nothing is cached from an earlier run. */
export async function inFolder(files, use) {
  const folder = mkdtempSync(join(tmpdir(), 'tracegrade-bench-'));
  folders.add(folder);
  try {
    // Both CLIs search upwards for a package.json to find their project.
    for (const [name, text] of Object.entries({ 'package.json': '{}', ...files })) {
      writeFileSync(join(folder, name), text);
    }
    return await use(folder);
  } finally {
    remove(folder);
    folders.delete(folder);
  }
}
