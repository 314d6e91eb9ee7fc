// A login lasts, in a profile and in saved state, and whatever is lost is named.
import assert from 'node:assert/strict';
import { mkdirSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { after } from 'node:test';
import { descendants, survivors } from '../support/processes.js';
import { startService } from '../support/service.js';
import { eventually, forEachTarget } from '../support/suite.js';

const root = mkdtempSync(join(tmpdir(), 'tw-logins-'));
after(() => rmSync(root, { recursive: true, force: true, maxRetries: 5 }));

const DATABASE = `<script>
  const done = (request) => new Promise((resolve, reject) => Object.assign(request, { onsuccess: () => resolve(request.result), onerror: reject }));
  const open = () => done(Object.assign(indexedDB.open('auth', 3), { onupgradeneeded() {
    this.result.createObjectStore('users', { keyPath: 'id' }).createIndex('byName', 'name', { unique: true });
    this.result.createObjectStore('keys');
  } }));
  const store = async (name) => (await open()).transaction(name, 'readwrite').objectStore(name);
</script>`;

const checkpointOf = (task) => readFileSync(join(task.started.browser.profileDir, 'tabwire-session.json'), 'utf8');

function signalIfAlive(pid, signal) {
  try {
    process.kill(pid, signal);
  } catch (error) {
    if (error.code !== 'ESRCH') throw error;
  }
}

forEachTarget('logins', (world) => {
  const { test } = world;
  const read = async (task, body) => (await task.call('execute_js', { body })).result;
  const cookiesSeen = () => world.site.route('/cookies', (request, response) => response.writeHead(200, { 'content-type': 'text/html' }).end(`<title>${request.headers.cookie ?? ''}</title>`));

  test('a fresh login, and a logout, outlast each way of stopping the service', async (context) => {
    const dataDir = mkdtempSync(join(root, 'data-'));
    const login = world.site.route('/login', (_, response, query) => {
      const user = query.get('user');
      const cookies = [`session=${user}; HttpOnly`, `lasting=${user}; Max-Age=3600`, `old=1; Max-Age=${user === 'ann' ? 3600 : 0}`];
      response.writeHead(200, { 'content-type': 'text/html', 'set-cookie': cookies }).end(`<script>localStorage.user = '${user}'</script>`);
    });
    const stops = {
      ann: (service) => process.kill(service.pid, 'SIGHUP'),
      async bob(service, task, processes) {
        // The checkpoint follows the reply.
        await eventually(() => assert.match(checkpointOf(task), /"session","value":"bob"[^]*"user","value":"bob"/));
        for (const { pid } of [service, ...survivors(processes)]) signalIfAlive(pid, 'SIGTERM');
      },
      async eve(service, task) {
        await task.call('close');
        process.kill(service.pid, 'SIGKILL');
      },
    };
    let previous;
    for (const user of [...Object.keys(stops), undefined]) {
      const service = await startService({ args: world.flags, dataDir });
      context.after(() => service.stop());
      const task = (await service.connect()).task();
      task.started = await task.call('start');
      if (previous) {
        await task.call('navigate', { url: cookiesSeen() });
        const expected = [`lasting=${previous}`, ...(previous === 'ann' ? ['old=1'] : []), `session=${previous}`];
        assert.deepEqual(await read(task, '[document.title.split("; ").sort(), localStorage.user]'), [expected, previous]);
      }
      if (!user) return service.stop();
      await task.call('navigate', { url: `${login}?user=${user}` });
      const processes = descendants(service.pid);
      await stops[user](service, task, processes);
      await service.exited;
      await eventually(() => assert.deepEqual(survivors(processes), []));
      previous = user;
    }
  });

  test('saved state carries IndexedDB, session storage and partitioned cookies to both engines, and names the rest', async () => {
    const { site } = world;
    const framed = site.route('/framed', (request, response) => {
      const cookie = request.url.includes('set') ? { 'set-cookie': 'third=3; Secure; SameSite=None; Partitioned; Path=/' } : {};
      response.writeHead(200, { 'content-type': 'text/html', ...cookie }).end(`<title>${request.headers.cookie ?? ''}</title><script>localStorage.embedded = 1</script>`);
    });
    const url = site.page(DATABASE, { origin: site.b });
    const task = await world.start({ isolated: true });
    await task.call('navigate', { url: site.page(`${DATABASE}<iframe src="${framed}?set"></iframe>`, { origin: site.b }), waitUntil: 'load' });
    await read(task, `
      document.cookie = 'first=1; Secure; SameSite=None; Partitioned; Path=/';
      sessionStorage.token = 'of this tab';
      const key = (extractable) => crypto.subtle.generateKey({ name: 'AES-GCM', length: 128 }, extractable, ['encrypt']);
      const rich = { at: new Date(5), bytes: new Uint8Array([1, 2]), tags: new Map([['a', new Set([1n])]]), file: new Blob(['hi']), key: await key(true) };
      const locked = await key(false);
      await done((await store('users')).put({ id: 7, name: 'ann' }));
      await done((await store('keys')).put(rich, ['k', 1]));
      await done((await store('keys')).put(locked, 'locked'));`);
    const { state, omitted } = await task.call('save_state');
    assert.match(omitted.join('\n'), /"keys" that hold a key that cannot be exported/);
    assert.match(omitted.join('\n'), /127\.0\.0\.1:\d+: the storage that it has only as a frame/);
    assert.deepEqual(state.origins[0].indexedDB[0].stores[1].records, [{ value: { id: 7, name: 'ann' } }]);
    await task.call('navigate', { url: 'about:blank' });
    assert.match((await task.call('save_state')).omitted.join('\n'), /localhost:\d+: any session storage/);
    await task.call('close');

    for (const browser of ['chrome', 'firefox']) {
      const next = await world.start({ browser, state: { ...state, passkeys: [1] } });
      assert.deepEqual([next.started.omitted, next.started.refusedCookies], [['`passkeys`, which is not known'], undefined]);
      await next.call('navigate', { url });
      const found = await read(next, `
        const rich = await done((await store('keys')).get(['k', 1]));
        const user = await done((await store('users')).index('byName').get('ann'));
        return [document.cookie, sessionStorage.token, user.id, +rich.at, [...rich.bytes], rich.tags.get('a').has(1n), await rich.file.text(), rich.key.algorithm.name]`);
      assert.deepEqual(found, ['first=1', 'of this tab', 7, 5, [1, 2], true, 'hi', 'AES-GCM'], browser);
      await next.call('navigate', { url: site.page(`<iframe src="${framed}"></iframe>`, { origin: site.b }), waitUntil: 'load' });
      assert.equal((await next.call('execute_js', { body: 'document.title', frame: '1' })).result, 'third=3', `${browser} ${JSON.stringify(state.cookies)}`);
      await next.call('close');
    }
  });

  test('saved state gives each cookie its own partition, and others none', async () => {
    const cookie = (name, domain, partitionKey) => ({ name, value: '1', domain, secure: true, sameSite: 'None', partitionKey });
    const cookies = [cookie('a', 'localhost'), cookie('b', 'localhost', 'https://localhost'), cookie('c', '127.0.0.1', 'https://localhost')];
    const task = await world.start({ state: { cookies } });
    const { state } = await task.call('save_state', { origins: [`https://localhost:${world.site.port}`] });
    const sites = state.cookies.map(({ name, partitionKey }) => `${name} ${partitionKey?.replace(/:\d+$/, '')}`);
    assert.deepEqual(sites.toSorted(), ['a undefined', 'b https://localhost', 'c https://localhost']);
  });

  test('close says when it could not keep a login', async () => {
    const task = await world.start({ profile: 'blocked' });
    mkdirSync(join(task.started.browser.profileDir, 'tabwire-session.json'));
    await task.call('set_cookie', { name: 'session', value: '1', url: world.site.a });
    assert.match(String((await task.call('close', { closeBrowser: true })).cleanupErrors), /writing .*tabwire-session\.json/);
  });

  test("Playwright's partitioned cookies and encoded records load", async () => {
    const cookie = { name: 'first', value: '1', domain: 'localhost', path: '/', secure: true, sameSite: 'None', partitionKey: 'http://localhost', _crHasCrossSiteAncestor: false };
    const valueEncoded = ['o', 'at', { d: '2020-01-01T00:00:00.000Z' }, 'none', { v: 'null' }, 'self', { ref: 1 }];
    const earlierForm = { o: [{ k: 'at', v: { d: '2020-01-01T00:00:00.000Z' } }, { k: 'none', v: { v: 'null' } }, { k: 'self', v: { ref: 1 } }], id: 1 };
    const indexedDB = [{ name: 'auth', version: 3, stores: [{ name: 'keys', autoIncrement: false, indexes: [], records: [{ key: 'a', valueEncoded }, { key: 'b', valueEncoded: earlierForm }] }] }];
    const task = await world.start({ state: { cookies: [cookie], origins: [{ origin: world.site.b, localStorage: [], indexedDB }] } });
    await task.call('navigate', { url: world.site.page(DATABASE, { origin: world.site.b }) });
    for (const key of ['a', 'b']) {
      const found = await read(task, `const value = await done((await store('keys')).get('${key}')); return [document.cookie, value.at.getUTCFullYear(), value.none, value.self === value]`);
      assert.deepEqual(found, ['first=1', 2020, null, true]);
    }
  });
}, { keeper: false });
