// What a release stored opens whole in this build. tests/samples/write.js adds a release's samples.
import assert from 'node:assert/strict';
import { cpSync, readdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, before, describe, test } from 'node:test';
import { fileURLToPath } from 'node:url';
import { ORDER, REPORT, SHOP, startShop, STORAGE, UPLOAD } from '../samples/shop.js';
import { workspace } from '../support/cli.js';
import { evaluate } from '../support/portal.js';
import { startService, TARGETS } from '../support/service.js';
import { eventually } from '../support/suite.js';

const SAMPLES = fileURLToPath(new URL('../samples', import.meta.url));
const RELEASES = readdirSync(SAMPLES, { withFileTypes: true }).filter((entry) => entry.isDirectory()).map(({ name }) => name);
assert.ok(RELEASES.length > 0, 'there are no samples');

/** Gives each lasting cookie the life that it had left when it was saved, and changes nothing else. */
function renewCookies(file, writtenAt) {
  const age = Math.round((Date.now() - Date.parse(writtenAt.trim())) / 1000);
  writeFileSync(file, readFileSync(file, 'utf8').replace(/(?<="expires": ?)\d+/g, (seconds) => Number(seconds) + age));
}

function defineTests(release, { browser, wire }) {
  const { folder, read, tabwire } = workspace();
  const dataDir = join(folder, 'data');
  let shop, service, client;
  before(async () => {
    cpSync(join(SAMPLES, release), folder, { recursive: true });
    renewCookies(join(dataDir, 'tasks/job/login.json'), read('written-at.txt'));
    shop = await startShop();
    service = await startService({ args: ['--browser', browser, '--wire', wire, ...shop.flags], dataDir });
    client = await service.connect();
    // Profiles are kept by the browser's kind, and the samples are Chromium's.
    const { effectiveBrowser } = await client.call('keeper', 'start', { isolated: true });
    if (effectiveBrowser === 'chrome') renameSync(join(dataDir, 'profiles/chromium'), join(dataDir, 'profiles/chrome'));
  });
  after(async () => {
    await service?.stop();
    shop?.stop();
  });

  /** The sample's task folder belongs to this id. */
  async function startJob(context, params) {
    const task = client.task('job');
    context.after(() => task.send('close', { force: true }));
    await task.call('start', params);
    return task;
  }

  /** The cookies arrive with their values, and with their domain, path and flags still in force. */
  async function assertSignedIn(task, lasting) {
    const sentTo = async (url) => {
      shop.requests.length = 0;
      await task.call('navigate', { url });
      return shop.requests.find((request) => request.url === url).cookies;
    };
    assert.deepEqual(await sentTo('http://www.shop.test/'), ['wide=a%20b']);
    assert.deepEqual(await sentTo(`${SHOP}/account`), ['deep=1', ...lasting, 'session=s3ss10n', 'wide=a%20b']);
    assert.deepEqual(await sentTo(`${SHOP}/`), [...lasting, 'session=s3ss10n', 'wide=a%20b']);
    assert.deepEqual((await evaluate(task, 'document.cookie')).split('; ').sort(), [...lasting, 'wide=a%20b']);
    const { cookies } = await task.call('get_cookies', { url: SHOP });
    assert.equal(cookies.find(({ name }) => name === 'session').sameSite, 'STRICT');
    assert.deepEqual(cookies.filter(({ expires }) => expires > 0).map(({ name, value }) => `${name}=${value}`), lasting);
  }

  for (const file of ['order.yaml', 'order.json']) {
    test(`the exported scenario ${file} replays`, async () => {
      shop.requests.length = 0;
      const { status, all } = await tabwire(['run', file, '--server', service.url, '--browser', browser], { PASSWORD: ORDER.password });
      assert.equal(status, 0, all);
      assert.deepEqual(shop.requests.filter(({ url }) => url === `${SHOP}/ordered`).map(({ query }) => query), [ORDER]);
    });
  }

  test('saved state gives back its cookies and the local storage of each origin', async (context) => {
    const task = await startJob(context, { state: 'login.json' });
    await assertSignedIn(task, ['remember=yes']);
    for (const [url, items] of Object.entries(STORAGE)) {
      await task.call('navigate', { url });
      assert.deepEqual(await evaluate(task, '({ ...localStorage })'), items);
    }
  });

  for (const profile of [undefined, 'work']) {
    test(`the ${profile ? 'named' : 'default'} profile gives back its session cookies`, async (context) => {
      await assertSignedIn(await startJob(context, { profile }), []);
    });
  }

  test("a task's download and a stored upload are served, and reach a page", async (context) => {
    assert.equal(await (await fetch(`${service.url}/data/job/downloads/report.csv`)).text(), REPORT);
    assert.deepEqual((await (await fetch(`${service.url}/upload`)).json()).data.files.map(({ name }) => name), ['bytes.bin']);
    const task = await startJob(context);
    await task.call('navigate', { url: `${SHOP}/files` });
    await task.call('upload_file', { selector: 'input', files: [{ path: 'downloads/report.csv' }, { path: 'bytes.bin' }] });
    const received = () => Object.fromEntries(shop.requests.filter(({ url }) => url === `${SHOP}/received`).map(({ query, body }) => [query.name, body]));
    await eventually(() => assert.deepEqual(received(), { 'report.csv': Buffer.from(REPORT), 'bytes.bin': UPLOAD }));
  });
}

for (const release of RELEASES) {
  for (const target of TARGETS) describe(`what ${release} stored [${target.name}]`, { timeout: 600_000 }, () => defineTests(release, target));
}
