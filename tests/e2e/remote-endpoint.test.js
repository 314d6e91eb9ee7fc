import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { describe, test } from 'node:test';
import { ROOT_ARGS } from '../support/elsewhere/daemon.js';
import { startDriver, startHostedDriver } from '../support/elsewhere/hosted.js';
import { own, serve, visit } from '../support/elsewhere/owned.js';
import { startRelay } from '../support/elsewhere/relay.js';
import { BINARY, TARGETS } from '../support/service.js';
import { eventually } from '../support/suite.js';

const USER_AGENT = {
  chrome: { 'goog:chromeOptions': { args: ['--user-agent=operator'] } },
  firefox: { 'moz:firefoxOptions': { prefs: { 'general.useragent.override': 'operator' } } },
};
const CHROME = { browser: 'chrome', wire: 'auto' };

function assertNoSecrets(secrets, ...texts) {
  for (const secret of secrets) assert.ok(!JSON.stringify(texts).includes(secret), `${secret} was shown`);
}

describe('a driver behind TLS, a path prefix and Basic auth', { timeout: 600_000 }, () => {
  for (const target of TARGETS) {
    test(`takes the operator's capabilities, and its secrets stay unseen [${target.name}]`, async (t) => {
      const hosted = await own(t, startHostedDriver(target.browser));
      const capabilities = JSON.stringify({ ...USER_AGENT[target.browser], 'cloud:options': { accessKey: 'hunter2' } });
      const args = [...hosted.args(), '--capabilities', `${target.browser}=${capabilities}`, '--browser-arg', `${target.browser}=--mute-audio`];
      const { site, service, client, start } = await serve(t, target, args, { ...hosted.env, TABWIRE_LOG: 'trace' });
      const task = await start();
      assert.equal(task.started.browser.wire, target.wire);
      assert.equal(await visit(task, site.page('<script>document.title = navigator.userAgent</script>')), 'operator');

      const [requested] = hosted.requested;
      const options = requested[Object.keys(USER_AGENT[target.browser])[0]];
      assert.equal(requested['cloud:options'].accessKey, 'hunter2');
      assert.ok(options.args.includes('--mute-audio') && options.args.some((argument) => argument.endsWith('-headless')));
      assert.ok(!options.binary && !JSON.stringify(requested).includes(service.dataDir) && !JSON.stringify(requested).includes(service.tmp));

      const shown = [task.started, await task.call('get_config'), await client.call(undefined, 'list_tasks')];
      await service.stop();
      assert.equal(hosted.sessions.size, 0);
      assertNoSecrets([...hosted.secrets, 'hunter2'], shown, service.log());
    });
  }

  for (const { browser } of TARGETS.filter(({ wire }) => wire === 'bidi')) {
    test(`without BiDi, auto goes on with classic and says why [${browser}]`, async (t) => {
      const hosted = await own(t, startHostedDriver(browser));
      hosted.refusesSockets = true;
      const { site, start } = await serve(t, { browser, wire: 'auto' }, hosted.args(), hosted.env);
      const task = await start();
      assert.equal(task.started.browser.wire, 'classic');
      assert.match(task.started.browser.wireNote, /BiDi socket is out of reach.*404/);
      assert.equal(await visit(task, site.page('<title>classic</title>')), 'classic');
      assert.equal((await task.call('navigate', { url: `${site.a}/download` })).download.filename, 'report.txt');
      assert.equal(hosted.sessions.size, 1);
    });
  }

  test('each way to miss it has its own error', async (t) => {
    const hosted = await own(t, startHostedDriver('chrome'));
    const refusal = async (args, env, wire = 'auto') => {
      const { client, service } = await serve(t, { ...CHROME, wire }, args, env);
      const failure = await client.task().fails('BROWSER_UNAVAILABLE', 'start');
      assertNoSecrets([...hosted.secrets, 'hunter2'], failure, service.log());
      return failure.msg;
    };
    assert.match(await refusal(hosted.args({ password: 'hunter2' }), hosted.env), /401.*USER:PASSWORD/);
    assert.match(await refusal(hosted.args({ path: '/other' }), hosted.env), /127\.0\.0\.1:\d+\/other.*404.*path/);
    assert.match(await refusal(hosted.args()), /certificate/i);
    hosted.refusesSockets = true;
    assert.match(await refusal(hosted.args(), hosted.env, 'bidi'), /BiDi socket is out of reach/);
    assert.equal(hosted.sessions.size, 0);
    await hosted.driver.stop();
    assert.match(await refusal(hosted.driver.args), /Connection refused/);
  });

  test('a bad flag is refused with its cause, and is not echoed', () => {
    for (const [flag, value, cause] of [
      ['--driver', 'chrome=ftp://ada:hunter2@127.0.0.1', /http/],
      ['--driver', 'chrome=http://ada:hunter2#x@127.0.0.1', /percent-encode/],
      ['--driver', 'http://ada:hunter2=@127.0.0.1', /unknown browser/],
      ['--capabilities', 'chrome={"key":"hunter2"', /not JSON/],
      ['--capabilities', 'chrome={"goog:chromeOptions":"hunter2"}', /must be an object/],
      ['--capabilities', 'chrome={"pageLoadStrategy":"hunter2"}', /pageLoadStrategy cannot be changed/],
      ['--attach', 'desk', /HOST:PORT/],
      ['--session-wait', '600', /55 seconds/],
    ]) {
      const { status, stderr } = spawnSync(BINARY, ['serve', '--listen', '127.0.0.1:0', flag, value], { encoding: 'utf8', timeout: 30_000 });
      assert.equal(status, 2, value);
      assert.match(stderr, cause);
      assertNoSecrets(['hunter2'], stderr);
    }
  });
});

