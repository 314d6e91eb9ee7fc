// The Chrome that a user already has open, with a debugging port, seen from the user's side.
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import WebSocket from 'ws';
import { findProgram, startDaemon } from './daemon.js';

const NAMES = ['google-chrome', 'chromium', 'chromium-browser', '/Applications/Google Chrome.app/Contents/MacOS/Google Chrome'];

/** Starts Chrome with a tab on each URL. `address` is what `--attach` takes. */
export async function openChrome(urls, { args = [] } = {}) {
  const profile = mkdtempSync(join(tmpdir(), 'tabwire-user-'));
  const command = [
    findProgram(...NAMES),
    `--user-data-dir=${profile}`,
    '--remote-debugging-port=0',
    '--no-first-run',
    '--disable-background-networking',
    '--disable-component-update',
    '--disable-sync',
    '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost',
    ...(process.getuid() === 0 ? ['--no-sandbox'] : []),
    ...args,
    ...urls,
  ];
  if (process.platform === 'linux') command.unshift('xvfb-run', '-a', '-s', '-screen 0 1400x1000x24');
  const daemon = startDaemon(command[0], command.slice(1), { TMPDIR: profile });
  const port = await daemon.ready(() => readFileSync(join(profile, 'DevToolsActivePort'), 'utf8').split('\n')[0]);
  const address = `127.0.0.1:${port}`;

  const tabs = async () => (await (await fetch(`http://${address}/json/list`)).json()).filter(({ type }) => type === 'page');
  await daemon.ready(async () => (await tabs()).filter(({ url }) => urls.includes(url)).length === urls.length);
  return {
    address,
    tabs,
    openTab: async (url) => (await fetch(`http://${address}/json/new?${url}`, { method: 'PUT' })).json(),
    /** Sends one DevTools command to a tab. */
    async send(tab, method, params = {}) {
      const socket = new WebSocket(tab.webSocketDebuggerUrl);
      await once(socket, 'open');
      socket.send(JSON.stringify({ id: 1, method, params }));
      const [message] = await once(socket, 'message');
      socket.terminate();
      return JSON.parse(message);
    },
    async evaluate(tab, expression) {
      return (await this.send(tab, 'Runtime.evaluate', { expression, returnByValue: true })).result.result.value;
    },
    async stop() {
      await daemon.stop();
      rmSync(profile, { recursive: true, force: true, maxRetries: 10 });
    },
  };
}
