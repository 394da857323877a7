import { isBuiltin } from 'node:module';
import { build } from 'esbuild';

/** The packages that one module imports or requires. */
export async function importedPackages(code: string): Promise<string[]> {
  const { metafile } = await build({
    // A bundle calls `require` under this name, which esbuild would not recognise.
    stdin: { contents: code.replaceAll('__require("', 'import("') },
    bundle: true,
    external: ['*'],
    write: false,
    metafile: true,
    format: 'esm',
    logLevel: 'silent',
  });
  const names = Object.values(metafile.outputs)
    .flatMap(({ imports }) => imports)
    .filter(({ path }) => /^[@\w]/.test(path) && !isBuiltin(path))
    .map(({ path }) => path.split('/', path.startsWith('@') ? 2 : 1).join('/'));
  return [...new Set(names)];
}
