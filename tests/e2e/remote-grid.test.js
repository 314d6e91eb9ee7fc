import assert from 'node:assert/strict';
import { describe, test } from 'node:test';
import { startGrid } from '../support/elsewhere/index.js';
import { own, serve, visit } from '../support/elsewhere/owned.js';
import { TARGETS } from '../support/service.js';
import { eventually } from '../support/suite.js';

const CHROME = { browser: 'chrome', wire: 'bidi' };
const ISOLATED = { isolated: true };

const holds = (grid, count) => eventually(async () => assert.equal((await grid.sessions()).length, count), 60_000);

describe('Selenium Grid', { timeout: 900_000 }, () => {
  for (const target of TARGETS) {
    test(`spreads isolated tasks over its nodes, and losing a node fails only its tasks [${target.name}]`, async (t) => {
      const grid = await own(t, startGrid({ slots: 1 }));
      const { site, start } = await serve(t, target, [...grid.args, '--tasks-per-browser', '2']);
      // On classic, only a session has cookies of its own.
      const perSession = target.wire === 'bidi' ? 2 : 1;
      const startSeveral = () => Promise.all(Array.from({ length: perSession }, () => start(ISOLATED)));
      const doomed = await startSeveral();
      const [{ node }, ...others] = await grid.sessions();
      const safe = await startSeveral();
      assert.deepEqual([others, new Set((await grid.sessions()).map((session) => session.node)).size], [[], 2]);
      const counter = site.page('<script>document.title = localStorage.visits = +(localStorage.visits ?? 0) + 1</script>');
      for (const task of [...doomed, ...safe]) assert.deepEqual([task.started.browser.wire, await visit(task, counter)], [target.wire, '1']);

      await grid.nodes.find(({ url }) => url === node).stop();
      for (const task of doomed) await task.fails('BROWSER_CRASHED', 'get_title');
      for (const task of safe) assert.equal(await visit(task, counter), '2');
      for (const task of [...doomed, ...safe]) await task.call('close');
      await eventually(async () => assert.deepEqual((await grid.sessions()).filter((session) => session.node !== node), []));
    });
  }

  test('when full, a start fails in time and may be retried; its late session is deleted', async (t) => {
    const grid = await own(t, startGrid({ slots: 1, nodes: 1 }));
    const holder = await (await serve(t, CHROME, grid.args)).start(ISOLATED);
    const { client } = await serve(t, CHROME, [...grid.args, '--session-wait', '1']);
    const full = await client.task().fails('BROWSER_UNAVAILABLE', 'start');
    assert.deepEqual([full.retryable, /it is full/.test(full.msg)], [true, true]);

    await holder.call('close');
    await eventually(() => assert.equal(grid.sessionsMade(), 2), 60_000);
    await holds(grid, 0);
    await holder.call('start');
  });

  test('tasks that share cookies stay in one session, which is kept alive while they live and then released', async (t) => {
    const grid = await own(t, startGrid({ sessionTimeout: 10 }));
    const args = ['--driver', `chrome=${grid.url}/wd/hub`, '--tasks-per-browser', '1', '--keep-alive', '1', '--release-after', '1'];
    const { site, start } = await serve(t, CHROME, [...grid.args, ...args]);
    const tasks = await Promise.all([start(), start(), start()]);
    await visit(tasks[0], site.page('<script>document.cookie = "who=ada"</script>'));
    await holds(grid, 1);

    // A younger session that nobody keeps alive shows when the Grid has swept.
    const options = { args: ['--headless', '--disable-background-networking', ...(process.getuid() === 0 ? ['--no-sandbox'] : [])] };
    const body = JSON.stringify({ capabilities: { alwaysMatch: { browserName: 'chrome', 'goog:chromeOptions': options } } });
    const made = await fetch(`${grid.url}/session`, { method: 'POST', headers: { 'content-type': 'application/json; charset=utf-8' }, body });
    assert.equal(made.status, 200, await made.text());
    await holds(grid, 2);
    await holds(grid, 1);
    assert.equal(await visit(tasks[2], site.page('<script>document.title = document.cookie</script>')), 'who=ada');

    for (const task of tasks) await task.call('close');
    await holds(grid, 0);
  });
});
