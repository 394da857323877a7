// Compiles the package into dist/. `--types` adds the declarations, which only an installed copy needs.
import { execSync } from 'node:child_process';
import { chmodSync, mkdirSync, readdirSync, rmSync } from 'node:fs';
import { build } from 'esbuild';
import { buildWeb } from './build-web.js';

mkdirSync('dist', { recursive: true });
for (const name of readdirSync('dist')) if (name !== 'web') rmSync(`dist/${name}`, { recursive: true });
await build({
  entryPoints: ['functions/src/**/*.ts', 'sdk/**/*.ts', 'cli/**/*.ts', 'local/**/*.ts'],
  outdir: 'dist',
  outbase: '.',
  format: 'esm',
  target: 'node20',
  logLevel: 'error',
});
chmodSync('dist/cli/main.js', 0o755);
await buildWeb();

if (process.argv.includes('--types')) {
  execSync('npx tsc --noEmit false --noCheck --declaration --emitDeclarationOnly --outDir dist', {
    stdio: 'inherit',
  });
}
