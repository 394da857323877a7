// Makes functions/ complete on its own, which is all that `firebase deploy` uploads. Run `npm run build` first.
import { execSync } from 'node:child_process';
import { copyFileSync } from 'node:fs';
import { buildFunctionsLib } from './functions-lib.js';

await buildFunctionsLib();

// npm prunes the root's lock file to these dependencies, so Google installs the versions that were tested.
copyFileSync('package-lock.json', 'functions/package-lock.json');
execSync(
  'npm install --package-lock-only --omit-lockfile-registry-resolved --prefer-offline --ignore-scripts --no-audit --no-fund --loglevel=error',
  { cwd: 'functions', stdio: 'inherit' },
);
