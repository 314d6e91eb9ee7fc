// Ending an action ends its input: nothing of a cancelled command reaches the page later, and nothing stays down.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { evaluate } from '../support/portal.js';
import { eventually, forEachTarget } from '../support/suite.js';

const letters = (length) => 'abcdefghijklmnopqrstuvwxyz'.repeat(length / 26 + 1).slice(0, length);
/** Far longer than any test lets it run. */
const SLOW_TYPING = { selector: '#first', text: letters(200), delayMs: 50 };

const RECORDER = `<script>
  const seen = [];
  for (const type of ['keydown', 'keyup', 'mousedown', 'mouseup', 'click']) {
    addEventListener(type, ({ target, key, shiftKey, buttons }) => seen.push({ type, id: target.id, key, shiftKey, buttons }), true);
  }
  const work = (ms) => { for (const end = performance.now() + ms; performance.now() < end;); };
</script>`;

/** Each key in the first field costs the page `workMs`, so that no machine is done before the cancel arrives. */
const fields = (workMs = 0) => `<input id=first onkeydown="work(${workMs})" oninput="if (value.length >= 3) tell('begun')"> <input id=second>`;
const box = (id, left, top) => `<div id=${id} style="position:absolute;left:${left}px;top:${top}px;width:100px;height:100px"></div>`;
/** Out of view and covered. The scroll towards it shows that a click has begun to wait. */
const COVERED = `${box('target', 0, 2000)}${box('cover', 0, 2000)}${box('beside', 200, 2000)}<script>onscroll = () => tell('waiting')</script>`;

