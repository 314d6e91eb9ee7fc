// Runs the command line in a folder of its own.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { BINARY } from './service.js';

const root = mkdtempSync(join(tmpdir(), 'tw-'));
process.on('exit', () => rmSync(root, { recursive: true, force: true, maxRetries: 5 }));

/** A working folder that holds `files`, by relative path. */
export function workspace(files = {}) {
  const folder = mkdtempSync(join(root, 'w'));
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
  const baseEnv = { ...process.env, DISPLAY: '', WAYLAND_DISPLAY: '', TABWIRE_DATA_DIR: join(folder, '.data') };
  /** Resolves when the program exits; the promise's `child` is the process. */
  function exec(program, args, env = {}) {
    const child = spawn(program, args, { cwd: folder, env: { ...baseEnv, ...env }, stdio: ['ignore', 'pipe', 'pipe'] });
    const output = { stdout: '', stderr: '' };
    for (const name of ['stdout', 'stderr']) child[name].setEncoding('utf8').on('data', (text) => (output[name] += text));
    const exited = once(child, 'close').then(([status]) => ({ status, ...output, all: output.stdout + output.stderr }));
    return Object.assign(exited, { child });
  }
  return {
    folder,
    env: baseEnv,
    exec,
    tabwire: (args, env) => exec(BINARY, args, env),
    read: (name, encoding = 'utf8') => readFileSync(join(folder, name), encoding),
  };
}
