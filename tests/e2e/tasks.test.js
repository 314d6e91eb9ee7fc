import assert from 'node:assert/strict';
import { test } from 'node:test';
import { decode } from '../support/pixels.js';
import { eventually, forEachTarget } from '../support/suite.js';

const fullPage = (tag, attributes) => `<${tag} ${attributes} style="position:fixed;inset:0"></${tag}>`;
const urls = async (task) => (await task.call('get_tabs')).tabs.map(({ url }) => url);

forEachTarget('tasks and tabs', (world) => {
  test('start says what it gave', async () => {
    const task = await world.start({ browser: ` ${world.browser.toUpperCase()} `, colour: 'red' });
    const { started } = task;
    assert.deepEqual([started.id, started.engineHonored, started.browser.wire, started.browser.headless], [task.id, true, world.wire, true]);
    assert.deepEqual([started.unknownParams, started.networkRecording, /take turns/.test(started.browser.limitations)], [['colour'], world.wire === 'bidi' ? 'lazy' : 'off', world.wire === 'classic']);
    assert.match(started.browser.version, /^\d+\./);
    await task.fails('TASK_ALREADY_EXISTS', 'start');
    await world.client.fails('INVALID_ARGUMENT', 'other', 'start', { browser: 'safari' });
    await world.client.fails('TASK_NOT_FOUND', 'other', 'get_title');
    const { id } = await world.client.send(undefined, 'start');
    assert.deepEqual(await world.client.call(Number(id), 'get_url'), { url: 'about:blank' });
  });

  test('a popup joins only the task that opened it', async () => {
    const target = world.site.page('<title>Popup</title>');
    const html = `<title>Opener</title>${fullPage('a', `href="${target}" target="_blank"`)}`;
    const [clicker, other] = [await world.open(html, { viewport: '700x500' }), await world.open(html)];
    const receipt = await clicker.call('mouse_click', { x: 50, y: 50 });
    assert.deepEqual([receipt.newTabOpened, receipt.newTab.index], [true, 1]);
    assert.deepEqual((await clicker.call('wait_for_new_tab')).newTab, { index: 1, tabId: 'tab2', url: target, title: 'Popup', current: true });
    assert.deepEqual([await urls(clicker), await urls(other)], [[clicker.url, target], [other.url]]);
    const picture = await decode((await clicker.call('screenshot', { inline: true, format: 'webp' })).base64);
    assert.deepEqual([picture.format, picture.width, picture.height], ['webp', 700, 500]);
    assert.equal((await clicker.call('close')).pagesRetained, false);
    assert.equal((await other.call('get_title')).title, 'Opener');
  });

  test('popups of two tasks at once, hidden opener or late, go to their own tasks', async () => {
    const targets = [world.site.page('first'), world.site.page('second')];
    const openers = [
      (url) => fullPage('a', `href="${url}" target="_blank" rel="noopener"`),
      (url) => fullPage('p', `onclick="setTimeout(() => window.open('${url}'), 1200)"`),
    ];
    for (const opener of openers) {
      const tasks = [await world.open(opener(targets[0])), await world.open(opener(targets[1]))];
      await Promise.all(tasks.map((task) => task.call('mouse_click', { x: 50, y: 50 })));
      await Promise.all(tasks.map((task) => task.call('wait_for_new_tab', { baseline: 1 })));
      for (const [index, task] of tasks.entries()) assert.deepEqual(await urls(task), [task.url, targets[index]]);
    }
  });

  test('a popup whose server is slow holds up no other task', async () => {
    const asked = new Promise((resolve) => world.site.route('/slow-popup', (_, response) => resolve(response)));
    const [opener, other] = [await world.open(fullPage('a', 'href="/slow-popup" target="_blank"')), await world.open('<title>Other</title>')];
    const click = opener.call('mouse_click', { x: 50, y: 50 });
    const response = await asked;
    assert.equal((await other.call('get_title')).title, 'Other');
    response.writeHead(200, { 'content-type': 'text/html' }).end('<title>Late</title>');
    await click;
    assert.equal((await opener.call('wait_for_new_tab', { baseline: 1 })).newTab.title, 'Late');
  });

  test('tabs open, switch and close', async () => {
    const task = await world.open('<title>Zero</title>');
    const [one, two] = ['One', 'Two'].map((title) => world.site.page(`<title>${title}</title>`));
    const title = async () => (await task.call('get_title')).title;
    assert.deepEqual(await task.call('new_tab', { url: one }), { pageIndex: 1, tabId: 'tab2', url: one, title: 'One' });
    await task.call('new_tab', { url: two });
    assert.equal((await task.call('switch_tab_by_url', { url: `*${new URL(one).pathname}` })).pageIndex, 1);
    await task.call('bring_to_front', { pageIndex: 2 });
    assert.equal(await title(), 'One');
    await task.fails('ACTION_FAILED', 'switch_tab_by_url', { url: 'nowhere' });
    for (const pageIndex of [3, -1]) assert.match((await task.fails('STALE_ELEMENT', 'switch_tab', { pageIndex })).msg, /0 to 2/);
    await task.call('close_tab', { pageIndex: 1 });
    assert.equal(await title(), 'Zero');
    await task.call('switch_tab', { pageIndex: '1' });
    assert.deepEqual(await task.call('close_other_tabs'), { closed: 1, remaining: 1, pageIndex: 0, tabId: 'tab3', url: two });
    await task.call('close_tab', { pageIndex: 0 });
    assert.deepEqual(await urls(task), ['about:blank']);
    await task.fails('ACTION_TIMEOUT', 'wait_for_new_tab', { timeoutMs: 100 });
  });

  test('a covered tab gives its own picture, and every current tab keeps rendering', async () => {
    const counter = `<script>let frames = 0; (function count() { document.title = ++frames; requestAnimationFrame(count); })()</script>`;
    const task = await world.open(`<body bgcolor="blue">${counter}${fullPage('a', `href="${world.site.page('<body bgcolor="red">')}" target="_blank"`)}`);
    await task.call('mouse_click', { x: 50, y: 50 });
    const other = await world.open('<body bgcolor="yellow">');
    const before = Number((await task.call('get_title')).title);
    await other.call('mouse_click', { x: 50, y: 50 });
    for (let round = 0; round < 20; round++) {
      assert.equal((await decode((await task.call('screenshot', { inline: true })).base64)).colour(400, 400), 'blue');
    }
    await eventually(async () => assert.ok(Number((await task.call('get_title')).title) > before + 60));
  });

  test('plain tasks share cookies, and isolated ones do not', async () => {
    const read = world.site.page('<script>document.title = document.cookie + "|" + localStorage.who</script>');
    const seen = async (task) => (await task.call('navigate', { url: read }), (await task.call('get_title')).title);
    const write = (who) => `<script>document.cookie = 'who=${who}'; localStorage.who = '${who}'</script>`;
    const [, isolated] = await Promise.all([world.open(write('plain')), world.open(write('private'), { isolated: true })]);
    assert.equal(await seen(await world.start()), 'who=plain|plain');
    assert.equal(await seen(await world.start({ isolated: true })), '|undefined');
    assert.equal(await seen(isolated), 'who=private|private');
    assert.equal((await isolated.call('close')).pagesRetained, false);
  });

  test('commands sent together run in order, and no task sees the pages of another', async () => {
    const colours = ['red', 'green', 'blue', 'yellow', 'black', 'white', 'rgb(90,40,140)', 'rgb(30,190,190)'];
    const work = async (colour) => {
      const task = world.client.task();
      const sent = [task.call('start')];
      for (let round = 0; round < 2; round++) {
        const url = world.site.page(`<title>${task.id}</title><body style="background:${colour}"><script>console.log('${task.id}')</script>`);
        sent.push(Promise.all([task.call('navigate', { url }), task.call('get_title'), task.call('screenshot', { inline: true }), task.call('get_console_logs'), url]));
      }
      for (const [arrival, { title }, { base64 }, { logs }, url] of (await Promise.all(sent)).slice(1)) {
        assert.deepEqual([arrival.url, title, (await decode(base64)).colour(9, 9), [...new Set(logs)]], [url, task.id, colour, [`log: ${task.id}`]]);
      }
    };
    await Promise.all(colours.map(work));
  });

  test('cancel_command ends the running command, and a forced close the waiting ones too', async () => {
    const task = await world.start();
    const running = (method) => eventually(async () => assert.ok((await task.call('list_tasks')).tasks.some((listed) => listed.running === method)));
    const [first, next] = [task.fails('COMMAND_CANCELLED', 'wait_for_new_tab'), task.call('get_url')];
    await running('wait_for_new_tab');
    assert.equal((await task.call('cancel_command')).accepted, true);
    assert.deepEqual([(await first).outcomeUnknown, (await next).url], [true, 'about:blank']);
    assert.equal((await task.call('cancel_command')).accepted, false);
    await task.fails('COMMAND_TIMEOUT', 'wait_for_new_tab', { commandTimeoutMs: 50 });
    const cancelled = [task.fails('COMMAND_CANCELLED', 'wait_for_new_tab'), task.fails('COMMAND_CANCELLED', 'get_url')];
    await task.call('close', { force: true });
    assert.equal((await Promise.all(cancelled))[1].actionExecuted, false);
  });

  test('a task outlives its connection, and events go only to their subscribers', async () => {
    const [first, listener] = [await world.service.connect(), await world.service.connect()];
    await listener.call('watched', 'subscribe');
    await first.call('watched', 'start');
    first.close();
    await world.open('unwatched');
    const task = world.client.task('watched');
    const url = world.site.page(`<script>onclick = () => { console.warn('hi'); alert('there'); }</script>`);
    await task.call('new_tab', { url });
    await task.call('mouse_click', { x: 9, y: 9 });
    await task.call('close_tab', { pageIndex: 1 });
    await task.call('close');
    await listener.event(({ event }) => event === 'task_closed');
    assert.deepEqual([...new Set(listener.events.map(({ event }) => event))].toSorted(), ['console', 'dialog', 'navigated', 'tab_closed', 'tab_opened', 'task_closed', 'task_started']);
    assert.ok(listener.events.every(({ id }) => id === 'watched'));
    assert.deepEqual(listener.events.findLast(({ event }) => event === 'navigated').data, { index: 1, tabId: 'tab2', url });
    assert.deepEqual((await listener.call('watched', 'unsubscribe')).events, []);
    const count = listener.events.length;
    await listener.call('watched', 'start');
    assert.deepEqual([listener.events.length, world.client.events.length], [count, 0]);
    listener.close();
  });
});
