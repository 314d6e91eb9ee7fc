// Bundles the page code. The bundles are checked in, so that building the service needs no Node.
// Usage: node ci/bundle.js
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { buildSync } from 'esbuild';
import { harden } from './harden.js';

const LIBRARIES = ['hooks', 'bridge', 'dom', 'upload', 'script', 'storage', 'databases', 'diagnostics'];

const SOURCES = fileURLToPath(new URL('../src/page/js', import.meta.url));
const WINDOW_GETTERS = ['devicePixelRatio', 'innerHeight', 'innerWidth', 'performance', 'scrollX', 'scrollY'];

/** @param {string} name */
function bundle(name) {
  const common = /** @type {const} */ ({ absWorkingDir: SOURCES, bundle: true, target: 'es2023', write: false });
  const [joined] = buildSync({ ...common, entryPoints: [`${name}/index.js`], external: ['*/builtins.js'], format: 'esm', supported: { 'optional-chain': false } }).outputFiles;
  const [{ text }] = buildSync({
    ...common,
    stdin: { contents: harden(joined.text), resolveDir: join(SOURCES, name) },
    inject: ['shared/builtins.js', 'shared/members.js'],
    define: { 'window.length': 'ownWindow.length', ...Object.fromEntries(WINDOW_GETTERS.map((getter) => [getter, `ownWindow.${getter}`])) },
    minify: true,
    format: 'iife',
    banner: { js: '"use strict";' },
  }).outputFiles;
  return { path: join(SOURCES, 'bundles', `${name}.js`), text };
}

/** @returns {{path: string, text: string}[]} what each bundle should hold */
export const bundles = () => LIBRARIES.map(bundle);

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  for (const { path, text } of bundles()) writeFileSync(path, text);
}
