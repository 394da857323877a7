// Compiles the package into dist/. `--types` adds the declarations, which only an installed copy needs.
import { execSync } from 'node:child_process';
import { chmodSync, rmSync } from 'node:fs';
import { build } from 'esbuild';

rmSync('dist', { recursive: true, force: true });
await build({
  entryPoints: ['functions/src/**/*.ts', 'sdk/**/*.ts', 'cli/**/*.ts', 'local/**/*.ts'],
  outdir: 'dist',
  outbase: '.',
  format: 'esm',
  target: 'node20',
  logLevel: 'error',
});
chmodSync('dist/cli/main.js', 0o755);

if (process.argv.includes('--types')) {
  execSync('npx tsc --noEmit false --noCheck --declaration --emitDeclarationOnly --outDir dist', {
    stdio: 'inherit',
  });
}
