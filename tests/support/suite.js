// Runs each test once for every engine and wire.
import { after, afterEach, before, describe } from 'node:test';
import { setTimeout as delay } from 'node:timers/promises';
import { startDisplay } from './display.js';
import { expectFailures } from './expected-failures.js';
import { startService, TARGETS } from './service.js';
import { startSite } from './site.js';

/** For a slow suite that has little to do with the wire. It runs on classic only when `TEST_TARGETS` names that. */
export const BIDI_FIRST = { targets: TARGETS.filter(({ wire }) => wire === 'bidi' || process.env.TEST_TARGETS) };

/**
 * Calls `define(world)` inside a suite for each target. The tests of a suite share one service, site and client.
 * `options.args` and `options.env` go to the service; `args` may be a function of the world. `options.visible` gives it a display.
 */
export function forEachTarget(title, define, options = {}) {
  for (const target of options.targets ?? TARGETS) {
    describe(`${title} [${target.name}]`, { timeout: options.timeout ?? 600_000 }, () => {
      const { test, assertAllDefined } = expectFailures(title, target.name);
      const world = {
        ...target,
        /** In place of Node's `test`, for a suite that has expected failures. */
        test,
        /** Whether the run puts the browsers behind `--driver`. */
        remote: process.env.TABWIRE_TEST_ARGS?.includes('--driver') ?? false,
        /** Flags that make a service use this target. */
        flags: ['--browser', target.browser, '--wire', target.wire],
        /** Starts a task on the shared browser. It is closed after the test. */
        async start(params) {
          const task = world.client.task();
          task.started = await task.call('start', params);
          return task;
        },
        /** Starts a task on a page with this HTML. */
        async open(html, params) {
          const task = await world.start(params);
          task.url = world.site.page(html);
          await task.call('navigate', { url: task.url, waitUntil: 'load' });
          return task;
        },
      };
      before(async () => {
        world.site = await startSite();
        const args = typeof options.args === 'function' ? options.args(world) : (options.args ?? []);
        if (options.visible) world.display = await startDisplay();
        world.service = await startService({ args: [...world.flags, ...args], env: { ...options.env, ...world.display?.env } });
        world.client = await world.service.connect();
        // The last task would leave its pages running beside the later tests.
        if (options.keeper !== false) await world.client.call('keeper', 'start');
      });
      afterEach(async () => {
        const { tasks } = await world.client.call(undefined, 'list_tasks');
        for (const { id } of tasks) if (id !== 'keeper') await world.client.send(id, 'close', { force: true });
      });
      after(async () => {
        await world.service?.stop();
        world.site?.close();
        world.display?.close();
      });
      define(world);
      assertAllDefined();
    });
  }
}

/** Repeats `check` until it stops throwing, for what no reply or event announces. */
export async function eventually(check, timeoutMs = 20_000) {
  for (const end = Date.now() + timeoutMs; ; await delay(50)) {
    try {
      return await check();
    } catch (error) {
      if (Date.now() > end) throw error;
    }
  }
}
