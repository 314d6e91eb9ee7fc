// The lives of local browsers: retention, profiles, windows, crashes and leftovers.
import assert from 'node:assert/strict';
import { chmodSync, readdirSync, statSync } from 'node:fs';
import { startDisplay } from '../support/display.js';
import { workspace } from '../support/cli.js';
import { colourAt } from '../support/pixels.js';
import { RENDERER, descendants, survivors } from '../support/processes.js';
import { startService } from '../support/service.js';
import { eventually, forEachTarget } from '../support/suite.js';

const DRIVER = /(chrome|gecko)driver/;

forEachTarget('browsers', (world) => {
  const { test } = world;

  async function ownService(context, options = {}) {
    const service = await startService({ ...options, args: [...world.flags, ...(options.args ?? [])] });
    context.after(() => service.stop());
    return { service, client: await service.connect() };
  }

  test('the last task leaves its browser and pages, and closeBrowser frees them', async () => {
    const { client, site, service } = world;
    const beats = () => site.requests.filter((path) => path === '/ok?beat').length;
    const [last, other] = [await world.open(`<script>document.cookie = 'kept=1; max-age=999'; setInterval(() => fetch('/ok?beat'), 50)</script>`), await world.start()];
    assert.deepEqual([last.started.profileSeenBefore, statSync(service.dataDir).mode & 0o777], [false, 0o700]);
    assert.match((await last.fails('ACTION_FAILED', 'close', { closeBrowser: true })).msg, /other tasks/);
    await other.call('close');
    assert.deepEqual(await last.call('close'), { browserRetained: true, pagesRetained: true, remainingTasks: 0 });
    const next = await world.start();
    assert.deepEqual((await next.call('get_tabs')).tabs.map(({ url }) => url), ['about:blank']);
    const before = beats();
    await eventually(() => assert.ok(beats() > before + 2));
    const processes = descendants(service.pid);
    assert.equal((await next.call('close', { closeBrowser: true })).browserRetained, false);
    await eventually(() => assert.deepEqual([survivors(processes), readdirSync(service.tmp)], [[], []]));

    const again = await world.open('<script>document.title = document.cookie</script>');
    assert.deepEqual([again.started.profileSeenBefore, (await again.call('get_title')).title], [true, 'kept=1']);
    await again.call('close');
    await client.call('anything', 'close', { closeBrowser: true });
    assert.deepEqual([(await client.call(undefined, 'list_tasks')).browsers, descendants(service.pid)], [[], []]);
  });

  test('a temporary browser ends with its last task, and shutdown ends all', async () => {
    const { client, service } = world;
    const starting = world.start({ ephemeral: true });
    await eventually(async () => assert.equal((await client.call(undefined, 'list_tasks')).launching.headless, true));
    const [ephemeral, isolated] = [await starting, await world.start({ isolated: true })];
    for (const task of [ephemeral, isolated]) assert.equal((await task.call('get_url')).url, 'about:blank');
    assert.equal((await ephemeral.call('close')).browserRetained, false);
    assert.deepEqual(await client.call(undefined, 'shutdown'), { closedTasks: [isolated.id], remainingTasks: 0 });
    assert.deepEqual([descendants(service.pid), readdirSync(service.tmp)], [[], []]);
  });

  test('a dead renderer, browser or driver fails its calls, and the next start works', async () => {
    const victims = {
      // The page makes itself the largest, which tells its renderer from the others.
      renderer: (all) => all.filter(({ command }) => RENDERER.test(command)).toSorted((first, second) => second.kilobytes - first.kilobytes).slice(0, 1),
      browser: (all) => all.filter(({ parent }) => all.some(({ pid, command }) => pid === parent && DRIVER.test(command))),
      driver: (all) => all.filter(({ command }) => DRIVER.test(command)),
    };
    for (const [name, pick] of Object.entries(victims)) {
      const task = await world.open(`<body style="height:100vh" onclick="window.ballast = new Uint8Array(3e8).fill(1); fetch('/hang?${name}')">`);
      const pending = task.fails('BROWSER_CRASHED', 'mouse_click', { x: 50, y: 50 });
      await eventually(() => assert.ok(world.site.requests.includes(`/hang?${name}`)));
      pick(descendants(world.service.pid)).forEach(({ pid }) => process.kill(pid, 'SIGKILL'));
      await pending;
      await task.fails('BROWSER_CRASHED', 'get_title');
      if (name !== 'renderer') await task.call('start');
      else await task.call('new_tab');
      assert.equal((await task.call('navigate', { url: task.url })).status, 200, `after the ${name} died`);
      await task.call('close');
    }
    await world.client.call(undefined, 'shutdown');
  });

  /** Freezes a page and closes it, and gives what another task got meanwhile and afterwards. */
  async function freeze(deadline) {
    const frozen = await world.open(`<body style="height:100vh" onclick="const r = new XMLHttpRequest(); r.open('GET', '/ok?frozen', false); r.send(); for(;;);">`);
    const other = await world.open('<title>Fine</title>');
    const click = frozen.fails('COMMAND_TIMEOUT', 'mouse_click', { x: 50, y: 50, commandTimeoutMs: 3000 });
    await eventually(() => assert.ok(world.site.requests.includes('/ok?frozen')));
    const meanwhile = other.call('mouse_click', { x: 50, y: 50, ...deadline });
    await Promise.allSettled([click, meanwhile]);
    await frozen.call('close', { force: true });
    const afterwards = other.call('get_title');
    await Promise.allSettled([afterwards]);
    await world.client.call(undefined, 'shutdown');
    return { click, meanwhile, afterwards };
  }
  // Recovery is slow on classic, so three tests judge one freeze.
  let freezing;

  test('a frozen page holds up no other task', async (context) => {
    const { meanwhile } = await (freezing ??= freeze(context.deadline));
    assert.equal((await meanwhile).settled, true);
  });

  test('a frozen page times out and can be closed', async () => {
    const { click } = await (freezing ??= freeze());
    assert.equal((await click).outcomeUnknown, true);
  });

  test('the other tasks outlive a frozen page', async () => {
    const { afterwards } = await (freezing ??= freeze());
    assert.equal((await afterwards).title, 'Fine');
  });

  test('nothing outlives SIGTERM or SIGKILL, and the profile is free again', async (context) => {
    const { dataDir } = world.service;
    for (const signal of ['SIGKILL', 'SIGTERM']) {
      const { service, client } = await ownService(context, { dataDir });
      await client.call('a', 'start');
      assert.match((await world.client.fails('PROFILE_IN_USE', 'b', 'start')).msg, /another tabwire service/);
      const processes = descendants(service.pid);
      process.kill(service.pid, signal);
      assert.equal((await service.exited)[0], signal === 'SIGTERM' ? 0 : null);
      await eventually(() => assert.deepEqual([survivors(processes), readdirSync(service.tmp)], [[], []]));
    }
  });

  test('a missing or broken browser or driver is named, with the way to install it', async (context) => {
    for (const [flag, path] of [['--browser-path', '/no/such/browser'], ['--browser-path', '/bin/false'], ['--driver-path', '/bin/false']]) {
      const { service, client } = await ownService(context, { args: [flag, `${world.browser}=${path}`] });
      const { msg } = await client.fails('BROWSER_UNAVAILABLE', 'a', 'start');
      assert.match(msg, /(apt-get|brew) install/);
      await eventually(() => assert.deepEqual([descendants(service.pid), readdirSync(service.tmp)], [[], []]));
    }
  });

  // No gap: this is about chromedriver's start, which comes before any wire.
  if (world.name === 'chrome-bidi') test('a chromedriver whose port is taken is started again', async (context) => {
    const { folder } = workspace({ driver: `#!/bin/sh\n[ -e "$0.tried" ] && exec chromedriver "$@"\ntouch "$0.tried"; echo 'IPv4 port not available. Exiting...'` });
    chmodSync(`${folder}/driver`, 0o755);
    const { client } = await ownService(context, { args: ['--driver-path', `chrome=${folder}/driver`] });
    await client.call('a', 'start', { ephemeral: true });
    assert.ok(statSync(`${folder}/driver.tried`).isFile());
  });

  test('a visible window replaces an idle headless browser, but not a busy one', async (context) => {
    await world.client.fails('DISPLAY_UNAVAILABLE', 'a', 'start', { headless: false });
    const display = await startDisplay();
    const { client } = await ownService(context, { env: display.env });
    context.after(() => display.close());
    await client.call('hidden', 'start', { headless: true });
    await client.fails('PROFILE_IN_USE', 'shown', 'start');
    await client.call('hidden', 'close');
    const task = client.task('shown');
    assert.equal((await task.call('start')).browser.headless, false);
    await task.call('navigate', { url: world.site.page(`<body style="height:100vh" onclick="setTimeout(() => this.bgColor = 'green', 100)">`) });
    assert.equal(await colourAt((await task.act('click', { coordinate: '450,300' })).screenshot), 'green');
    await task.call('close');
    await client.fails('PROFILE_IN_USE', 'hidden', 'start', { headless: true });
  });

  test('--warm keeps a browser ready, and --idle-timeout closes a forgotten task and browser', async (context) => {
    const { client } = await ownService(context, { args: ['--warm', world.browser, '--idle-timeout', '1'] });
    const ready = () => eventually(async () => assert.deepEqual((await client.call(undefined, 'list_tasks')).browsers.map(({ tasks }) => tasks), [0]), 60_000);
    await ready();
    await client.call(undefined, 'subscribe');
    await client.call('a', 'start', { isolated: true });
    assert.match((await client.event(({ event }) => event === 'task_closed')).data.reason, /idle/);
    await ready();
    await client.call('b', 'start');
    await ready();
  });

  test('a worn browser takes no new isolated task, and ends with its last task', async (context) => {
    const { client } = await ownService(context, { args: ['--recycle-after', '5'] });
    // On classic an isolated task always has its own browser, so there plain tasks show that a worn one is still shared.
    const isolated = world.wire === 'bidi';
    const [old, fresh] = [client.task(), client.task()];
    await old.call('start', { isolated });
    for (let count = 0; count < 5; count++) await old.call('navigate', { url: world.site.page(`<title>${count}</title>`) });
    await fresh.call('start', { isolated });
    assert.deepEqual((await client.call(undefined, 'list_tasks')).browsers.map(({ tasks }) => tasks), isolated ? [1, 1] : [2]);
    await fresh.call('close');
    assert.equal((await old.call('get_title')).title, '4');
    assert.equal((await old.call('close')).browserRetained, false);
  });
}, { keeper: false });
