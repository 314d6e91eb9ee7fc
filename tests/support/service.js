// Starts the built service, and talks to it as a client does.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { EventEmitter, once } from 'node:events';
import { mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';
import WebSocket from 'ws';

export const BINARY = process.env.TABWIRE_BIN ?? fileURLToPath(new URL('../../target/debug/tabwire', import.meta.url));

const ALL_TARGETS = ['chrome', 'firefox'].flatMap((browser) => ['bidi', 'classic'].map((wire) => ({ browser, wire, name: `${browser}-${wire}` })));
const chosen = process.env.TEST_TARGETS?.split(',');
export const TARGETS = ALL_TARGETS.filter(({ name }) => !chosen || chosen.includes(name));
assert.ok(TARGETS.length > 0, `TEST_TARGETS names none of ${ALL_TARGETS.map(({ name }) => name)}`);

let taskCount = 0;

/** Names the command and its error code, which is how an expected failure is recognised. */
const unexpected = (method, reply, what) => Object.assign(new Error(`${method} ${what}`), { method, errorCode: reply.data.errorCode });

export class Client extends EventEmitter {
  events = [];
  #waiting = new Map();
  #lastRequest = 0;

  static async connect(url, options) {
    const client = new Client();
    client.socket = new WebSocket(url, { maxPayload: 0, ...options });
    client.socket.on('message', (data) => client.#receive(JSON.parse(data)));
    client.socket.on('close', () => client.#waiting.forEach(({ reject }) => reject(new Error('the socket closed'))));
    await once(client.socket, 'open');
    return client;
  }

  #receive(message) {
    if (message.event) this.events.push(message);
    this.#waiting.get(message.requestId)?.resolve(message);
    this.#waiting.delete(message.requestId);
    this.emit('message', message);
  }

  /** The whole reply. */
  send(id, method, params) {
    const requestId = ++this.#lastRequest;
    this.socket.send(JSON.stringify({ requestId, id, method, params }));
    return new Promise((resolve, reject) => this.#waiting.set(requestId, { resolve, reject }));
  }

  /** The `data` of a reply that must succeed. */
  async call(id, method, params) {
    const reply = await this.send(id, method, params);
    if (!reply.ok) throw unexpected(method, reply, `failed: ${reply.msg} ${JSON.stringify(reply.data).slice(0, 2000)}`);
    return reply.data;
  }

  /** The `data` and `msg` of a reply that must fail with `code`. */
  async fails(code, id, method, params) {
    const reply = await this.send(id, method, params);
    if (reply.data.errorCode !== code) throw unexpected(method, reply, `should fail with ${code}, and gave ${JSON.stringify(reply).slice(0, 2000)}`);
    return { ...reply.data, msg: reply.msg };
  }

  /** The first event, past or future, that `matches`. */
  async event(matches) {
    while (!this.events.some(matches)) await once(this, 'message');
    return this.events.find(matches);
  }

  /** The same calls, bound to one task id. */
  task(id = `t${++taskCount}`) {
    return {
      id,
      send: (method, params) => this.send(id, method, params),
      call: (method, params) => this.call(id, method, params),
      fails: (code, method, params) => this.fails(code, id, method, params),
      act: (action, params) => this.call(id, 'browser_action', { action, ...params }),
    };
  }

  close() {
    this.socket.close();
  }
}

/** Runs `tabwire serve` on a free port, with a data folder and a temporary folder of its own. */
export async function startService({ args = [], env = {}, dataDir, binary = BINARY } = {}) {
  const home = mkdtempSync(join(tmpdir(), 'tw-'));
  const tmp = join(home, 't');
  mkdirSync(tmp);
  dataDir ??= join(home, 'data');
  const extra = JSON.parse(process.env.TABWIRE_TEST_ARGS ?? '[]');
  const child = spawn(binary, ['serve', '--listen', '127.0.0.1:0', '--data-dir', dataDir, ...extra, ...args], {
    env: { ...process.env, DISPLAY: '', WAYLAND_DISPLAY: '', TMPDIR: tmp, ...env },
    stdio: ['ignore', 'pipe', 'pipe'],
  });
  const exited = once(child, 'exit');
  const killOnExit = () => child.kill('SIGKILL');
  process.on('exit', killOnExit);
  let log = '';
  child.stderr.on('data', (chunk) => {
    log += chunk;
    if (process.env.TABWIRE_LOG) process.stderr.write(chunk);
  });
  const failed = exited.then(() => assert.fail(`the service exited: ${log}`));
  const [firstLine] = await Promise.race([once(createInterface(child.stdout), 'line'), failed]);
  const url = firstLine.replace('listening on ', '');
  const socketUrl = `${url.replace('http', 'ws')}/ws`;
  return {
    url,
    socketUrl,
    firstLine,
    dataDir,
    tmp,
    exited,
    pid: child.pid,
    log: () => log,
    closeLog: () => child.stderr.destroy(),
    connect: (query = '', options = {}) => Client.connect(socketUrl + query, options),
    async stop(signal = 'SIGTERM') {
      child.kill(signal);
      await exited;
      process.off('exit', killOnExit);
      rmSync(home, { recursive: true, force: true, maxRetries: 5 });
    },
  };
}