// The first test only waits, so the others run beside it.
describe('a bare driver', { timeout: 600_000, concurrency: 2 }, () => {
  test('a link that goes silent fails the waiting command', async (t) => {
    const driver = await own(t, startDriver('chrome'));
    const link = await startRelay({ host: '127.0.0.1', port: Number(new URL(driver.url).port) });
    const { start } = await serve(t, CHROME, ['--driver', `chrome=${link.url}`, '--keep-alive', '0.2', ...ROOT_ARGS]);
    await own(t, link);
    const task = await start();
    link.silence();
    assert.match((await task.fails('BROWSER_CRASHED', 'get_title', { commandTimeoutMs: 60_000 })).msg, /out of reach/);
  });

  test('geckodriver holds one session: a busy one is a retryable error, and an idle one gives way', async (t) => {
    const driver = await own(t, startDriver('firefox'));
    const { client, start } = await serve(t, { browser: 'firefox', wire: 'auto' }, driver.args);
    const plain = await start();
    assert.equal(plain.started.browser.wire, 'bidi');
    const full = await client.task().fails('BROWSER_UNAVAILABLE', 'start', { isolated: true });
    assert.deepEqual([full.retryable, /it is full/.test(full.msg)], [true, true]);
    assert.equal((await plain.call('close')).browserRetained, true);
    await start({ isolated: true });
  });

  test('a window whose set-up fails is closed', async (t) => {
    const hosted = await own(t, startHostedDriver('firefox'));
    // Classic Firefox opens the window, and then cannot make it so narrow.
    const { client } = await serve(t, { browser: 'firefox', wire: 'classic' }, [...hosted.args(), '--viewport', '400x800'], hosted.env);
    for (let count = 0; count < 5; count++) await client.task().fails('UNSUPPORTED', 'start');
    assert.deepEqual([hosted.requested.length, hosted.sessions.size], [1, 1], 'one browser should have outlasted every start');
    const [session] = hosted.sessions;
    // The browser needs one window to live, and a spare one may be on its way at any moment.
    await eventually(async () => {
      const { value: windows } = await (await fetch(`${hosted.driver.url}/session/${session}/window/handles`)).json();
      assert.ok(windows.length <= 2, `${windows.length} windows are open`);
    }, 5000);
  });

  test('an ephemeral task has none of the cookies that plain tasks share', async (t) => {
    const driver = await own(t, startDriver('chrome'));
    const { site, start } = await serve(t, CHROME, driver.args);
    const [first, reader] = [await start(), site.page('<script>document.title = `[${document.cookie}]`</script>')];
    await visit(first, site.page('<script>document.cookie = "who=ada"</script>'));
    await first.call('close');
    assert.equal(await visit(await start(), reader), '[who=ada]');
    assert.equal(await visit(await start({ ephemeral: true }), reader), '[]');
  });

  test('a session that the driver has ended is noticed, and the next start works', async (t) => {
    const hosted = await own(t, startHostedDriver('chrome'));
    const { start } = await serve(t, CHROME, [...hosted.args(), '--keep-alive', '0.2'], hosted.env);
    const task = await start();
    await fetch(`${hosted.driver.url}/session/${[...hosted.sessions][0]}`, { method: 'DELETE' });
    await eventually(() => task.fails('BROWSER_CRASHED', 'get_title'));
    await task.call('start');
  });
});
