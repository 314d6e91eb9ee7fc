import assert from 'node:assert/strict';
import { test } from 'node:test';
import { startSite } from '../support/site.js';
import { forEachTarget } from '../support/suite.js';

forEachTarget('navigation', (world) => {
  test('reports the real status and the final URL', async () => {
    const [task, { site }] = [await world.start(), world];
    const url = site.page('<title>Landed</title>');
    assert.deepEqual(await task.call('go_to_url', { url: `${site.a}/redirect?to=${url}` }), { status: 200, url, waitUntil: 'domcontentloaded' });
    assert.equal((await task.call('get_title')).title, 'Landed');
    for (const query of ['code=404&body=gone', 'code=404', 'code=500']) {
      const arrival = await task.call('navigate', { url: `${site.a}/status?${query}` });
      assert.deepEqual([arrival.status, arrival.url], [Number(query.slice(5, 8)), `${site.a}/status?${query}`]);
    }
    assert.equal((await task.call('navigate', { url: ` ${url.replace('http://', '')} ` })).url, url);
    for (const again of [1, 2]) assert.equal((await task.call('navigate', { url: `${url}#part` })).url, `${url}#part`, `time ${again}`);
    assert.equal((await task.call('navigate', { url: 'data:text/html,<title>Data</title>' })).url.slice(0, 5), 'data:');
    assert.equal((await task.call('navigate', { url: 'about:blank' })).status, 0);
  });

  test('each waitUntil waits as far as it says, and no further', async () => {
    const [task, { site }] = [await world.start(), world];
    const title = async (html, waitUntil) => {
      await task.call('navigate', { url: site.page(`<title>start</title>${html}`), waitUntil });
      return (await task.call('get_title')).title;
    };
    const mark = (event) => `<script>addEventListener('${event}', () => document.title = '${event}')</script>`;
    assert.notEqual(await title(`${mark('DOMContentLoaded')}<script src="/hang"></script>`, 'COMMIT'), 'DOMContentLoaded');
    const slowScript = `<script defer src="${site.file('', 'text/javascript')}?delay=300"></script>`;
    assert.equal(await title(`${mark('DOMContentLoaded')}${mark('load')}${slowScript}<img src="/hang">`, 'domcontentloaded'), 'DOMContentLoaded');
    assert.equal(await title(`${mark('load')}<img src="/ok?delay=400">`, 'load'), 'load');
    const chain = `fetch('/ok?delay=700').then(() => fetch('/ok?delay=300')).then(() => document.title = 'idle')`;
    assert.equal(await title(`<script>onload = () => ${chain}</script>`, 'networkidle'), 'idle');
  });

  test('a page that redirects itself while loading is a success', async () => {
    const task = await world.start();
    const url = world.site.page('<title>Second</title>');
    await task.call('navigate', { url: world.site.page(`<script>location.replace('${url}')</script><script src="/hang"></script>`) });
    assert.equal((await task.call('get_url')).url, url);
  });

  test('a refused connection is a NETWORK_ERROR with its cause, and the tab recovers', async () => {
    const [task, closed] = [await world.start(), await startSite()];
    closed.close();
    const error = await task.fails('NETWORK_ERROR', 'navigate', { url: closed.a });
    assert.deepEqual([error.netError, error.retryable], ['ERR_CONNECTION_REFUSED', true]);
    assert.equal((await task.call('navigate', { url: world.site.page('back') })).status, 200);
  });

  test('a server that never answers times out, and the page stays', async () => {
    const task = await world.open('<title>Before</title>');
    await task.fails('ACTION_TIMEOUT', 'navigate', { url: `${world.site.a}/hang`, timeoutMs: '700' });
    assert.equal((await task.call('get_title')).title, 'Before');
    for (const timeoutMs of [0, 120_001]) await task.fails('INVALID_ARGUMENT', 'navigate', { url: task.url, timeoutMs });
  });

  test('goes back and forward, and reloads; a missing entry is an error', async () => {
    const task = await world.open('<title>One</title>');
    const second = world.site.page('<title>Two</title>');
    await task.call('navigate', { url: second, waitUntil: 'load' });
    assert.match((await task.fails('ACTION_FAILED', 'go_forward')).msg, /no entry/);
    assert.equal((await task.call('go_back')).url, task.url);
    assert.equal((await task.call('get_title')).title, 'One');
    assert.equal((await task.call('go_forward')).url, second);
    const loads = () => world.site.requests.filter((path) => second.endsWith(path)).length;
    const before = loads();
    assert.equal((await task.call('reload')).status, 200);
    assert.equal(loads(), before + 1);
    await task.call('navigate', { url: `${second}#part` });
    assert.equal((await task.call('go_back')).url, second);
  });

  test('a download or an empty response leaves the page in place, and says so', async () => {
    const task = await world.open('<title>Stays</title><a href="/download" style="position:fixed;inset:0 50% 0 0"></a><a href="/status?code=204" style="position:fixed;inset:0 0 0 50%"></a>');
    const saved = await task.call('navigate', { url: `${world.site.a}/download` });
    // A remote browser's folder keeps earlier downloads, so the name may be numbered.
    const filename = world.remote ? saved.download?.filename.replace(/\(\d+\)/, '') : saved.download?.filename;
    assert.deepEqual([saved.url, filename], [task.url, 'report.txt']);
    const empty = await task.call('navigate', { url: `${world.site.a}/status?code=204` });
    assert.deepEqual([empty.url, empty.download, /no content/.test(empty.note)], [task.url, undefined, true]);
    const clicked = await task.call('mouse_click', { x: 100, y: 100 });
    assert.deepEqual([clicked.settled, clicked.downloads?.length], [true, 1]);
    const nothing = await task.call('mouse_click', { x: 800, y: 100 });
    assert.deepEqual([nothing.settled, nothing.downloads, nothing.urlAfter], [true, undefined, task.url]);
  });

  test('opens only web URLs', async () => {
    const task = await world.start();
    for (const url of ['file:///etc/hostname', 'JavaScript:alert(1)', 'chrome://version', 'about:config', 'view-source:http://localhost']) {
      await task.fails('URL_BLOCKED', 'navigate', { url });
      await task.fails('URL_BLOCKED', 'new_tab', { url });
    }
    assert.equal((await task.call('get_tabs')).tabs.length, 1);
  });

  test('dialogs are answered and reported', async () => {
    const task = await world.start();
    const script = `alert('on load'); onclick = () => setTimeout(() => { document.title = confirm(1) + ' ' + prompt('Name?', 'Ann'); }); onbeforeunload = (event) => event.preventDefault();`;
    const arrival = await task.call('navigate', { url: world.site.page(`<script>${script}</script>`) });
    assert.deepEqual(arrival.dialogs.map(({ type, message }) => [type, message]), [['alert', 'on load']]);
    const { dialogs } = await task.call('mouse_click', { x: 9, y: 9 });
    assert.deepEqual(dialogs.map(({ type, message }) => [type, message]), [['confirm', '1'], ['prompt', 'Name?']]);
    assert.equal((await task.call('get_title')).title, 'true Ann');
    await task.call('set_dialog_behavior', { dismiss: true });
    await task.call('mouse_click', { x: 9, y: 9 });
    assert.equal((await task.call('get_title')).title, 'false null');
    assert.equal((await task.call('get_dialog', { consume: true })).dialog.defaultValue, 'Ann');
    assert.equal((await task.call('clear_dialog')).cleared, false);
    assert.equal((await task.call('navigate', { url: world.site.page('left') })).status, 200);
  });

  test('broken Unicode arrives as U+FFFD', async () => {
    const task = await world.open(`<script>document.title = 'a\\ud83d'; console.log('b\\ud83d'); console.log('x'.repeat(3999) + '😀'); alert('c\\ud83d')</script>`);
    assert.equal((await task.call('get_title')).title, 'a\ufffd');
    assert.deepEqual((await task.call('get_console_logs')).logs, ['log: b\ufffd', `log: ${'x'.repeat(3999)}\ufffd…`]);
    assert.equal((await task.call('get_dialog')).dialog.message, 'c\ufffd');
  });
});
