import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

export default function setup() {
  const root = mkdtempSync(join(tmpdir(), 'tracegrade-tests-'));
  process.env.TRACEGRADE_TEST_TMP = root;
  return () => rmSync(root, { recursive: true, force: true });
}
