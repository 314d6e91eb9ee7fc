import assert from 'node:assert/strict';
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { after } from 'node:test';
import { logIn, REPORT, sha256, titleAt, usePortal } from '../support/portal.js';
import { startService } from '../support/service.js';
import { forEachTarget } from '../support/suite.js';

const allowed = mkdtempSync(join(tmpdir(), 'tw-allowed-'));
after(() => rmSync(allowed, { recursive: true, force: true }));

forEachTarget('state', (world) => {
  const { test } = world;
  usePortal(world);

  test('cookies and local storage are set, sent, read and cleared', async () => {
    const [task, { portal }] = [await world.start(), world];
    await task.fails('INVALID_ARGUMENT', 'set_cookie', { name: 'a', value: '1' });
    await task.fails('ACTION_FAILED', 'get_local_storage');
    await task.call('set_cookie', { name: 'a', value: 'one', url: portal.origin, httpOnly: true, sameSite: 'strict' });
    await task.call('set_cookie', { name: 'b', value: '2', domain: '.Shop.test', path: '/cart', expires: Date.now() / 1000 + 600 });
    await task.fails('INVALID_ARGUMENT', 'set_cookie', { name: 'c', value: '1; Domain=x', url: portal.origin });
    await task.fails('INVALID_ARGUMENT', 'set_cookie', { name: 'c', value: 'x'.repeat(5000), url: portal.origin });
    assert.deepEqual((await task.call('get_cookies', { url: portal.origin })).cookies, [
      { name: 'a', value: 'one', domain: '127.0.0.1', path: '/', expires: -1, httpOnly: true, secure: false, sameSite: 'STRICT' },
    ]);
    assert.equal((await task.call('get_cookies', { url: 'www.shop.test/cart/1' })).cookies[0].domain, '.shop.test');
    assert.equal((await task.call('get_cookies', { url: 'www.shop.test/carton' })).count, 0);
    await task.call('navigate', { url: portal.page('hello') });
    assert.equal(portal.requests.findLast(({ path }) => path === '/page').headers.cookie, 'a=one');
    await task.call('clear_cookies');
    assert.equal((await task.call('get_cookies')).count, 0);

    await task.call('set_local_storage', { key: 'k"', value: '</script>😀' });
    await task.call('set_local_storage', { key: 'empty', value: '' });
    assert.deepEqual(JSON.parse((await task.call('get_local_storage')).value), { empty: '', 'k"': '</script>😀' });
    await task.call('set_local_storage', { key: 'empty' });
    assert.deepEqual(await task.call('get_local_storage', { key: 'empty' }), {});
    await task.call('clear_local_storage');
    assert.equal((await task.call('get_local_storage')).value, '{}');
    assert.doesNotMatch(JSON.stringify(await task.call('get_action_history')), /"one"|😀/);
  });

  test('state from a file stays in its task, and is saved again from origins that are not open, without contacting them', async () => {
    const { portal } = world;
    const cookie = { name: 'n', value: 'v', domain: 'localhost', path: '/', expires: -1, httpOnly: true, secure: false, sameSite: 'Lax' };
    const origins = [portal.origin, portal.otherOrigin].map((origin) => ({ origin, localStorage: [{ name: 'where', value: origin }] }));
    const cookies = [cookie, { ...cookie, name: 'expired', expires: 1 }, { ...cookie, name: 'huge', value: 'x'.repeat(5000) }];
    const file = join(allowed, `${world.name}.json`);
    writeFileSync(file, `\ufeff${JSON.stringify({ cookies, origins })}\r\n`);
    const earlier = portal.requests.length;
    const task = await world.start({ state: file });
    assert.deepEqual([task.started.browser.profile, task.started.refusedCookies], ['isolated', ['huge (localhost)']]);
    assert.deepEqual((await task.call('get_tabs')).tabs.map(({ url }) => url), ['about:blank']);
    const { state } = await task.call('save_state');
    assert.deepEqual([state.cookies, state.origins.toSorted((a, b) => a.origin.localeCompare(b.origin))], [[cookie], origins]);
    const contacts = portal.requests.slice(earlier).map(({ path }) => path).filter((path) => path !== '/favicon.ico');
    const other = await world.visit();
    assert.deepEqual([(await other.call('get_cookies')).count, await other.call('get_local_storage', { key: 'where' })], [0, {}]);
    writeFileSync(file, '{"cookies": "hunter2"}');
    assert.doesNotMatch((await world.client.fails('INVALID_ARGUMENT', 'bad', 'start', { state: file })).msg, /hunter2/);
    // Last, so that all of the above is checked where this fails.
    assert.deepEqual(contacts, [], `the site was contacted: ${contacts}`);
  });

  test('a login outlasts SIGTERM, and its saved state finishes the job in the other engine', async (context) => {
    const { portal } = world;
    const dataDir = mkdtempSync(join(allowed, 'data-'));
    const serve = async () => {
      const service = await startService({ args: world.flags, dataDir });
      context.after(() => service.stop());
      return { service, job: (await service.connect()).task('job') };
    };
    let { service, job } = await serve();
    assert.equal((await job.call('start', { profile: 'Work' })).profileSeenBefore, false);
    await logIn(job, portal);
    const saved = await job.call('save_state', { path: 'login.json' });
    assert.deepEqual([saved.state, saved.cookieCount, saved.originCount, statSync(saved.path).mode & 0o777], [undefined, 2, 1, 0o600]);
    assert.deepEqual(JSON.parse(readFileSync(saved.path)).origins, [{ origin: portal.origin, localStorage: [{ name: 'theme', value: 'dark' }] }]);
    await job.call('set_local_storage', { key: 'last', value: 'write' });
    await service.stop();

    ({ service, job } = await serve());
    assert.equal((await job.call('start', { profile: ' work ' })).profileSeenBefore, true);
    assert.equal(await titleAt(job, portal.origin), 'Home of ann');
    assert.deepEqual(JSON.parse((await job.call('get_local_storage')).value), { last: 'write', theme: 'dark' });
    const [profile] = (await job.call('list_profiles')).profiles;
    assert.deepEqual([profile.name, profile.tasks], ['work', 1]);
    await job.fails('PROFILE_IN_USE', 'delete_profile', { name: 'work' });
    await job.call('close');
    await job.call('delete_profile', { name: 'WORK' });
    assert.deepEqual([existsSync(profile.userDataDir), (await job.call('list_profiles')).profiles], [false, []]);

    await job.call('start', { browser: world.browser === 'chrome' ? 'firefox' : 'chrome', isolated: true, state: 'login.json' });
    assert.equal(await titleAt(job, portal.origin), 'Home of ann');
    assert.equal((await job.call('get_local_storage', { key: 'theme' })).value, 'dark');
    await job.call('upload_file', { trigger: '#attach', filename: 'stock.csv', contentBase64: btoa('a,b') });
    assert.deepEqual(portal.uploads.at(-1), { user: 'ann', name: 'stock.csv', type: 'text/csv', sha256: sha256('a,b') });
    await job.call('click_element_by_selector', { selector: '#report' });
    assert.equal(atob((await job.call('get_download')).base64), REPORT);
    await job.call('click_element_by_selector', { selector: '#orders' });
    assert.deepEqual(JSON.parse((await job.call('get_element_text', { selector: '#out' })).text), { user: 'ann', orders: [7, 9] });
  });

  test('a profile outside the data folder must be beneath --allow-dir, and its files stay closed', async () => {
    const userDataDir = mkdtempSync(join(allowed, 'profile-'));
    mkdirSync(join(userDataDir, 'Profile 2'));
    for (const params of [
      { userDataDir: tmpdir() },
      { userDataDir: join(allowed, 'missing') },
      { userDataDir, profileDirectory: '..' },
      { userDataDir, isolated: true },
      { profile: '../default' },
      { profileDirectory: 'Default' },
    ]) {
      await world.client.fails('INVALID_ARGUMENT', 'bad', 'start', params);
    }
    for (const name of ['default', 'unknown', '..']) await world.client.fails('INVALID_ARGUMENT', undefined, 'delete_profile', { name });
    const task = await world.visit('<input type=file>', { userDataDir, profileDirectory: 'Profile 2' });
    await task.call('set_cookie', { name: 'a', value: '1' });
    await task.call('close', { closeBrowser: true });
    const path = join(userDataDir, 'Profile 2', 'tabwire-session.json');
    assert.ok(existsSync(path) && existsSync(join(userDataDir, 'Profile 2', world.browser === 'chrome' ? 'History' : 'prefs.js')));
    await world.client.fails('INVALID_ARGUMENT', 'bad', 'start', { state: path });
  });
}, { args: ['--allow-dir', allowed] });
