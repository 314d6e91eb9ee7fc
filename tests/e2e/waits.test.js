import assert from 'node:assert/strict';
import { test } from 'node:test';
import { forEachTarget } from '../support/suite.js';

/** Has the page run `code` a little later, unawaited. */
const soon = (task, code) => task.call('execute_js', { body: `void setTimeout(() => { ${code} }, 150)` });
const value = async (task, body) => (await task.call('execute_js', { body })).result;
const runsOut = async (task, method, params) => (await task.fails('ACTION_TIMEOUT', method, { timeoutMs: 100, ...params })).msg;

forEachTarget('waits', (world) => {
  test('for an element or a text to come and go', async () => {
    const task = await world.open('<p id="note" hidden>Saved <b>All</b></p>');
    assert.match(await runsOut(task, 'wait_for_element', { selector: '#note' }), /`#note` to be visible, but its one match is hidden/);
    await runsOut(task, 'wait_for_text', { text: 'saved all' });
    for (const [method, params] of [['wait_for_element', { selector: '#note' }], ['wait_for_text', { text: ' saved  ALL' }]]) {
      for (const gone of [false, true]) {
        await soon(task, `note.hidden = ${gone}`);
        await task.call(method, { ...params, gone });
        assert.equal(await value(task, 'note.hidden'), gone);
      }
    }
    await task.call('wait_for_element', { selector: '#never', gone: true });
  });

  test('for an indexed element to go, and for one in a frame that comes later', async () => {
    const task = await world.open('<button>Busy</button>');
    const [{ index }] = (await task.call('get_browser_state')).elements;
    await runsOut(task, 'wait_for_element', { index, gone: true });
    await soon(task, `document.body.innerHTML = '<iframe name="pay" src="${world.site.page('Card', { origin: world.site.b })}"></iframe>'`);
    await task.call('wait_for_text', { text: 'Card', frame: 'pay' });
    await task.call('wait_for_element', { index, gone: true });
  });

  test('carry on across a navigation', async () => {
    const task = await world.open('');
    const waits = { wait_for_text: { text: 'Next' }, wait_for_function: { expression: 'next.id' }, wait_for_url: { url: '**/p*?step=*' } };
    for (const [method, params] of Object.entries(waits)) {
      await task.call('navigate', { url: task.url });
      const url = `${world.site.page('<p id="next">Next</p>')}?step=2`;
      await soon(task, `location.href = '${url}'`);
      await task.call(method, params);
      assert.equal((await task.call('get_url')).url, url);
    }
  });

  test('for a whole URL, also within the document', async () => {
    const task = await world.open('');
    await soon(task, 'history.pushState(null, "", "/orders/é 7")');
    assert.equal((await task.call('wait_for_url', { url: '/orders/é *' })).url, `${world.site.a}/orders/%C3%A9%207`);
    assert.match(await runsOut(task, 'wait_for_url', { url: '**/orders' }), /but it is http.*\/orders\//);
  });

  test('for a count within every bound', async () => {
    const task = await world.open('<i></i>');
    await soon(task, 'document.body.innerHTML = "<i></i>".repeat(3)');
    assert.equal((await task.call('wait_for_count', { selector: 'i', min: '2', max: 3 })).count, 3);
    assert.match(await runsOut(task, 'wait_for_count', { selector: 'i', equals: 0 }), /it has 3 matches/);
  });

  test('for a load state', async () => {
    const task = await world.start();
    let release;
    const image = new Promise((resolve) => (release = resolve));
    const src = world.site.route('/held', (_, response) => image.then(() => response.end()));
    await task.call('navigate', { url: world.site.page(`<body onload="fetch('/ok?delay=100').then(() => document.title = 'late')"><img src="${src}">`) });
    await task.call('wait_for_load', { state: 'DOMContentLoaded' });
    await runsOut(task, 'wait_for_load');
    release();
    await task.call('wait_for_load');
    assert.equal(await value(task, 'document.readyState'), 'complete');
    await task.call('wait_for_load', { state: 'networkidle' });
    assert.equal(await value(task, 'document.title'), 'late');
  });

  test('for a function, whose exception means not yet', async () => {
    const task = await world.open('');
    assert.match(await runsOut(task, 'wait_for_function', { expression: 'app.ready' }), /ReferenceError/);
    await soon(task, 'window.app = { ready: 1, start() { throw 1 } }');
    await task.call('wait_for_function', { expression: 'async () => app.ready === {{n}}', vars: { n: 1 } });
    await task.call('wait_for_function', { expression: 'app.start' });
    await runsOut(task, 'wait_for_function', { expression: '() => false' });
    await task.fails('ACTION_FAILED', 'wait_for_function', { expression: 'app.(' });
  });

  test('for idleness: requests from before the wait, then changes in a shadow root', async () => {
    const task = await world.open('<div id="host"></div><script>const root = host.attachShadow({ mode: "open" }); let n = 0</script>');
    await value(task, `void fetch('/ok?delay=500').then(function step() { root.textContent = ++n; if (n < 25) setTimeout(step, 20) })`);
    assert.equal((await task.call('wait_for_idle', { quietMs: 300 })).idle, true);
    assert.equal(await value(task, 'n'), 25);
    assert.match(await runsOut(task, 'wait_for_idle', { quietMs: 0, text: 'absent' }), /is not visible/);
    await value(task, 'const request = new XMLHttpRequest(); request.open("GET", "/hang?key=1"); request.send()');
    assert.match(await runsOut(task, 'wait_for_idle', { quietMs: 0 }), /in flight, such as \/hang$/);
  });

  test('for stable text and values, whatever else moves', async () => {
    const task = await world.open(`<p id="clock"></p><form>Total <input id="sum"></form><div id="empty"></div><div id="busy" aria-busy="true">Wait</div>
      <script>setInterval(() => clock.textContent = performance.now(), 20)</script>`);
    await value(task, 'void function step() { if (++sum.value < 25) setTimeout(step, 20) }()');
    const stable = await task.call('wait_for_stable', { selector: 'form', quietMs: 300 });
    assert.deepEqual([stable.text.trim(), stable.contentReady, await value(task, 'sum.value')], ['Total', true, '25']);
    assert.match(await runsOut(task, 'wait_for_stable', { selector: '#absent', quietMs: 0 }), /nothing matches/);
    assert.match(await runsOut(task, 'wait_for_stable', { selector: '#clock' }), /it changed \d+ times/);
    const brief = { quietMs: 0, contentGraceMs: 50 };
    assert.equal((await task.call('wait_for_stable', { selector: '#empty', ...brief })).contentReady, false);
    assert.equal((await task.fails('CONTENT_NOT_READY', 'wait_for_stable', { selector: '#busy', requireContent: true, ...brief })).loading, true);
  });

  test('sleep, and refuse what could never end well', async () => {
    const task = await world.start();
    const before = await value(task, 'performance.now()');
    await task.call('wait', { seconds: 0.1 });
    assert.ok((await value(task, 'performance.now()')) - before >= 99);
    await task.fails('INVALID_ARGUMENT', 'wait', { seconds: 0 });
    await task.fails('INVALID_PARAMS', 'wait_for_count', { selector: 'i' });
    await task.fails('INVALID_ARGUMENT', 'wait_for_count', { selector: 'i', min: 3, equals: 2 });
    await task.fails('INVALID_ARGUMENT', 'wait_for_element', { selector: 'p:nope', gone: true });
    await task.fails('INVALID_ARGUMENT', 'wait_for_url', { url: '**/{a' });
    await task.fails('INVALID_ARGUMENT', 'wait_for_text', { text: 'a', timeoutMs: 5, timeoutSeconds: 5 });
  });
});
