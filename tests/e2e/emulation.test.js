import assert from 'node:assert/strict';
import { evaluate, titleAt, usePortal } from '../support/portal.js';
import { forEachTarget } from '../support/suite.js';

const headersOf = (task, url = '/echo') => evaluate(task, `fetch('${url}').then((r) => r.json()).then(({ headers }) => headers)`);
const IS_DARK = `matchMedia('(prefers-color-scheme: dark)').matches`;
const SURROUNDINGS = `[navigator.language, (1.5).toLocaleString(), Intl.DateTimeFormat().resolvedOptions().timeZone, navigator.userAgent, devicePixelRatio]`;

forEachTarget('emulation', (world) => {
  const { test } = world;
  usePortal(world);

  test('locale, time zone, user agent, pixel ratio, position and permissions hold in one isolated task', async () => {
    const { portal } = world;
    const settings = { isolated: true, locale: 'de_DE', timezone: 'Asia/Tokyo', userAgent: 'Probe/1', pixelRatio: 2 };
    const [task, other] = [await world.start(settings), await world.visit(undefined, { isolated: true })];
    await task.call('set_geolocation', { latitude: 48.5, longitude: -2.25 });
    const locate = `<script>here = new Promise((done) => navigator.geolocation.getCurrentPosition(({ coords }) => done([coords.latitude, coords.longitude]), (error) => done(error.message)))</script>`;
    for (const [method, origin] of [['navigate', portal.origin], ['new_tab', portal.otherOrigin]]) {
      await task.call(method, { url: portal.page(locate, origin) });
      assert.deepEqual(await evaluate(task, SURROUNDINGS), ['de-DE', '1,5', 'Asia/Tokyo', 'Probe/1', 2]);
      assert.deepEqual(await evaluate(task, 'here'), [48.5, -2.25]);
      const headers = await headersOf(task);
      assert.deepEqual([headers['accept-language'].slice(0, 5), headers['user-agent']], ['de-DE', 'Probe/1']);
    }
    assert.doesNotMatch((await evaluate(other, SURROUNDINGS)).join(' '), /de-DE|1,5|Tokyo|Probe/);

    await task.call('grant_permissions', { permissions: [' Notifications'], origin: portal.origin });
    await task.fails('UNSUPPORTED', 'grant_permissions', { permissions: ['telepathy'] });
    const granted = (asker) => evaluate(asker, `navigator.permissions.query({ name: 'notifications' }).then(({ state }) => state === 'granted')`);
    assert.deepEqual([await granted(task), await granted(other)], [false, false]);
    await task.call('navigate', { url: portal.page('') });
    assert.equal(await granted(task), true);
  });

  for (const [name, settings] of [['a malformed setting', [{ locale: 'de DE' }, { userAgent: 'a\r\nX-Evil: 1' }]], ['an unknown time zone', [{ timezone: 'Mars/Olympus' }]]]) {
    test(`${name} fails the start and leaves no task`, async () => {
      for (const bad of settings) {
        await world.client.fails('INVALID_ARGUMENT', 'bad', 'start', { isolated: true, ...bad });
        await world.client.fails('TASK_NOT_FOUND', 'bad', 'get_url');
      }
    });
  }

  test('the colour scheme reaches the tabs of one plain task', async () => {
    const task = await world.visit();
    assert.equal((await task.call('set_media', { colorScheme: 'Dark' })).colorScheme, 'DARK');
    await task.call('new_tab', { url: world.portal.page('') });
    assert.deepEqual([await evaluate(task, IS_DARK), await evaluate(world.client.task('keeper'), IS_DARK), await evaluate(await world.visit(), IS_DARK)], [true, false, false]);
  });

  test('headers and being offline reach the tabs of one plain task', async () => {
    const [task, other] = [await world.visit(undefined, { userAgent: 'Plain/1' }), await world.visit()];
    await task.call('set_headers', { headersJson: '{"X-Variant": 2}' });
    await task.fails('INVALID_ARGUMENT', 'set_headers', { headers: { 'X-A': 'a\r\nX-B: b' } });
    await task.call('new_tab', { url: world.portal.page('') });
    const look = async (asker) => {
      const headers = await headersOf(asker);
      return [headers['x-variant'], headers['user-agent'] === 'Plain/1'];
    };
    assert.deepEqual([await look(task), await look(other)], [['2', true], [undefined, false]]);
    await task.call('set_headers', { headers: {} });
    assert.equal((await headersOf(task))['x-variant'], undefined);

    const online = (asker) => evaluate(asker, `fetch('/echo').then(() => true, () => false).then((reached) => [navigator.onLine, reached])`);
    await task.call('set_offline', { offline: true });
    assert.deepEqual([await online(task), (await online(other))[1]], [[false, false], true]);
    await task.call('set_offline', { offline: false });
    assert.equal((await online(task))[1], true);
  });

  test('a credential header goes to one origin, and not along a redirect', async () => {
    const [task, { portal }] = [await world.visit(), world];
    const set = await task.call('set_headers', { headers: { 'X-Api-Key': 'k3y', 'X-Variant': 'b' } });
    assert.deepEqual(set, { headers: { 'x-api-key': '[redacted]', 'x-variant': 'b' }, origin: portal.origin });
    await task.call('set_cookie', { name: 'kept', value: '1' });
    await task.call('navigate', { url: `${portal.origin}/redirect?to=${portal.otherOrigin}/page` });
    const sent = (path) => portal.requests.findLast((request) => request.path === path).headers;
    assert.deepEqual(['/redirect', '/page'].map((path) => [sent(path)['x-api-key'], sent(path)['x-variant'], sent(path).cookie]), [['k3y', 'b', 'kept=1'], [undefined, 'b', undefined]]);
    assert.doesNotMatch(JSON.stringify(await task.call('get_action_history')), /k3y/);
  });

  for (const isolated of [false, true]) {
    test(`HTTP credentials open one origin for one ${isolated ? 'isolated' : 'plain'} task`, async () => {
      const [task, { portal }] = [await world.start({ isolated }), world];
      const credentials = { username: 'ann', password: 'open sesame', origin: portal.origin };
      await task.fails('INVALID_ARGUMENT', 'set_credentials', { ...credentials, origin: undefined });
      await task.call('set_credentials', credentials);
      const other = await world.start({ isolated });
      assert.equal(await titleAt(task, `${portal.otherOrigin}/redirect?to=${portal.origin}/guarded`), 'Inside');
      assert.equal((await task.call('navigate', { url: `${portal.origin}/redirect?to=${portal.otherOrigin}/guarded` })).status, 401);
      assert.deepEqual(portal.requests.filter(({ host, headers }) => host === 'localhost' && headers.authorization), []);
      await other.call('set_credentials', { ...credentials, password: 'wrong' });
      assert.equal((await other.call('navigate', { url: `${portal.origin}/guarded` })).status, 401);
      assert.doesNotMatch(JSON.stringify(await task.call('get_action_history')), /sesame/);
    });
  }
});