forEachTarget('cancelling', (world) => {
  /** A task whose page records its input in `seen`, and whose `tell(word)` reaches the server once. */
  async function open(html) {
    const path = `/ok?${crypto.randomUUID()}=`;
    const task = await world.open(`${RECORDER}<script>const told = {}, tell = (word) => (told[word] ??= fetch('${path}' + word))</script>${html}`);
    task.told = (word) => eventually(() => assert.ok(world.site.requests.includes(path + word), `the page never told of "${word}"`));
    task.seen = async (...types) => (await evaluate(task, 'seen')).filter(({ type }) => types.includes(type));
    return task;
  }

  /** Sends a command, cancels it once the page has told of `word`, and gives its failure. */
  async function cancelAt(task, word, method, params) {
    const reply = task.send(method, params);
    await task.told(word);
    const { accepted } = await task.call('cancel_command');
    const { data } = await reply;
    assert.deepEqual([accepted, data.errorCode], [true, 'COMMAND_CANCELLED'], JSON.stringify(data));
    return data;
  }

  /** Keys that were still on their way would land in the field that has the focus, so each field gets it in turn. */
  async function assertTypingEnded(task, text) {
    await task.call('input_text_by_selector', { selector: '#second', text: '123' });
    const [prefix, second] = await evaluate(task, '[first.value, second.value]');
    assert.equal(second.slice(0, 50), '123', `the next field holds ${second.length} characters, and not just its own 3`);
    assert.ok(prefix.length > 0 && prefix.length < text.length, `${prefix.length} of ${text.length} characters were typed`);
    assert.equal(prefix, text.slice(0, prefix.length));
    await task.call('click_element_by_selector', { selector: '#first' });
    await task.call('press_key', { key: 'End' });
    await task.call('keyboard_type', { text: '456', delayMs: 50 });
    assert.deepEqual(await evaluate(task, '[first.value, second.value]'), [`${prefix}456`, '123']);
  }

  const LONG_TYPING = { selector: '#first', text: letters(3000) };
  for (const [name, html, params, end] of [
    ['cancel_command ends slow typing', fields(), SLOW_TYPING, (task, params) => cancelAt(task, 'begun', 'keyboard_type', params)],
    ['commandTimeoutMs ends slow typing', fields(), { ...SLOW_TYPING, commandTimeoutMs: 3000 }, (task, params) => task.fails('COMMAND_TIMEOUT', 'keyboard_type', params)],
    ['cancel_command ends a long text that has no delay', fields(2), LONG_TYPING, (task, params) => cancelAt(task, 'begun', 'keyboard_type', params)],
  ]) {
    test(`${name}, and the tab and its neighbour go on`, async () => {
      const [neighbour, task] = [await open(fields()), await open(html)];
      const failure = await end(task, params);
      await assertTypingEnded(task, params.text);
      await neighbour.call('keyboard_type', { selector: '#second', text: '789' });
      assert.deepEqual(await evaluate(neighbour, '[first.value, second.value]'), ['', '789']);
      assert.deepEqual([failure.outcomeUnknown, failure.actionExecuted], [true, undefined]);
    });
  }

  for (const [name, html] of [
    ['waits for its destination', `${box('zone', 0, 3000)}<script>onmousedown = () => { zone.hidden = true; tell('down') }</script>`],
    ['moves over a slow page', `${box('zone', 400, 300)}<script>onmousedown = () => tell('down'); onpointermove = (event) => event.buttons && !told.up && work(400)</script>`],
  ]) {
    test(`a drag that is cancelled while it ${name} lets its button go`, async () => {
      const task = await open(`<body style="user-select:none">${box('card', 0, 0)}${box('next', 200, 0)}${html}<script>onmouseup = () => tell('up')</script>`);
      const failure = await cancelAt(task, 'down', 'drag_element_by_index', { selector: '#card', targetSelector: '#zone', timeoutMs: 60_000 });
      // No later command may be needed for this.
      await task.told('up');
      await task.call('click_element_by_selector', { selector: '#next' });
      const buttons = (await task.seen('mousedown', 'mouseup')).map(({ type, buttons }) => `${type} ${buttons}`);
      assert.deepEqual(buttons, ['mousedown 1', 'mouseup 0', 'mousedown 1', 'mouseup 0']);
      const last = (await task.seen('mousedown', 'mouseup', 'click')).slice(-3).map(({ type, id }) => `${type} ${id}`);
      assert.deepEqual(last, ['mousedown next', 'mouseup next', 'click next']);
      assert.notEqual(failure.actionExecuted, false);
    });
  }

  test('a repeated chord that is cancelled stops, and leaves no modifier down', async () => {
    const task = await open(fields(5));
    await task.call('click_element_by_selector', { selector: '#first' });
    const failure = await cancelAt(task, 'begun', 'press_key', { key: 'Shift+A', repeat: 1000 });
    await task.call('keyboard_type', { selector: '#second', text: 'own' });
    const [first, second] = await evaluate(task, '[first.value, second.value]');
    assert.equal(second.slice(0, 50), 'own', `the next field holds ${second.length} characters, and not just its own 3`);
    assert.match(first, /^A{3,999}$/);
    const keys = await task.seen('keydown', 'keyup');
    assert.equal(keys.findLast(({ key }) => key === 'Shift').type, 'keyup');
    assert.deepEqual(keys.filter(({ id, shiftKey }) => id === 'second' && shiftKey), []);
    assert.equal(failure.outcomeUnknown, true);
  });

  for (const [name, word, method, params] of [
    ['typing', 'begun', 'keyboard_type', SLOW_TYPING],
    ['a click that waits', 'waiting', 'click_element_by_selector', { selector: '#target', timeoutMs: 60_000 }],
  ]) {
    test(`a key and a button that are held on purpose outlast the cancelling of ${name}`, async () => {
      const task = await open(`<body style="user-select:none">${fields()}${COVERED}`);
      const held = async () => (await task.seen('keydown', 'keyup', 'mousedown', 'mouseup')).filter(({ key }) => !key || key === 'Shift').map(({ type }) => type);
      await task.call('mouse_move', { x: 500, y: 300 });
      await task.call('mouse_down');
      await task.call('key_down', { key: 'Shift' });
      await cancelAt(task, word, method, params);
      await task.call('press_key', { key: 'ArrowLeft' });
      assert.equal((await task.seen('keydown')).find(({ key }) => key === 'ArrowLeft').shiftKey, true);
      assert.deepEqual(await held(), ['mousedown', 'keydown']);
      await task.call('key_up', { key: 'Shift' });
      await task.call('mouse_up');
      assert.deepEqual(await held(), ['mousedown', 'keydown', 'keyup', 'mouseup']);
      assert.ok((await evaluate(task, 'first.value')).length < SLOW_TYPING.text.length, 'the typing ran to its end');
    });
  }

  test('a click that is cancelled while it waits has not run, and never does', async () => {
    const task = await open(COVERED);
    const failure = await cancelAt(task, 'waiting', 'click_element_by_selector', { selector: '#target', timeoutMs: 60_000 });
    await evaluate(task, 'cover.remove()');
    await task.call('click_element_by_selector', { selector: '#beside' });
    assert.deepEqual((await task.seen('mousedown', 'click')).map(({ type, id }) => `${type} ${id}`), ['mousedown beside', 'click beside']);
    assert.deepEqual({ actionExecuted: failure.actionExecuted, outcomeUnknown: failure.outcomeUnknown }, { actionExecuted: false, outcomeUnknown: undefined });
  });

  test('a click that is cancelled while it settles has run, once', async () => {
    // A page cannot see the driver acknowledge the click, so it first waits for a slow request.
    const task = await open(`<button id=go onclick="fetch('/hang'); fetch('/ok?delay=1000').then(() => tell('settling'))">Go</button>`);
    const failure = await cancelAt(task, 'settling', 'click_element_by_selector', { selector: '#go' });
    assert.deepEqual((await task.seen('click')).map(({ id }) => id), ['go']);
    assert.deepEqual({ actionExecuted: failure.actionExecuted, outcomeUnknown: failure.outcomeUnknown }, { actionExecuted: true, outcomeUnknown: undefined });
  });
});
