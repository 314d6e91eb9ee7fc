// Type-checks the JavaScript source: one TypeScript project for Node, and one for each folder that runs in a browser.
// Usage: node ci/typecheck.js [PART-OF-A-FOLDER-NAME]
import { spawnSync } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

const root = fileURLToPath(new URL('..', import.meta.url));
const BROWSER = { lib: ['esnext', 'dom', 'dom.iterable'], module: 'esnext', moduleResolution: 'bundler', types: [] };
const MODULES = { ...BROWSER, moduleDetection: 'force' };
const SCRIPTS = { ...BROWSER, moduleDetection: 'legacy' };

/** The compiler's options for each folder that runs in a browser. */
const FOLDERS = {
  'src/page/js': MODULES,
  'src/frontends/dashboard/assets': MODULES,
  'src/runner': SCRIPTS,
  'src/backend/firefox/extension': { ...SCRIPTS, types: ['firefox-webext-browser'] },
};

/**
 * @param {string} folder
 * @param {object} compilerOptions
 * @returns {string} the path of a project file for it
 */
function writeProject(folder, compilerOptions) {
  const path = join(root, 'target/tsconfig', `${folder.replaceAll('/', '-')}.json`);
  const files = { include: [join(root, folder)], exclude: [join(root, folder, 'bundles')] };
  mkdirSync(join(path, '..'), { recursive: true });
  writeFileSync(path, JSON.stringify({ extends: join(root, 'tsconfig.json'), compilerOptions, ...files }));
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
for (const [folder, options] of Object.entries(FOLDERS)) {
  if (folder.includes(only)) check(folder, writeProject(folder, options));
}
