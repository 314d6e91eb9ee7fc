import { spawn } from 'node:child_process';
import { once } from 'node:events';

/**
 * Starts a server process that ends with the scope, and waits until it prints a line that matches `ready`.
 * @param {import('./scope.js').Scope} scope
 * @param {string} file
 * @param {string[]} args
 * @param {RegExp} ready
 * @param {import('node:child_process').SpawnOptionsWithoutStdio} [options]
 * @returns {Promise<{pid: number, match: RegExpMatchArray}>}
 */
export function startServer(scope, file, args, ready, options) {
  // A session of its own keeps Ctrl-C from ending it before the scope has closed its browser.
  const child = spawn(file, args, { ...options, detached: true });
  scope.defer(() => child.kill() && once(child, 'exit'));
  return new Promise((resolve, reject) => {
    let output = '';
    /** @param {Buffer} chunk */
    const read = (chunk) => {
      output = (output + chunk).slice(-2000);
      const match = output.match(ready);
      if (match) resolve({ pid: Number(child.pid), match });
    };
    child.stdout.on('data', read);
    child.stderr.on('data', read);
    child.on('error', reject);
    child.on('exit', () => reject(new Error(`${file} exited: ${output}`)));
  });
}
