import assert from 'node:assert/strict';
import { chmodSync } from 'node:fs';
import { test } from 'node:test';
import { workspace } from '../support/cli.js';
import { decode } from '../support/pixels.js';
import { startService } from '../support/service.js';
import { forEachTarget } from '../support/suite.js';

forEachTarget('command line', (world) => {
  test('call types its parameters by the schema, and saves pictures', async () => {
    const { tabwire, read } = workspace();
    const call = async (status, ...args) => {
      const result = await tabwire(['call', ...args], { TABWIRE_SERVER: world.service.socketUrl });
      assert.equal(result.status, status, result.all);
      return JSON.parse(result.stdout);
    };
    assert.equal((await call(0, 'start', 'isolated=yes', 'viewport=600x300')).id, 'cli');
    await call(0, 'navigate', `url=${world.site.page('<body style="background:blue"><input>')}?a=b`, 'timeoutMs=60000');
    assert.equal((await call(0, 'input-text-by-selector', 'selector=input', 'text=1.10')).data.value, '1.10');
    const echoed = await call(0, 'execute_js', '{"body": "return [{{a}}, {{b}}, {{c}}]"}', 'vars.a=7', 'vars.b:="7"', 'vars.c=007');
    assert.deepEqual(echoed.data.result, [7, '7', '007']);
    for (const [file, format, ...command] of [['a.png', 'png', 'screenshot'], ['b.JPG', 'jpeg', 'browser_action', 'action=screenshot'], ['c.webp', 'webp', 'mouse_click', 'x=5', 'y=200']]) {
      const reply = await call(0, ...command, '--save', file);
      const picture = await decode(read(file, null));
      assert.deepEqual([reply.data.savedTo, picture.format, picture.width, picture.colour(200, 200)], [file, format, 600, 'blue']);
      assert.ok(JSON.stringify(reply).length < 800);
    }
    await call(0, 'pdf', '-o', 'page.pdf');
    assert.match(read('page.pdf'), /^%PDF/);
    assert.equal((await call(1, 'get_title', '--id', 'other')).data.errorCode, 'TASK_NOT_FOUND');
    await call(1, 'get_title', 'expect.field=title', 'expect.equals=other');
  });

  test('doctor launches the browser', async () => {
    const { status, all } = await workspace().tabwire(['doctor', ...world.flags]);
    assert.equal(status, 0, all);
    assert.match(all, new RegExp(`ok +browser +\\d+\\.[^]*ok +driver +\\d+\\.[^]*ok +launch .* ${world.wire} wire`));
  });
}, { keeper: false });

test('call explains commands and mistakes with no service', async () => {
  const { tabwire } = workspace();
  assert.match((await tabwire(['call', '--help'])).stdout, /--save <FILE>[^]*Navigation:\n +navigate +Opens a URL/);
  assert.match((await tabwire(['call', 'navigate', '--help'])).stdout, /url +required string[^]*networkidle[^]*tabwire call navigate url=https:/);
  for (const [args, message] of [
    [['navgate'], /did you mean `navigate`/],
    [['navigate', 'ulr=a'], /did you mean `url`/],
    [['navigate', 'example.com'], /not key=value/],
    [['navigate', 'url=a', 'url=b'], /given twice/],
    [['screenshot', '--save', 'a.gif'], /\.png, \.jpg or \.webp/],
    [['screenshot', 'format=jpeg', '--save', 'a.png'], /needs format="png"/],
    [['get_title', '--save', 'a.png'], /nothing to save/],
  ]) {
    const { status, stderr } = await tabwire(['call', ...args]);
    assert.equal(status, 2);
    assert.match(stderr, message);
  }
});

test('call and run pass the token, and exit with 2 when the service refuses or is gone', async (t) => {
  const service = await startService({ args: ['--token', 'sesame'] });
  t.after(() => service.stop());
  const { tabwire } = workspace({ 's.yaml': '- reload' });
  const expect = async (status, message, args) => {
    const result = await tabwire([...args, '--server', service.url.replace('http://', '')]);
    assert.equal(result.status, status, result.all);
    assert.match(result.all, message);
  };
  await expect(0, /"count": 0/, ['call', 'list_tasks', '--token', 'sesame']);
  for (const args of [['call', 'list_tasks'], ['run', 's.yaml']]) await expect(2, /pass --token/, args);
  await service.stop();
  for (const args of [['call', 'list_tasks'], ['run', 's.yaml']]) await expect(2, /cannot reach.*tabwire serve/, args);
});

test('doctor prints the fix for a missing, a mismatched and a broken program', async () => {
  const { tabwire, folder } = workspace({
    old: '#!/bin/sh\necho ChromeDriver 99.0.1',
    broken: '#!/bin/sh\n[ "$1" = --version ] && echo Chromium 1.0 && exit\necho libgone.so is missing >&2; exit 1',
  });
  for (const name of ['old', 'broken']) chmodSync(`${folder}/${name}`, 0o755);
  for (const [flags, message] of [
    [['--browser', 'firefox', '--driver-path', 'firefox=./absent'], /FAIL +driver .*absent.*\n +fix: .*geckodriver/],
    [['--browser', 'chrome', '--driver-path', 'chrome=./old'], /FAIL +versions .*driver is for 99\n +fix: .*install/],
    [['--browser', 'chrome', '--driver-path', 'chrome=./broken', '--browser-path', 'chrome=./broken'], /FAIL +launch [^]*libgone[^]*fix: /],
  ]) {
    const { status, all } = await tabwire(['doctor', ...flags]);
    assert.equal(status, 1, all);
    assert.match(all, message);
  }
});
