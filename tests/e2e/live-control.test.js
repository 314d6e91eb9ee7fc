import assert from 'node:assert/strict';
import { test } from 'node:test';
import { ACCOUNT, clickAt, signInSite, visitor } from '../support/live.js';
import { eventually, forEachTarget } from '../support/suite.js';

const FIELD = '<textarea style="position:fixed;inset:0;width:300px;height:200px" oninput="document.title = JSON.stringify(value)"></textarea>';

forEachTarget('taking over', (world) => {
  async function takeOver(t, task) {
    const person = await visitor(t, world, task);
    await person.call('take_control');
    return person;
  }
  const titled = (task, title) => eventually(async () => assert.equal((await task.call('get_title')).title, title));
  const queued = (task, count) => eventually(async () => {
    const { tasks } = await world.client.call(undefined, 'list_tasks');
    assert.equal(tasks.find(({ id }) => id === task.id).inflight, count);
  });

  test('the task waits until control is handed back', async (t) => {
    const task = await world.open(FIELD);
    const person = await takeOver(t, task);
    const title = task.call('get_title');
    await queued(task, 1);
    await person.input(clickAt(50, 50), { type: 'text', text: 'old' }, { type: 'key', key: 'Meta+a' }, { type: 'text', text: 'a😀é' });
    // Sent together: what stands before the hand-back runs first, and what follows it joins the task's queue.
    const [, , after] = await Promise.all([
      person.input({ type: 'key', key: 'Backspace' }, { type: 'paste', text: '你\tb\nc' }),
      person.call('release_control'),
      person.call('get_url'),
    ]);
    assert.deepEqual([JSON.parse((await title).title), after.url], ['a😀你\tb\nc', task.url]);
    assert.deepEqual((await task.call('get_task_status')).history.map(({ method }) => method).slice(-2), ['get_title', 'get_url']);
  });

  test('scrolls, drags and double-clicks, in a cross-origin frame too', async (t) => {
    const inner = world.site.page(`<body style="height:3000px"><script>
      for (const type of ['dblclick', 'scroll']) addEventListener(type, () => parent.postMessage(type, '*'));
      onmousemove = (event) => event.buttons && event.clientX < 90 && parent.postMessage('drag ' + event.clientX, '*')</script>`, { origin: world.site.b });
    const task = await world.open(`<iframe src="${inner}" style="position:fixed;left:200px;top:200px;border:0"></iframe>
      <script>onmessage = ({data}) => document.title = data</script>`);
    const person = await takeOver(t, task);
    await person.input({ type: 'down', x: 220, y: 220 }, { type: 'move', x: 260, y: 220 }, { type: 'up', x: 260, y: 220 });
    await titled(person, 'drag 60');
    await person.input(clickAt(300, 250), clickAt(300, 250));
    await titled(person, 'dblclick');
    await person.input({ type: 'wheel', x: 250, y: 250, deltaY: 300 });
    await titled(person, 'scroll');
  });

  test('what the person types is in no history, event or log', async (t) => {
    const [task, site] = [await world.start(), signInSite(world.site)];
    const listener = await visitor(t, world, task);
    await listener.call('subscribe');
    await listener.call('subscribe', { events: ['command_started', 'command_finished'] });
    await task.call('navigate', { url: `${site.login}?chatty` });
    const person = await takeOver(t, task);
    await person.input(clickAt(site.user.x, site.user.y), { type: 'text', text: ACCOUNT.user }, { type: 'key', key: 'Tab' });
    await person.input({ type: 'paste', text: ACCOUNT.password });
    await person.call('browser_action', { action: 'press', text: 'End' });
    await person.call('release_control');
    const status = await task.call('get_task_status');
    const logs = await task.call('get_console_logs');
    assert.deepEqual(status.history.map(({ method }) => method), ['start', 'navigate']);
    assert.deepEqual(logs.logs.filter((line) => !line.includes('favicon')), ['warn: Session expired, signing in again']);
    assert.doesNotMatch(JSON.stringify([status, logs, listener.client.events, world.service.log()]), /ada@|c0rrect/);
    assert.equal((await task.act('press', { text: 'Enter' })).currentUrl, site.account);
  });

  test('a viewer that leaves hands back, with its button released and the task on its own tab', async (t) => {
    const task = await world.open('<title>Own</title><script>onmouseup = () => document.title = "released"</script>');
    const person = await takeOver(t, task);
    await person.input({ type: 'down', x: 20, y: 20 });
    await person.call('new_tab', { url: world.site.page('<title>Other</title>') });
    const title = task.call('get_title');
    await queued(task, 1);
    person.client.socket.terminate();
    assert.equal((await title).title, 'released');
  });

  test('a running wait goes on and sees what the person does; a popup joins the task', async (t) => {
    const task = await world.open(`<a href="${world.site.page('<title>Popup</title>')}" target=_blank style="position:fixed;inset:0">open</a>`);
    const waiting = task.call('wait_for_new_tab');
    await queued(task, 1);
    const person = await takeOver(t, task);
    // A person's press and release come apart, and still make a click.
    for (const event of clickAt(50, 50)) await person.input(event);
    assert.equal((await waiting).newTab.title, 'Popup');
  });

  test('a batch stops between its steps, and a held command keeps its whole deadline', async (t) => {
    const task = await world.open('<title>Before</title>');
    const steps = [{ wait_for_function: { expression: 'window.go' } }, { get_title: { commandTimeoutMs: 1500 } }];
    const batch = task.call('commands', { commands: steps });
    const running = (expected) => eventually(async () => {
      assert.deepEqual((await task.call('get_task_status')).running.map(({ method }) => method), expected);
    });
    await running(['commands', 'wait_for_function']);
    const person = await takeOver(t, task);
    await person.call('execute_js', { body: 'window.go = true' });
    await running(['commands']);
    await person.call('wait', { seconds: 2 });
    await person.call('execute_js', { body: 'document.title = "After"' });
    await person.call('release_control');
    assert.equal((await batch).results[1].data.title, 'After');
  });

  test('control is one connection\'s, and a forced close ends it', async (t) => {
    const task = await world.open(FIELD);
    await task.fails('ACTION_FAILED', 'send_input', { events: clickAt(1, 1) });
    const person = await takeOver(t, task);
    for (const method of ['take_control', 'release_control']) await task.fails('ACTION_FAILED', method);
    await task.fails('ACTION_FAILED', 'send_input', { events: clickAt(1, 1) });
    await person.fails('INVALID_PARAMS', 'send_input', { events: [{ type: 'down' }] });
    await person.fails('INVALID_ARGUMENT', 'send_input', { events: clickAt(900, 1) });
    await person.fails('LIMIT_EXCEEDED', 'send_input', { events: [{ type: 'paste', text: 'x'.repeat(10_001) }] });
    const held = task.fails('COMMAND_CANCELLED', 'get_title');
    await task.call('close', { force: true });
    assert.equal((await held).actionExecuted, false);
    await task.call('start');
    assert.equal((await task.call('get_task_status')).controlled, false);
    await person.fails('ACTION_FAILED', 'send_input', { events: clickAt(1, 1) });
  });
}, { env: { TABWIRE_LOG: 'debug' } });
