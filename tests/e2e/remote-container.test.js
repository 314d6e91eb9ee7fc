import assert from 'node:assert/strict';
import { once } from 'node:events';
import { get } from 'node:http';
import { describe, test } from 'node:test';
import { driverStatus } from '../support/elsewhere/daemon.js';
import { startContainer } from '../support/elsewhere/index.js';
import { own, serve, visit } from '../support/elsewhere/owned.js';
import { TARGETS } from '../support/service.js';
import { eventually } from '../support/suite.js';

const linuxOnly = { timeout: 300_000, skip: process.platform !== 'linux' && 'namespaces need Linux' };

describe("an image's entry script, with its own network and disk", linuxOnly, () => {
  for (const target of TARGETS) {
    test(`serves a task through a remapped port [${target.name}]`, async (t) => {
      const container = await own(t, startContainer(target.browser));
      const { site, service, start } = await serve(t, target, ['--driver', `${target.browser}=${container.url}`]);
      const origin = await container.reach(site.a);
      const task = await start();
      assert.deepEqual([task.started.browser.wire, task.started.browser.headless], [target.wire, true]);

      const html = `<title>far</title><button style="width:200px;height:99px" onclick="document.title='clicked'">`;
      assert.equal(await visit(task, site.page(html, { origin })), 'far');
      assert.match((await task.act('click', { coordinate: '50,50' })).screenshot, /^data:image\/webp/);
      assert.equal((await task.call('get_title')).title, 'clicked');

      const upload = `<input type=file hidden onchange="files[0].text().then((text) => document.title = files[0].name + ':' + text)">`;
      await visit(task, site.page(upload, { origin }));
      await task.call('upload_file', { selector: 'input', filename: 'note.txt', contentBase64: btoa('bytes') });
      await eventually(async () => assert.equal((await task.call('get_title')).title, 'note.txt:bytes'));
      assert.equal((await task.call('navigate', { url: `${origin}/download` })).download.filename, 'report.txt');
      await task.fails('UNSUPPORTED', 'get_download');

      for (const url of [site.a, site.b]) {
        assert.match((await task.fails('NETWORK_ERROR', 'navigate', { url })).msg, /CONNECTION_REFUSED.*loopback means its own container/);
      }
      assert.doesNotMatch((await task.fails('NETWORK_ERROR', 'navigate', { url: 'http://nowhere.invalid/' })).msg, /loopback/);

      await service.stop();
      assert.equal((await driverStatus(container.url)).ready, true, 'SIGTERM frees the driver');
    });
  }

  test('refuses web pages and unknown host names', async (t) => {
    const { url } = await own(t, startContainer('chrome', { env: { ALLOWED_HOSTS: 'one.test,two.test' } }));
    const status = async (headers) => (await once(get(`${url}/status`, { headers }), 'response'))[0].resume().statusCode;
    for (const host of ['localhost:1', 'chrome:9515', '[::1]:2', 'TWO.test:3']) assert.equal(await status({ host }), 200, host);
    assert.equal(await status({ host: 'three.test' }), 403);
    assert.equal(await status({ origin: 'http://localhost:3000' }), 403);
    assert.equal(await status({ 'sec-fetch-site': 'cross-site' }), 403);
  });
});
