import assert from 'node:assert/strict';
import { describe, test } from 'node:test';
import { openChrome } from '../support/elsewhere/open-chrome.js';
import { own, serve, visit } from '../support/elsewhere/owned.js';
import { freePorts } from '../support/elsewhere/relay.js';
import { startSite } from '../support/site.js';
import { eventually } from '../support/suite.js';

const CHROME = { browser: 'chrome', wire: 'auto' };
const ATTACH = { attach: true };
const BUTTON = 'style="display:block;width:200px;height:99px"';

/** What would change if a page were reloaded, resized or hooked. */
const FINGERPRINT = `JSON.stringify([location.href, performance.timeOrigin, innerWidth, Reflect.ownKeys(window).map(String), String(setTimeout)])`;

/** A user's Chrome with three tabs and a login, and a service that can join it under `host`. */
async function desk(t, { host = '127.0.0.1', args = [] } = {}) {
  const home = await own(t, startSite());
  const urls = ['one', 'two', 'three'].map((name) => home.page(`<title>${name}</title><script>document.cookie = 'who=ada'</script>`));
  const chrome = await own(t, openChrome(urls));
  const tabs = await eventually(async () => {
    const open = await chrome.tabs();
    assert.deepEqual(open.map(({ title }) => title).sort(), ['one', 'three', 'two']);
    return open;
  });
  const fingerprints = () => Promise.all(tabs.map((tab) => chrome.evaluate(tab, FINGERPRINT)));
  const served = await serve(t, CHROME, ['--attach', chrome.address.replace('127.0.0.1', host), ...args]);
  const titles = async () => (await chrome.tabs()).map(({ title }) => title).sort();
  return { ...served, chrome, tabs, fingerprints, titles };
}

