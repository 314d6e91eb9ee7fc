// Type-checks the JavaScript source: one TypeScript project for Node, and one for each global scope in a browser.
// Usage: node ci/typecheck.js [PART-OF-A-FOLDER-NAME]
import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

const root = fileURLToPath(new URL('..', import.meta.url));
const PAGE_CODE = 'src/page/js';
const BROWSER = { lib: ['esnext', 'dom', 'dom.iterable'], module: 'esnext', moduleResolution: 'bundler', types: [] };
const SCRIPTS = { ...BROWSER, moduleDetection: 'legacy' };

/** @typedef {{folder: string, options: object, shared?: string[]}} Scope */

/** @returns {Scope[]} */
function browserScopes() {
  const pageCode = existsSync(join(root, PAGE_CODE)) ? readdirSync(join(root, PAGE_CODE), { withFileTypes: true }) : [];
  return [
    ...pageCode
      .filter((entry) => entry.isDirectory())
      .map(({ name }) => ({ folder: `${PAGE_CODE}/${name}`, options: SCRIPTS, shared: [`${PAGE_CODE}/*.d.ts`] })),
    { folder: 'src/frontends/dashboard/assets', options: { ...BROWSER, moduleDetection: 'force' } },
    { folder: 'src/frontends/run', options: SCRIPTS },
    { folder: 'src/drivers/firefox_extension', options: { ...SCRIPTS, types: ['firefox-webext-browser'] } },
  ].filter(({ folder }) => existsSync(join(root, folder)));
}

/**
 * @param {Scope} scope
 * @returns {string} the path of a project file for it
 */
function writeProject({ folder, options, shared = [] }) {
  const path = join(root, 'target/tsconfig', `${folder.replaceAll('/', '-')}.json`);
  const include = [`${folder}/**/*`, ...shared].map((pattern) => join(root, pattern));
  mkdirSync(join(path, '..'), { recursive: true });
  writeFileSync(path, JSON.stringify({ extends: join(root, 'tsconfig.json'), compilerOptions: options, include }));
  return path;
}

/**
 * @param {string} name
 * @param {string} project
 */
function check(name, project) {
  const tsc = spawnSync('npx', ['--no', '--', 'tsc', '--pretty', 'false', '-p', project], { cwd: root, encoding: 'utf8' });
  const diagnostics = tsc.stdout.split(/^(?=\S)/m).filter(Boolean);
  // Benchmarks import test support, which carries no annotations.
  const faults = diagnostics.filter((text) => !text.startsWith('tests/'));
  if (tsc.status !== 0 && diagnostics.length === 0) faults.push(tsc.stderr || 'tsc did not run\n');
  process.stdout.write(`${name}: ${faults.length} type errors\n${faults.join('')}`);
  if (faults.length > 0) process.exitCode = 1;
}

const only = process.argv[2] ?? '';
if ('node'.includes(only)) check('node', 'tsconfig.json');
for (const scope of browserScopes()) {
  if (scope.folder.includes(only)) check(scope.folder, writeProject(scope));
}
