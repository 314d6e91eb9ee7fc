// Bundles the page code. The bundles are checked in, so that building the service needs no Node.
// Usage: node ci/bundle.js
import { writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { buildSync } from 'esbuild';

const LIBRARIES = ['hooks', 'bridge', 'dom', 'upload', 'script', 'storage', 'databases', 'diagnostics'];

/** @returns {{path: string, text: string}[]} what each bundle should hold */
export function bundles() {
  return buildSync({
    absWorkingDir: fileURLToPath(new URL('../src/page/js', import.meta.url)),
    entryPoints: LIBRARIES.map((name) => ({ in: `${name}/index.js`, out: name })),
    inject: ['shared/builtins.js'],
    outdir: 'bundles',
    bundle: true,
    minify: true,
    format: 'iife',
    target: 'es2023',
    tsconfigRaw: { compilerOptions: { alwaysStrict: true } },
    write: false,
  }).outputFiles;
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  for (const { path, text } of bundles()) writeFileSync(path, text);
}
