import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, readFileSync } from 'node:fs';
import { connect } from 'node:net';
import path from 'node:path';
import { createInterface } from 'node:readline';
import { promisify } from 'node:util';
import { VIEWPORT, program, temporaryFolder } from '../../support/machine.js';
import { installed } from './tool.js';

/**
 * @typedef {import('../../support/scope.js').Scope} Scope
 * @typedef {{words: string[], message: object}} Command One command, for the CLI and for the daemon's socket.
 * @typedef {(...commands: Command[]) => Promise<any>} Send Runs commands in order and gives the last one's data.
 */

const SESSION = 'bench';

/** @param {string} verb @param {string} action @param {Record<string, string>} [params] @returns {Command} */
const command = (verb, action, params = {}) => ({ words: [verb, ...Object.values(params)], message: { action, ...params } });

/** @param {{success: boolean, error?: string, data?: unknown, result?: unknown}} reply */
function dataOf(reply) {
  if (!reply.success) throw new Error(reply.error);
  return reply.data ?? reply.result;
}

/** The CLI, which starts the daemon and the browser at its first call. @param {Scope} scope @param {string} folder @returns {Send} */
function overCli(scope, folder) {
  // The native binary, as a global install runs it; the npm wrapper would add Node's start-up to each call.
  const binary = installed(`agent-browser/bin/agent-browser-${process.platform}-${process.arch}`);
  chmodSync(binary, 0o755);
  const env = {
    PATH: process.env.PATH,
    HOME: process.env.HOME,
    AGENT_BROWSER_SESSION: SESSION,
    AGENT_BROWSER_SOCKET_DIR: folder,
    AGENT_BROWSER_EXECUTABLE_PATH: program('chrome'),
    AGENT_BROWSER_SCREENSHOT_FORMAT: 'jpeg', // The quicker of its two formats.
    AGENT_BROWSER_NO_VERSION_CHECK: '1',
  };
  /** @param {string[]} args @param {string} [input] */
  async function run(args, input) {
    const running = promisify(execFile)(binary, ['--json', ...args], { env, cwd: folder, maxBuffer: 2 ** 28 });
    running.child.stdin?.end(input);
    const { stdout } = await running.catch((error) => Promise.reject(new Error(error.stdout || error.message)));
    return JSON.parse(stdout);
  }
  scope.defer(() => run(['close']));
  return async (...commands) => {
    if (commands.length === 1) return dataOf(await run(commands[0].words));
    return (await run(['batch', '--bail'], JSON.stringify(commands.map(({ words }) => words)))).map(dataOf).at(-1);
  };
}

/** One connection that stays open, with a line of JSON each way. @param {Scope} scope @param {string} folder @returns {Promise<Send>} */
async function overSocket(scope, folder) {
  const socket = connect(path.join(folder, `${SESSION}.sock`));
  await once(socket, 'connect');
  scope.defer(() => socket.destroy());
  const lines = createInterface({ input: socket })[Symbol.asyncIterator]();
  let lastId = 0;
  return async (...commands) => {
    let data;
    for (const { message } of commands) {
      socket.write(`${JSON.stringify({ id: String(++lastId), ...message })}\n`);
      data = dataOf(JSON.parse((await lines.next()).value));
    }
    return data;
  };
}

/** @param {import('./tool.js').Field} field */
function fill({ selector, kind, value }) {
  if (kind === 'text') return command('fill', 'fill', { selector, value });
  return kind === 'select' ? command('select', 'select', { selector, values: value }) : command('check', 'check', { selector });
}

/** @param {Send} send @param {string} picture @returns {import('./tool.js').Page} */
const adapt = (send, picture) => ({
  goto: (url) => send(command('open', 'navigate', { url })),
  close: () => send(command('open', 'navigate', { url: 'about:blank' })),
  title: async () => (await send({ words: ['get', 'title'], message: { action: 'title' } })).title,
  snapshot: async () => (await send(command('snapshot', 'snapshot'))).snapshot,
  async step({ x, y }) {
    await send(
      { words: ['mouse', 'move', String(x), String(y)], message: { action: 'mousemove', x, y } },
      { words: ['mouse', 'down'], message: { action: 'mousedown', button: 'left' } },
      { words: ['mouse', 'up'], message: { action: 'mouseup', button: 'left' } },
      { words: ['screenshot', picture], message: { action: 'screenshot', path: picture, format: 'jpeg' } },
    );
    return readFileSync(picture);
  },
  submitForm: (fields, submit, receipt) =>
    send(...fields.map(fill), command('click', 'click', { selector: submit }), command('wait', 'wait', { selector: receipt })),
});

/** @param {"CLI" | "socket"} door @returns {import('./tool.js').Tool} */
const through = (door) => ({
  name: `agent-browser, ${door}`,
  browsers: ['chrome'],
  async start(scope, _target, { cold } = {}) {
    const folder = temporaryFolder(scope);
    const cli = overCli(scope, folder);
    if (!cold) await cli({ words: ['set', 'viewport', String(VIEWPORT.width), String(VIEWPORT.height)], message: {} });
    const page = adapt(door === 'CLI' ? cli : await overSocket(scope, folder), path.join(folder, 'step.jpg'));
    return { open: async () => page };
  },
});

export const agentBrowserCli = through('CLI');
export const agentBrowserSocket = through('socket');
