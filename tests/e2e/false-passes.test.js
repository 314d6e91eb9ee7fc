// Checks, downloads and guards that once passed without doing their job.
import assert from 'node:assert/strict';
import { test as plainTest } from 'node:test';
import { workspace } from '../support/cli.js';
import { BIDI_FIRST, forEachTarget } from '../support/suite.js';

plainTest('a flag that --server would ignore is refused', async () => {
  const { tabwire } = workspace({ 's.yaml': '- reload' });
  const run = (flags, env) => tabwire(['run', 's.yaml', '--check', '--server', '127.0.0.1:1', ...flags], env);
  for (const flags of [['--allow-domain', 'a.test'], ['--proxy', 'a.test:1'], ['--wire', 'classic'], ['--max-tabs', '1'], ['--allow-file-urls']]) {
    const { status, stderr } = await run(flags);
    assert.deepEqual([status, stderr.includes(`${flags[0]} would be ignored`)], [2, true], stderr);
  }
  assert.match((await run([], { TABWIRE_ALLOW_DOMAIN: 'a.test' })).stderr, /TABWIRE_ALLOW_DOMAIN would be ignored/);
  assert.equal((await run(['--browser', 'firefox', '--jobs', '2'])).status, 0);
});

forEachTarget('false passes', (world) => {
  const { test } = world;

  test('nothing is absent from a frame that is not there', async () => {
    const task = await world.open(`<iframe name=pay srcdoc="<p>Card</p>"></iframe><button onclick="document.querySelector('iframe').remove()">Close</button>`);
    const inFrame = (frame) => ({ selector: 'p', frame, timeoutMs: 100 });
    for (const matcher of [{ hidden: true }, { visible: false }, { count: 0 }]) {
      assert.match((await task.fails('ACTION_FAILED', 'get_title', { expect: { ...inFrame('pya'), ...matcher } })).msg, /no frame "pya"/);
      await task.fails('PRECONDITION_FAILED', 'get_title', { precondition: { ...inFrame('pya'), ...matcher } });
    }
    await task.fails('ELEMENT_NOT_FOUND', 'wait_for_element', { selector: 'p', frame: 'pya', gone: true });
    await task.fails('ELEMENT_NOT_FOUND', 'wait_for_text', { text: 'Card', frame: 'pya', gone: true });
    await task.fails('ELEMENT_NOT_FOUND', 'wait_for_count', { selector: 'p', frame: 'pya', max: 0 });
    await task.call('click_element_by_text', { text: 'Close', expect: { selector: 'p', frame: 'pay', hidden: true } });
  });

  test("the page's text and variables compare as the other side's type", async () => {
    const task = await world.open('<p>0</p><b>0 items</b>');
    for (const [expect, passes] of [
      [{ selector: 'p', equals: 0 }, true],
      [{ selector: 'p', notEquals: 0 }, false],
      [{ selector: 'p', notEquals: 1 }, true],
      [{ selector: 'b', notEquals: 0 }, false],
      [{ field: 'text', equals: 0 }, true],
      [{ js: 'document.querySelector("p").textContent', notEquals: 0 }, false],
    ]) {
      assert.equal((await task.send('get_element_text', { selector: 'p', expect: { ...expect, timeoutMs: 0 } })).ok, passes, JSON.stringify(expect));
    }
    await task.fails('INVALID_PARAMS', 'get_title', { expect: { selector: 'p', notEquals: null } });
    const count = (matcher) => `\n- get_element_count: {selector: p}\n  expect: {field: count, ${matcher}: "\${N}"}`;
    const { tabwire } = workspace({ 's.yaml': `- navigate: {url: "${task.url}"}${count('equals')}${count('notEquals')}` });
    const { status, all } = await tabwire(['run', 's.yaml', '--server', world.service.url, '--browser', world.browser], { N: '1' });
    assert.deepEqual([status, /step 3, get_element_count/.test(all)], [1, true], all);
  });

  test("get_download gives the last click's file, and close names one that it loses", async () => {
    const send = (response, name) => response.writeHead(200, { 'content-disposition': `attachment; filename="${name}"`, 'content-type': 'application/octet-stream' });
    const file = world.site.route('/file', (_, response, query) => send(response, 'report.txt').end(query.get('text')));
    const endless = world.site.route('/endless', (_, response) => send(response, 'big.bin').write('x'.repeat(100_000)));
    const task = await world.open(`<a id=now href="${file}?text=first">Now</a> <a id=big href="${endless}">Big</a> <button id=idle>Idle</button>
      <button id=later onclick="setTimeout(() => location = '${file}?text=second', 700)">Later</button>`);
    await task.call('click_element_by_selector', { selector: '#now' });
    await task.call('get_download');
    for (const params of [{}, { filename: 'report.txt' }]) {
      const { count } = await task.call('list_downloads');
      await task.call('click_element_by_selector', { selector: '#later', settle: false });
      const { index, base64 } = await task.call('get_download', params);
      assert.deepEqual([index, atob(base64)], [count, 'second']);
    }
    await task.call('click_element_by_selector', { selector: '#idle' });
    assert.match((await task.fails('ACTION_TIMEOUT', 'get_download', { timeoutMs: 100 })).msg, /give `index:2`/);
    await task.call('click_element_by_selector', { selector: '#big' });
    assert.deepEqual((await task.call('close')).lostDownloads, ['big.bin']);
  });
}, BIDI_FIRST);
