import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { test } from 'node:test';
import { evaluate, logIn, PASSWORD, startPortal, titleAt } from '../support/portal.js';
import { startService } from '../support/service.js';
import { forEachTarget } from '../support/suite.js';

const pem = execFileSync('openssl', ['req', '-x509', '-newkey', 'ec', '-pkeyopt', 'ec_paramgen_curve:P-256', '-nodes', '-subj', '/CN=staging', '-keyout', '-'], { stdio: 'pipe' });

forEachTarget('staging', (world) => {
  const { test } = world;

  async function serve(context, flags, env) {
    const [portal, secure] = [await startPortal(), await startPortal({ tls: { key: pem, cert: pem } })];
    const service = await startService({ args: [...world.flags, ...flags(portal)], env });
    context.after(async () => {
      await service.stop();
      for (const server of [portal, secure]) server.stop();
    });
    const client = await service.connect();
    const task = client.task();
    await task.call('start', { ephemeral: true });
    return { portal, secure, service, client, task };
  }

  test('--allow-domain holds for commands, redirects, frames, popups, workers and sockets', async (context) => {
    const { portal, secure, client, task } = await serve(context, () => ['--allow-domain', ' *.Shop.localhost,127.0.0.1']);
    const forbidden = portal.otherOrigin;
    assert.equal((await task.fails('URL_BLOCKED', 'navigate', { url: forbidden })).actionExecuted, false);
    await task.fails('URL_BLOCKED', 'navigate', { url: `http://evilshop.localhost:${portal.port}` });
    await task.fails('URL_BLOCKED', 'navigate', { url: `${portal.origin}/redirect?to=${forbidden}/page` });
    await client.fails('UNSUPPORTED', 'joined', 'start', { attach: true, browser: 'chrome' });
    for (const host of ['shop.localhost', 'www.shop.localhost']) assert.equal(await titleAt(task, `http://${host}:${portal.port}/page`), 'Page');
    await task.call('navigate', { url: portal.page(`<iframe src="${forbidden}/page"></iframe><img src="${forbidden}/a.png"><a href="${forbidden}/page" target=_blank>Open</a>`), waitUntil: 'load' });
    const attempts = `Promise.all([
      new Promise((done) => (new WebSocket('${forbidden.replace('http', 'ws')}').onerror = () => done('refused'))),
      new Promise((done) => (new Worker(URL.createObjectURL(new Blob(["fetch('${forbidden}/echo').then(() => 'reached', () => 'refused').then(postMessage)"]))).onmessage = ({ data }) => done(data))),
    ])`;
    assert.deepEqual(await evaluate(task, attempts), ['refused', 'refused']);
    assert.equal((await task.call('click_element_by_selector', { selector: 'a' })).newTabOpened, true);
    assert.deepEqual(portal.requests.filter(({ host }) => host === 'localhost'), []);
    await task.fails('NETWORK_ERROR', 'navigate', { url: `${secure.origin}/page` });
  });

  for (const restricted of [false, true]) {
    test(`--proxy carries all but the bypassed hosts${restricted ? ', within --allow-domain' : ''}; --accept-insecure-certs`, async (context) => {
      const allow = restricted ? ['--allow-domain', 'staging.test,127.0.0.1'] : [];
      const flags = ({ port }) => ['--proxy', `127.0.0.1:${port}`, '--proxy-bypass', '127.0.0.1', '--accept-insecure-certs', ...allow];
      const { portal, secure, task } = await serve(context, flags);
      for (const origin of ['http://staging.test', portal.origin, secure.origin]) assert.equal(await titleAt(task, `${origin}/page`), 'Page');
      const reply = await task.send('navigate', { url: 'http://staging.test/redirect?to=http://other.test/page' });
      assert.equal(reply.data.errorCode, restricted ? 'URL_BLOCKED' : undefined);
      const pages = portal.requests.filter(({ path }) => path === '/page').map(({ host, proxied }) => [host, proxied]);
      assert.deepEqual(pages, [['staging.test', true], ['127.0.0.1', false], ...(restricted ? [] : [['other.test', true]])]);
    });
  }

  test('a secret is typed only on its origin, and appears in no reply, event, log or recorded request', async (context) => {
    const flags = ({ origin }) => ['--secret', `SHOP_PASSWORD=${origin}/login`, '--network-recording', 'on'];
    const { portal, service, client, task } = await serve(context, flags, { SHOP_PASSWORD: PASSWORD, TABWIRE_LOG: 'debug,bidi=trace,classic=trace' });
    const heard = [];
    client.on('message', (message) => heard.push(JSON.stringify(message)));
    await task.call('subscribe');
    const secret = 'SHOP_PASSWORD';
    await logIn(task, portal, { secret });
    assert.equal((await task.call('get_title')).title, 'Home of ann');

    const field = `<label>Key <input id=key onchange="console.log(value); document.title = value; location.hash = encodeURIComponent(value)"></label>`;
    await task.call('navigate', { url: portal.page(`${field}<iframe src="${portal.page('<input>', portal.otherOrigin)}"></iframe>`), waitUntil: 'load' });
    for (const [method, params] of [
      ['input_text_by_label', { label: 'Key', secret }],
      ['type_text', { selector: '#key', secret }],
      ['keyboard_type', { selector: '#key', secret }],
      ['browser_action', { action: 'type', secret }],
      ['fill_form', { fields: [{ selector: '#key', secret }] }],
    ]) {
      await task.call('clear_text', { selector: '#key' });
      await task.call(method, params);
      assert.deepEqual(await evaluate(task, '[key.value, key.value.length]'), ['[secret SHOP_PASSWORD]', PASSWORD.length], method);
    }
    await task.call('press_key', { key: 'Enter' });
    await task.fails('URL_BLOCKED', 'input_text_by_selector', { selector: 'iframe >> input', secret });
    assert.equal((await task.call('get_element_value', { selector: 'iframe >> input' })).value, '');
    await task.fails('INVALID_ARGUMENT', 'type_text', { selector: '#key', secret: 'PATH' });
    await task.fails('INVALID_PARAMS', 'type_text', { selector: '#key', secret, text: 'both' });
    await task.fails('ACTION_FAILED', 'execute_js', { body: '(() => { throw new Error(key.value) })()' });
    for (const method of ['get_browser_state', 'get_console_logs', 'get_tabs', 'get_action_history', 'get_config']) await task.call(method);
    const assertUnheard = () => assert.doesNotMatch(heard.join('\n') + service.log(), /c0rrect/);
    assertUnheard();
    // Last, so that all of the above is checked where requests are not recorded.
    const { requests } = await task.call('get_requests', { filter: '/login', reveal: true });
    assert.equal(requests.at(-1).postData, 'user=ann&password=[secret SHOP_PASSWORD]');
    assertUnheard();
  });
}, { keeper: false });

test('flags that cannot work stop the service with the cause', async () => {
  for (const [args, cause] of [
    [['--secret', 'TABWIRE_TEST_UNSET=https://shop.test'], /is not set/],
    [['--secret', 'SHORT=https://shop.test'], /too short/],
    [['--allow-domain', 'shop.test:8080'], /no port or path/],
    [['--proxy', 'ftp://proxy.test'], /not supported/],
  ]) {
    await assert.rejects(startService({ args, env: { SHORT: 'abc' } }), cause);
  }
});
