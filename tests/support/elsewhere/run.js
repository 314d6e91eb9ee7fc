// Runs a test command with every service's browsers elsewhere.
// Usage: node run.js remote|grid COMMAND...
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { startContainer, startGrid } from './index.js';

const PLACES = {
  // Chrome only: a geckodriver holds one session, and a suite needs several. The fixture pages are on our loopback.
  async remote() {
    const container = await startContainer('chrome', { network: 'host' });
    return { ...container, args: ['--driver', `chrome=${container.url}`], targets: 'chrome-bidi,chrome-classic' };
  },
  grid: () => startGrid(),
};

const [name, program, ...args] = process.argv.slice(2);
const place = await PLACES[name]();
const env = { TEST_TARGETS: place.targets, ...process.env, TABWIRE_TEST_ARGS: JSON.stringify(place.args) };
const [status] = await once(spawn(program, args, { env, stdio: 'inherit' }), 'exit');
await place.stop();
process.exitCode = status ?? 1;
