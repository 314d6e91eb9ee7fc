// Background programs that end with the process that started them.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { fileURLToPath } from 'node:url';
import { setTimeout as sleep } from 'node:timers/promises';

const LOCAL_DRIVERS = fileURLToPath(new URL('../../../drivers/.local/bin', import.meta.url));
const PATH = `${LOCAL_DRIVERS}:${process.env.PATH}`;

/** The service cannot know that a driver of ours runs as root. */
export const ROOT_ARGS = process.getuid() === 0 ? ['--browser-arg', 'chrome=--no-sandbox'] : [];

// Descriptor 3 closes when the parent goes, however it goes; the shell then kills its own process group.
const WATCHDOG = 'exec 4<&0; { "$@" <&4 3<&-; kill -KILL 0; } & read -r _ <&3; kill -KILL 0';

/** Starts a program in a process group of its own. `stop()` kills the group without warning. */
export function startDaemon(command, args, env = {}) {
  const child = spawn('sh', ['-c', WATCHDOG, 'sh', command, ...args], {
    detached: true,
    stdio: ['pipe', 'pipe', 'pipe', 'pipe'],
    env: { ...process.env, PATH, ...env },
  });
  const exited = once(child, 'exit');
  let output = '';
  for (const stream of [child.stdout, child.stderr]) {
    stream.on('data', (chunk) => (output = (output + chunk).slice(-200_000)));
  }
  return {
    stdin: child.stdin,
    output: () => output,
    /** Waits until `probe` gives a truthy value without throwing, and returns that. */
    async ready(probe) {
      for (const deadline = Date.now() + 90_000; Date.now() < deadline && child.signalCode === null; await sleep(50)) {
        const value = await Promise.resolve().then(probe).catch(() => false);
        if (value) return value;
      }
      child.stdio[3].destroy();
      throw new Error(`${command} did not become ready:\n${output}`);
    },
    async stop() {
      for (const stream of child.stdio) stream.destroy();
      await exited;
    },
  };
}

/** The `value` of a WebDriver endpoint's /status. */
export async function driverStatus(url) {
  const response = await fetch(`${url}/status`, { signal: AbortSignal.timeout(10_000) });
  return (await response.json()).value;
}

/** The full path of the first of these programs that is installed. */
export function findProgram(...names) {
  const search = 'for name; do command -v "$name" && exit; done; echo "not installed: $*" >&2; exit 1';
  return execFileSync('sh', ['-c', search, 'sh', ...names], { encoding: 'utf8', env: { PATH } }).trim();
}