describe('the Chrome that is already open', { timeout: 600_000 }, () => {
  test("is joined in a new tab with its cookies, and its own tabs are left as they were", async (t) => {
    const { site, client, chrome, fingerprints, titles } = await desk(t, { host: 'localhost' });
    const before = await fingerprints();
    const task = client.task();
    const popup = site.page('<title>popup</title>');
    const url = site.page(`<title>ours</title><a ${BUTTON} target=_blank href="${popup}"></a><script>console.log(document.cookie)</script>`);
    const launched = await task.act('launch', { mode: 'remote', url });
    assert.match(launched.logs, /who=ada/);
    assert.match(launched.screenshot, /^data:image\/webp/);
    assert.equal((await task.act('click', { coordinate: '50,50' })).currentUrl, popup);
    assert.deepEqual((await task.call('get_tabs')).tabs.map((tab) => tab.url), [url, popup]);
    assert.deepEqual(await fingerprints(), before);

    await task.call('close_other_tabs');
    await task.act('close');
    assert.deepEqual(await titles(), ['one', 'popup', 'three', 'two']);
    assert.deepEqual(await fingerprints(), before);
    const left = (await chrome.tabs()).find((tab) => tab.url === popup);
    await eventually(async () => assert.notEqual(await chrome.evaluate(left, 'innerWidth'), 900, 'the viewport is let go'));
  });

  test('a tab that the user opens during an action joins no task', async (t) => {
    const { site, start, chrome } = await desk(t);
    const task = await start(ATTACH);
    assert.deepEqual([task.started.browser.wire, task.started.browser.profile], ['classic', 'attached']);
    let opened;
    site.route('/meanwhile', async (_, response) => {
      opened = await chrome.openTab(site.page('<title>theirs</title>'));
      response.end();
    });
    await visit(task, site.page(`<button ${BUTTON} onclick="fetch('/meanwhile').then(() => fetch('/ok?delay=700'))">`));
    await task.call('mouse_click', { x: 50, y: 50 });
    assert.equal((await task.call('get_tabs')).tabs.length, 1);
    assert.doesNotMatch(await chrome.evaluate(opened, FINGERPRINT), /cdc_|tabwire/);
    assert.match((await task.act('scroll_down')).screenshot, /^data:image\/webp/, 'the covered tab still renders');
  });

  test("the user's dialogs neither block the service nor get an answer from it", async (t) => {
    const { site, start, chrome, tabs } = await desk(t);
    const inTab = (tab, expression) => chrome.send(tab, 'Runtime.evaluate', { expression, userGesture: true });
    const asked = site.route('/asked', (_, response) => response.end());
    await inTab(tabs[0], `setTimeout(() => { navigator.sendBeacon('${asked}'); confirm('sure?'); location = '${site.a}/answered'; })`);
    await eventually(() => assert.ok(site.requests.includes('/asked')));
    const task = await start(ATTACH);
    assert.equal(await visit(task, site.page('<title>ours</title>')), 'ours');
    await task.call('close');
    await task.call('start', ATTACH);

    const draft = await chrome.openTab(site.page('<title>draft</title><script>onbeforeunload = (event) => event.preventDefault()</script>'));
    await eventually(async () => assert.equal(await chrome.evaluate(draft, 'typeof onbeforeunload'), 'function'));
    await task.call('get_tabs');
    await inTab(draft, `setTimeout(() => location = '${site.a}/left')`);
    assert.equal(await visit(task, `${site.page('<title>later</title>')}?delay=500`), 'later');
    assert.ok(!site.requests.includes('/left'));
  });

  test('closeBrowser, shutdown, SIGTERM and SIGKILL only disconnect', async (t) => {
    const { chrome, fingerprints, titles } = await desk(t);
    const before = await fingerprints();
    const endings = {
      closeBrowser: ({ task }) => task.call('close', { closeBrowser: true }),
      shutdown: ({ client }) => client.call(undefined, 'shutdown'),
      SIGTERM: ({ service }) => service.stop(),
      SIGKILL: ({ service }) => service.stop('SIGKILL'),
    };
    for (const [name, end] of Object.entries(endings)) {
      const served = await serve(t, CHROME, ['--attach', chrome.address]);
      const task = await served.start(ATTACH);
      await visit(task, served.site.page(`<title>${name}</title>`));
      await end({ ...served, task });
    }
    assert.deepEqual(await titles(), [...Object.keys(endings), 'one', 'two', 'three'].sort());
    assert.deepEqual(await fingerprints(), before);
  });

  test('two tasks share it, whatever --driver says, and fail clearly when the user quits', async (t) => {
    const [unused] = await freePorts(1);
    const { site, start, chrome } = await desk(t, { args: ['--driver', `chrome=http://127.0.0.1:${unused}`] });
    const [first, second] = await Promise.all([start(ATTACH), start(ATTACH)]);
    const titles = await Promise.all([first, second].map((task) => visit(task, site.page(`<title>${task.id}</title>`))));
    assert.deepEqual(titles, [first.id, second.id]);
    await first.call('close');
    assert.equal((await second.call('get_title')).title, second.id);
    await chrome.stop();
    await second.fails('BROWSER_CRASHED', 'get_title');
  });

  test('with no Chrome at the address, the error shows how to start one', async (t) => {
    const [port] = await freePorts(1);
    const other = await own(t, startSite());
    for (const [address, cause] of [[port, /refused/], [other.port, /no debugging port/]]) {
      const { client } = await serve(t, CHROME, ['--attach', `127.0.0.1:${address}`]);
      const task = client.task();
      const { msg } = await task.fails('BROWSER_UNAVAILABLE', 'browser_action', { action: 'launch', mode: 'remote', url: other.a });
      assert.match(msg, cause);
      assert.match(msg, new RegExp(`--remote-debugging-port=${address} --user-data-dir=`));
      await task.fails('TASK_NOT_FOUND', 'get_title');
    }
  });

  test('BiDi and Firefox cannot join', async (t) => {
    const [port] = await freePorts(1);
    const { client } = await serve(t, { ...CHROME, wire: 'bidi' }, ['--attach', `127.0.0.1:${port}`]);
    assert.match((await client.task().fails('UNSUPPORTED', 'start', ATTACH)).msg, /--wire auto/);
    assert.match((await client.task().fails('UNSUPPORTED', 'start', { ...ATTACH, browser: 'firefox' })).msg, /only Chrome/);
  });
});
