// tabwire as the benchmarks drive it: a real service, through its WebSocket.
import assert from 'node:assert/strict';
import path from 'node:path';
import { startService } from '../../tests/support/service.js';
import { ROOT, program } from './machine.js';
import { PROBE, probeChecker } from './pages.js';

/**
 * @typedef {import('./suite.js').Bench} Bench
 * @typedef {import('./suite.js').Target} Target
 * @typedef {ReturnType<typeof taskOf>} Task
 * @typedef {Awaited<ReturnType<typeof startTabwire>>} Service
 */

export const BINARY = path.resolve(process.env.TABWIRE_BIN ?? path.join(ROOT, 'target/release/tabwire'));

/** The flags for a target, on the binary that every other tool gets too. @param {Target} target */
export const flagsFor = ({ browser, wire }) => [
  '--browser',
  browser,
  '--wire',
  wire,
  '--browser-path',
  `${browser}=${program(browser)}`,
];

/** @param {import('../../tests/support/service.js').Client} client */
function taskOf(client) {
  const { id } = client.task();
  /** @param {string} method @param {object} [params] @returns {Promise<any>} */
  const call = (method, params) => client.call(id, method, params);
  return {
    id,
    call,
    /** @param {string} url */
    goto: (url) => call('navigate', { url, waitUntil: 'load' }),
    /** @param {string} body */
    evaluate: async (body) => (await call('execute_js', { body })).result,
    /** Clicks, and gives the settled picture. @param {{x: number, y: number}} point @returns {Promise<string>} */
    async step({ x, y }) {
      const { settled, pending, screenshot } = await call('browser_action', { action: 'click', coordinate: `${x},${y}` });
      assert.ok(settled, `the step did not settle; pending: ${JSON.stringify(pending)}`);
      assert.ok(screenshot.startsWith('data:image/webp'), 'the picture is not a WebP');
      return screenshot;
    },
    /** The whole page as text. @returns {Promise<string>} */
    snapshot: async () =>
      (await call('get_browser_state', { viewportExpansion: -1, includeElements: false, maxChars: 5_000_000 })).text,
    close: () => call('close'),
  };
}

/** @param {import('./scope.js').Scope} scope @param {Target} target @param {string[]} [flags] */
export async function startTabwire(scope, target, flags = []) {
  const service = await startService(/** @type {any} */ ({ binary: BINARY, args: [...flagsFor(target), ...flags] }));
  scope.defer(service.stop);
  const client = await service.connect();
  return {
    url: service.url,
    pid: Number(service.pid),
    connect: service.connect,
    /** A task that is not started yet. */
    task: () => taskOf(client),
    /** @param {object} [params] */
    async start(params) {
      const task = taskOf(client);
      await task.call('start', { headless: true, ...params });
      return task;
    },
  };
}

/** The warm service that a target's sections share. @param {Bench} bench */
export const sharedService = ({ shared, target }) =>
  shared.once('tabwire', () => startTabwire(shared, target, ['--warm', target.browser]));

/** An isolated task on a page of the site, until the section ends. @param {Bench} bench @param {string} page @param {object} [params] */
export async function openTask(bench, page, params) {
  const task = await (await sharedService(bench)).start({ isolated: true, ...params });
  bench.scope.defer(() => task.call('close', { force: true }));
  await task.goto(bench.site + page);
  return task;
}

/** Steps on a page whose probe has not been clicked yet. @param {Task} task @returns {import('./measure.js').Trial} */
export const stepTrial = (task) => ({ run: () => task.step(PROBE), check: probeChecker() });
