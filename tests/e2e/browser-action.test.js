import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { activityPage } from '../support/activity.js';
import { colourAt, decode } from '../support/pixels.js';
import { forEachTarget } from '../support/suite.js';

const FIELD = 'style="position:fixed;left:0;top:0;width:300px;height:100px"';

forEachTarget('browser_action', (world) => {
  const { test } = world;
  const title = async (task) => (await task.call('get_title')).title;
  const refused = (task, code, action, params) => task.fails(code, 'browser_action', { action, ...params });

  test('launch, act and close, in that order, each launch in a fresh environment', async () => {
    const task = world.client.task();
    await refused(task, 'TASK_NOT_FOUND', 'click', { coordinate: '1,1' });
    const onLoad = `console.log('visits ' + (localStorage.visits = Number(localStorage.visits ?? 0) + 1) + document.cookie); document.cookie = 'a=1'; setInterval(tick, 20); fetch('/ok?delay=400').then(finish);`;
    const url = world.site.page(activityPage(`go.style.background = 'blue'`, onLoad));
    for (const format of ['jpeg', undefined]) {
      const launched = await task.act('launch', { url, format });
      const picture = await decode(launched.screenshot);
      assert.deepEqual([picture.format, picture.width, picture.height, picture.colour(450, 300)], [format ?? 'webp', 900, 600, 'green']);
      assert.deepEqual([launched.settled, launched.logs, launched.currentUrl, launched.currentMousePosition], [true, 'visits 1', url, undefined]);
    }
    await refused(task, 'INVALID_ARGUMENT', 'click', { coordinate: '900,10' });
    await refused(task, 'INVALID_ARGUMENT', 'click', { coordinate: 'middle' });
    await refused(task, 'INVALID_PARAMS', 'click');
    const clicked = await task.act('CLICK', { coordinate: ' 225, 150 @450x300', format: 'png' });
    assert.deepEqual([clicked.screenshot.slice(0, 15), await colourAt(clicked.screenshot), clicked.currentMousePosition, clicked.logs], ['data:image/png;', 'blue', '450,300', '']);
    const history = await task.call('get_action_history', { page: 1, pageSize: 2 });
    assert.deepEqual([history.total, history.actions.map(({ params, ok }) => [params.action, ok])], [3, [['launch', true], ['click', false]]]);
    for (const again of [1, 2]) assert.deepEqual(await task.act('close'), {}, `close ${again}`);
    await refused(task, 'TASK_NOT_FOUND', 'screenshot');
  });

  test('a failed launch leaves no task, and a launch does not replace a started one', async () => {
    const task = world.client.task();
    await refused(task, 'NETWORK_ERROR', 'launch', { url: world.site.route('/reset', (request) => request.socket.resetAndDestroy()) });
    await task.fails('TASK_NOT_FOUND', 'get_url');
    await task.call('start');
    await refused(task, 'TASK_ALREADY_EXISTS', 'launch', { url: 'about:blank' });
  });

  test('types exactly, in the XML form too', async () => {
    const task = await world.open(`<textarea ${FIELD} oninput="document.title = encodeURIComponent(value)"></textarea>`);
    assert.match((await refused(task, 'ELEMENT_NOT_EDITABLE', 'type', { text: 'lost' })).msg, /focus/);
    await task.act('click', { coordinate: '50,50' });
    const text = `a😀𠀀é你好👨‍👩‍👧\ue007${String.fromCharCode(...Array.from({ length: 95 }, (_, index) => 32 + index))}`;
    await task.act('type', { text: `${text}\r\n` });
    await task.call('browser_action', { xml: '<browser_action>\n<action>type</action>\n<text>a < b & c &amp; d</text>\n</browser_action>' });
    assert.equal(decodeURIComponent(await title(task)), `${text}\na < b & c & d`);
    await task.fails('INVALID_PARAMS', 'browser_action', { xml: '<browser_action><action>type</browser_action>' });
  });

  test('an editor that is fed only by trusted beforeinput gets the text', async () => {
    const task = await world.open(`<div contenteditable ${FIELD}></div><script>let model = ''; addEventListener('beforeinput', (event) => { event.preventDefault(); if (event.isTrusted) document.title = model += event.data; })</script>`);
    await task.act('click', { coordinate: '50,50' });
    await task.act('type', { text: 'Hé你' });
    assert.equal(await title(task), 'Hé你');
  });

  test('keys have the same names everywhere, and no modifier stays down', async () => {
    const task = await world.open(`<input ${FIELD} onkeydown="console.log(event.key, event.ctrlKey, event.shiftKey)" oninput="document.title = value">`);
    await task.act('click', { coordinate: '50,50' });
    await task.act('type', { text: 'old' });
    const pressed = [];
    for (const text of ['enter', 'ArrowLeft', 'Ctrl+A', 'x', 'shift+y']) pressed.push((await task.act('press', { text })).logs);
    assert.deepEqual(pressed, ['Enter false false', 'ArrowLeft false false', 'Control true false\na true false', 'x false false', 'Shift false true\nY false true']);
    assert.equal(await title(task), 'xY');
    assert.equal((await refused(task, 'INVALID_ARGUMENT', 'press', { text: 'NoSuchKey' })).actionExecuted, false);
    await refused(task, 'UNSUPPORTED', 'press', { text: 'CapsLock' });
  });

  test('a password enters no history', async () => {
    const task = await world.open(`<input type="password" ${FIELD}>`);
    await task.act('click', { coordinate: '50,50' });
    await task.act('type', { text: 'hunter2' });
    await task.call('browser_action', { xml: '<browser_action><action>type</action><text>hunter3</text></browser_action>' });
    const history = await task.call('get_action_history');
    assert.deepEqual([history.total, /hunter/.test(JSON.stringify(history) + world.service.log())], [5, false]);
  });

  test('two tasks that type in turn each see one focus, one change and one blur', async () => {
    const form = `<input id="field" ${FIELD}><script>const seen = []; for (const type of ['focus', 'change', 'blur']) field.addEventListener(type, () => document.title = (seen.push(type), seen + ' ' + field.value))</script>`;
    const tasks = [await world.open(form), await world.open(form)];
    for (const step of [['click', { coordinate: '50,50' }], ['type', { text: 'a' }], ['type', { text: 'b' }], ['click', { coordinate: '600,400' }]]) {
      for (const task of tasks) await task.act(...step);
    }
    for (const task of tasks) assert.equal(await title(task), 'focus,change,blur ab');
  });

  test('two clicks in a row are not a double click', async () => {
    const task = await world.open(`<body style="height:100vh" onclick="console.log('click', event.detail, event.isTrusted)" ondblclick="console.log('double')">`);
    for (const again of [1, 2]) assert.equal((await task.act('click', { coordinate: '50,50' })).logs, 'click 1 true', `click ${again}`);
    await task.call('mouse_click', { x: 50, y: 50, clickCount: 2 });
    assert.equal((await task.act('screenshot')).logs, 'click 1 true\nclick 2 true\ndouble');
  });

  test('clicks and keys reach frames of either origin, and their shadow roots', async () => {
    for (const origin of [world.site.a, world.site.b]) {
      const inner = world.site.page(`<p id="host"></p><script>host.attachShadow({ mode: 'open' }).innerHTML = '<input ${FIELD} onclick="console.log(event.clientX, event.clientY)" oninput="console.log(value)">'</script>`, { origin });
      const task = await world.open(`<iframe src="${inner}" style="position:fixed;left:200px;top:200px;border:10px solid;padding:5px"></iframe>`);
      assert.equal((await task.act('click', { coordinate: '235,245' })).logs, '20 30');
      assert.equal((await task.act('type', { text: 'k' })).logs, 'k');
    }
  });

  test('hover shows its effect, resize lays the page out anew, and screenshot saves a file', async () => {
    const task = await world.open('<style>p { position: fixed; inset: 0; margin: 0; background: red; transition: 200ms } p:hover { background: green } @media (width < 700px) { p { background: blue !important } }</style><p>');
    assert.equal(await colourAt((await task.act('hover', { coordinate: '10,10' })).screenshot), 'green');
    const resized = await task.act('resize', { size: '640,480' });
    assert.deepEqual([resized.viewportWidth, resized.viewportHeight, await colourAt(resized.screenshot, 630, 470)], [640, 480, 'blue']);
    assert.equal((await decode(readFileSync((await task.act('screenshot', { path: 'shots/a.JPG' })).path))).format, 'jpeg');
    await refused(task, 'INVALID_ARGUMENT', 'screenshot', { path: '../../profiles/a.png' });
  });

  test('resize goes down to the width of a phone', async () => {
    const task = await world.open('<p>Narrow');
    assert.equal((await task.act('resize', { size: '320x480' })).viewportWidth, 320);
  });

  test('at pixel ratio 2, a click lands where the picture shows its target', async () => {
    const task = await world.open(`<p onclick="console.log(devicePixelRatio)" style="position:fixed;margin:0;left:600px;top:400px;width:20px;height:20px;background:blue">`, { pixelRatio: 2 });
    const picture = await decode((await task.act('screenshot')).screenshot);
    assert.deepEqual([picture.width, picture.colour(610, 410)], [900, 'blue']);
    assert.equal((await task.act('click', { coordinate: '610,410' })).logs, '2');
  });

  test('scrolls the pane under the pointer, else the main one, by a viewport', async () => {
    const pane = (style) => `<div style="position:fixed;top:0;bottom:0;overflow:auto;scroll-behavior:smooth;${style}"><p style="margin:0;height:600px;background:red"></p><p style="margin:0;height:900px;background:green"></p></div>`;
    const task = await world.open(`<body style="overflow:hidden">${pane('left:0;width:200px')}${pane('left:200px;right:0')}`);
    const scroll = async (action) => {
      const { scrolled, screenshot } = await task.act(action);
      return [scrolled.distance, scrolled.atEnd, await colourAt(screenshot, 50, 50), await colourAt(screenshot, 500, 50)];
    };
    assert.deepEqual(await scroll('scroll_down'), [600, false, 'red', 'green']);
    await task.act('hover', { coordinate: '50,50' });
    assert.deepEqual(await scroll('scroll_down'), [600, false, 'green', 'green']);
    assert.deepEqual(await scroll('scroll_down'), [300, true, 'green', 'green']);
    await task.call('navigate', { url: world.site.page('<body style="margin:0;height:1000px">') });
    assert.deepEqual([(await scroll('scroll_down')).slice(0, 2), (await scroll('scroll_up')).slice(0, 2)], [[400, true], [400, true]]);
  });

  test('the console is readable, and a flood is cut and counted', async () => {
    const lines = `console.log('%s is %d', 'x', 1, { a: [1, { b: 'c' }], m: new Map([[1, 2]]) }); console.warn(new TypeError('bad')); setTimeout(() => { throw new Error('boom') }); setTimeout(() => fetch('/missing?key=1'), 20)`;
    const task = await world.open(`<script>let step = 0; onclick = () => { if (step++) { for (let n = 0; n < 100000; n++) console.log('line', n); } else { ${lines} } }</script>`);
    assert.deepEqual((await task.act('click', { coordinate: '9,9' })).logs.split('\n'), [
      'x is 1 {a: [1, {b: "c"}], m: [[1, 2]]}',
      '[warn] TypeError: bad',
      '[Page Error] Error: boom',
      `[error] Failed to load ${world.site.a}/missing: status 404`,
    ]);
    assert.deepEqual((await task.call('get_console_logs', { level: 'warning' })).logs, ['warn: TypeError: bad']);
    const flood = (await task.act('click', { coordinate: '9,9' })).logs.split('\n');
    assert.deepEqual([flood.length, flood[0], flood.at(-1)], [201, '[99800 earlier lines were cut]', 'line 99999']);
    assert.deepEqual((await task.call('get_console_logs', { limit: 1 })), { logs: ['log: line 99999'], errors: ['Error: boom'], total: 200, dropped: 99804 });
    await task.call('clear_console_logs');
    assert.deepEqual(await task.call('get_console_logs'), { logs: [], errors: [], total: 0, dropped: 0 });
  });

  test('a tab that an action opens becomes current, finished, and its closing leads back', async () => {
    const popup = world.site.page(activityPage('window.close()', `fetch('/ok?delay=150').then(finish);`));
    const task = await world.open(`<body bgcolor="blue" style="height:100vh" onclick="window.open('${popup}?delay=100')">`);
    const opened = await task.act('click', { coordinate: '450,300' });
    assert.deepEqual([opened.currentUrl, opened.newTab.current, opened.settled, await colourAt(opened.screenshot)], [`${popup}?delay=100`, true, true, 'green']);
    const closed = await task.act('click', { coordinate: '450,300' });
    assert.deepEqual([closed.tabClosed, closed.currentUrl, await colourAt(closed.screenshot)], [true, task.url, 'blue']);
  });
});
