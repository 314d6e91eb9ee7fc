// What the benchmarks run on: programs, hardware, memory.
import { execFileSync } from 'node:child_process';
import { existsSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { once } from 'node:events';
import { fileURLToPath } from 'node:url';

export const ROOT = fileURLToPath(new URL('../..', import.meta.url));
export const VIEWPORT = { width: 900, height: 600 };
export const SANDBOX_ARGS = process.getuid?.() === 0 ? ['--no-sandbox'] : [];

const PROGRAMS = {
  chrome: ['google-chrome', 'chromium', '/Applications/Google Chrome.app/Contents/MacOS/Google Chrome'],
  firefox: ['firefox', 'firefox-esr', '/Applications/Firefox.app/Contents/MacOS/firefox'],
  chromedriver: ['chromedriver'],
  geckodriver: ['geckodriver'],
};

/** @param {keyof typeof PROGRAMS} name */
export function program(name) {
  const folders = [...(process.env.PATH ?? '').split(path.delimiter), path.join(ROOT, 'drivers/.local/bin')];
  const found = PROGRAMS[name].flatMap((file) => folders.map((folder) => path.resolve(folder, file))).find(existsSync);
  if (!found) throw new Error(`${name} is not installed; \`make run\` installs it`);
  return found;
}

/** The name and version that a program gives for itself. @param {string} file */
export function versionOf(file) {
  const text = execFileSync(file, ['--version'], { encoding: 'utf8', stdio: ['ignore', 'pipe', 'ignore'] });
  return text.match(/^.*?\d[\w.]*/)?.[0] ?? text.trim();
}

export function hardware() {
  const memory = Math.round(os.totalmem() / 2 ** 30);
  return `${os.availableParallelism()} cores of ${os.cpus()[0].model.trim()}, ${memory} GB, ${os.type()} ${os.arch()}`;
}

/** @param {import('./scope.js').Scope} scope */
export function temporaryFolder(scope) {
  const folder = mkdtempSync(path.join(os.tmpdir(), 'bench-'));
  scope.defer(() => rmSync(folder, { recursive: true, force: true, maxRetries: 5 }));
  return folder;
}

/** @param {import('node:net').Server} server @returns {Promise<number>} the loopback port that it listens on */
export async function listen(server) {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return /** @type {import('node:net').AddressInfo} */ (server.address()).port;
}

/** Linux can share out the pages that processes have in common; elsewhere each counts them whole. @param {{pid: number, rss: number}} entry */
function proportionalKb({ pid, rss }) {
  if (process.platform !== 'linux') return rss;
  try {
    return Number(readFileSync(`/proc/${pid}/smaps_rollup`, 'utf8').match(/^Pss:\s*(\d+)/m)?.[1] ?? 0);
  } catch {
    return 0; // It has exited since the listing.
  }
}

/** Megabytes resident in a program's own processes, and in those with all their descendants. @param {number} root */
export function memoryOf(root) {
  const all = execFileSync('ps', ['-A', '-o', 'pid=,ppid=,rss=,comm='], { encoding: 'utf8' })
    .trim()
    .split('\n')
    .map((line) => line.trim().split(/\s+/))
    .map(([pid, parent, rss, name]) => ({ pid: Number(pid), parent: Number(parent), rss: Number(rss), name }));
  const tree = all.filter(({ pid }) => pid === root);
  for (const member of tree) tree.push(...all.filter(({ parent }) => parent === member.pid));
  const own = tree.filter(({ name }) => name === tree[0].name);
  return {
    own: own.reduce((sum, { rss }) => sum + rss, 0) / 1024,
    tree: tree.reduce((sum, entry) => sum + proportionalKb(entry), 0) / 1024,
  };
}
