import assert from 'node:assert/strict';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { forEachTarget } from '../support/suite.js';

const value = async (task, body, params) => (await task.call('execute_js', { body, ...params })).result;

forEachTarget('execute_js', (world) => {
  test('takes expressions, functions and statements, and runs each once', async () => {
    const task = await world.open('<script>const api = "own"; let runs = 0</script>');
    const forms = [
      ['\ufeff 1 + 1; // two\r\n', 2],
      ['{a: 1}', { a: 1 }],
      ['[1, 2].map((n) => { return n * 2; })', [2, 4]],
      ['async () => 3', 3],
      ['function () { return 4 }', 4],
      ['await Promise.resolve(5)', 5],
      ['const n = await 6;\nreturn n', 6],
      ['function twice(n) { return 2 * n }\nreturn twice(4)', 8],
      ['runs++; return runs', 1],
      ['api', 'own'],
      ['null', undefined],
    ];
    for (const [body, expected] of forms) assert.deepEqual(await value(task, body), expected, body);
    await task.fails('ACTION_FAILED', 'execute_js', { body: '(runs++, JSON.parse("{"))' });
    assert.equal(await value(task, 'runs'), 2);
  });

  test('gives JSON for what JSON cannot hold', async () => {
    const task = await world.open('<p></p><iframe></iframe>');
    const body = `const loop = {}; loop.self = loop; const twice = [1];
      return { loop, shared: [twice, twice], none: null, big: 2n ** 64n, map: new Map([['a', new Set([1])]]), date: new Date(0),
        nodes: document.querySelectorAll('p'), frame: frames[0], half: '\\ud83d', rect: new DOMRect(1, 2).toJSON().x }`;
    assert.deepEqual(await value(task, body), {
      loop: { self: 'ref: <Circular>' },
      shared: [[1], [1]],
      none: null,
      big: '18446744073709551616',
      map: [['a', [1]]],
      date: '1970-01-01T00:00:00.000Z',
      nodes: ['ref: <Node>'],
      frame: 'ref: <Window>',
      half: '\ufffd',
      rect: 1,
    });
    assert.equal((await value(task, 'new TypeError("returned")')).error.message, 'returned');
  });

  test('names the cause of each failure, and the task lives on', async () => {
    const task = await world.open('<title>Alive</title>');
    const fails = (code, body, params) => task.fails(code, 'execute_js', { body, ...params });
    const thrown = await fails('ACTION_FAILED', 'throw new RangeError("bad \\ud83d")');
    assert.deepEqual([thrown.error.name, thrown.error.message, thrown.actionExecuted], ['RangeError', 'bad \ufffd', true]);
    assert.match((await fails('ACTION_FAILED', 'Promise.reject({ status: 7 })')).msg, /"status":7/);
    const broken = await fails('ACTION_FAILED', 'document.title = "ran"; if (');
    assert.deepEqual([broken.error.name, broken.actionExecuted], ['SyntaxError', false]);
    assert.equal((await fails('EVAL_TIMEOUT', 'new Promise(() => {})', { timeoutMs: 100 })).outcomeUnknown, true);
    await fails('LIMIT_EXCEEDED', '"x".repeat(17e6)');
    assert.match((await fails('ACTION_FAILED', 'let a = []; for (let i = 0; i < 500; i++) a = [a]; return a')).msg, /nested/);
    await fails('INVALID_PARAMS', undefined);
    assert.equal((await task.call('get_title')).title, 'Alive');
  });

  test('is not run again when the page leaves under it', async () => {
    const task = await world.open('');
    const body = 'sessionStorage.runs = Number(sessionStorage.runs ?? 0) + 1; location.href = {{url}}; await new Promise(() => {})';
    const failure = await task.fails('PAGE_NAVIGATING', 'execute_js', { body, vars: { url: world.site.page('next') } });
    assert.deepEqual([failure.outcomeUnknown, failure.retryable], [true, false]);
    await task.call('wait_for_load');
    assert.equal(await value(task, 'sessionStorage.runs'), '1');
  });

  test('keeps vars as data wherever they stand, under a strict CSP', async () => {
    const task = await world.start();
    const headers = { 'content-security-policy': "default-src 'none'; require-trusted-types-for 'script'" };
    await task.call('navigate', { url: world.site.page('<title>Strict</title>', { headers }) });
    const text = '\'"`${document.title = 1}\\\n*/ {{n}} $& </script>';
    const body = '[{{text}}, "{{n}}", \'<{{text}}>\', "<{{text}}>", `<{{text}}>`, {{list}}, document.title] // {{unused}}';
    const reply = await task.call('execute_js', { body, vars: { text, n: 7, list: [null], unused: 0 } });
    assert.deepEqual(reply.result, [text, 7, ...Array(3).fill(`<${text}>`), [null], 'Strict']);
    assert.deepEqual(reply.varsApplied, ['text', 'n', 'list']);
    await task.call('wait_for_function', { expression: '() => document.title', expect: { js: 'document.title', equals: 'Strict' } });
  });

  test('runs in a frame of another origin', async () => {
    const url = world.site.page('<title>Inner</title>', { origin: world.site.b });
    const task = await world.open(`<iframe name="pane" src="${url}"></iframe>`);
    assert.deepEqual(await task.call('execute_js', { body: 'document.title', frame: 'pane' }), { result: 'Inner', frameUrl: url });
    await task.fails('ELEMENT_NOT_FOUND', 'execute_js', { body: '1', frame: 'absent' });
  });

  test('settles when asked', async () => {
    const task = await world.open('');
    const body = 'void fetch("/ok?delay=200").then(() => document.title = "Fetched")';
    assert.equal((await task.call('execute_js', { body, settle: true })).settled, true);
    assert.equal((await task.call('get_title')).title, 'Fetched');
  });

  test("reads a script from the task's own folder only", async () => {
    const task = await world.start();
    const folder = join(world.service.dataDir, 'tasks', task.id);
    mkdirSync(folder, { recursive: true });
    for (const file of ['own.js', '../other.js']) writeFileSync(join(folder, file), '\ufeffreturn {{n}} + 1\r\n');
    assert.equal(await value(task, undefined, { bodyFile: 'own.js', vars: { n: 1 } }), 2);
    for (const bodyFile of ['../other.js', 'absent.js']) await task.fails('INVALID_ARGUMENT', 'execute_js', { bodyFile });
  });

  test('a script that never yields times out, and other tasks go on', async () => {
    const task = await world.open('', { isolated: true });
    const other = await world.open('<title>Other</title>');
    await task.fails('EVAL_TIMEOUT', 'execute_js', { body: 'for (;;);', timeoutMs: 300 });
    assert.equal(await value(other, 'document.title'), 'Other');
    await task.call('close');
  });
});
