import { isBuiltin } from 'node:module';
import { build } from 'esbuild';

/** `@scope/name/file` is in the package `@scope/name`. */
export function packageOf(specifier: string): string {
  return specifier.split('/', specifier.startsWith('@') ? 2 : 1).join('/');
}

/** The packages that a bundle imports or requires. */
export async function importedPackages(code: string): Promise<string[]> {
  const { metafile } = await build({
    // A bundle calls `require` under this name, which esbuild would not recognise.
    stdin: { contents: code.replaceAll('__require("', 'import("') },
    bundle: true,
    write: false,
    metafile: true,
    format: 'esm',
    packages: 'external',
    logLevel: 'silent',
  });
  const paths = Object.values(metafile.outputs).flatMap(({ imports }) => imports.map(({ path }) => path));
  return [...new Set(paths.filter((path) => !isBuiltin(path)).map(packageOf))];
}
