import assert from 'node:assert/strict';
import { once } from 'node:events';
import { test } from 'node:test';
import { ANIMATED, visitor } from '../support/live.js';
import { decode } from '../support/pixels.js';
import { forEachTarget } from '../support/suite.js';

const FRAMES = { events: ['frame'] };
const painted = (colour) => `<title>${colour}</title><body style="background:${colour}">`;

forEachTarget('live frames', (world) => {
  test('come at once, then only when the picture changes, and stop on unsubscribe', async (t) => {
    const asked = [];
    world.site.route('/colour', (_, response) => asked.push(response));
    const task = await world.open(`${painted('red')}<script>
      fetch('/colour').then((reply) => reply.text()).then((colour) => document.body.style.background = colour)</script>`);
    const [viewer, witness] = [await visitor(t, world, task), await visitor(t, world, task)];
    await viewer.call('subscribe', FRAMES);
    const { image, ...sizes } = await viewer.sees('red');
    assert.deepEqual(sizes, { width: 900, height: 600, viewportWidth: 900, viewportHeight: 600 });
    assert.equal((await decode(image)).format, 'webp');

    // The new title is read during a later look, which finds the same picture.
    await witness.call('subscribe', { events: ['frame', 'tabs_changed'] });
    await task.call('execute_js', { body: 'setTimeout(() => document.title = "later", 1100), 0', settle: false });
    await witness.client.event(({ data }) => data.tabs?.[0].title === 'later');
    while (asked.length === 0) await once(world.site.server, 'request');
    asked.pop().end('blue');
    await viewer.sees('blue');
    assert.equal(viewer.frames().length, 2, 'one frame for each picture, though no command caused the second');

    await viewer.call('unsubscribe');
    await task.call('navigate', { url: world.site.page(painted('green')) });
    await witness.sees('green');
    await viewer.call('get_title');
    assert.equal(viewer.frames().length, 2);
  });

  test('follow the current tab and its size, and name its tabs', async (t) => {
    const task = await world.open(painted('red'));
    const viewer = await visitor(t, world, task);
    await viewer.call('subscribe', { events: ['frame', 'tabs_changed'] });
    await task.call('new_tab', { url: world.site.page(painted('blue')) });
    await viewer.sees('blue');
    await viewer.client.event(({ data }) => data.tabs?.[1]?.title === 'blue' && data.tabs[1].current);
    await task.call('set_viewport', { width: 500, height: 400 });
    await viewer.client.event(({ data }) => data.viewportWidth === 500 && data.height === 400);
    await task.call('close_tab', { pageIndex: 1 });
    assert.equal((await viewer.sees('red')).width, 900);
  });

  test("a subscription to all tasks covers later ones, and a task's own wins over it", async (t) => {
    const first = await world.open(painted('red'));
    const viewer = await visitor(t, world, first);
    await viewer.call('subscribe', FRAMES);
    await viewer.client.call(undefined, 'subscribe', { ...FRAMES, frames: { maxFps: 2, maxSize: 300 } });
    const later = await world.open(painted('yellow'));
    const thumbnail = await viewer.sees('yellow', later.id);
    assert.deepEqual([thumbnail.width, thumbnail.height, thumbnail.viewportWidth], [300, 200, 900]);
    assert.equal((await viewer.sees('red')).width, 900);
  });

  test('a viewer that does not read gets few frames, holds up nobody, and then sees the present', async (t) => {
    const task = await world.open(ANIMATED);
    const [slow, quick] = [await visitor(t, world, task), await visitor(t, world, task)];
    await slow.call('subscribe', FRAMES);
    slow.client.socket.pause();
    await quick.call('subscribe', FRAMES);
    await quick.client.event(() => quick.frames().length >= 15);
    await task.call('navigate', { url: world.site.page(painted('green')) });
    await quick.sees('green');
    slow.client.socket.resume();
    await slow.sees('green');
    assert.ok(slow.frames().length <= 6, `${slow.frames().length} frames`);
  });

  test('watching changes nothing that the task gets', async (t) => {
    const task = await world.open(ANIMATED);
    const viewer = await visitor(t, world, task);
    await viewer.call('subscribe', FRAMES);
    for (const [width, colour] of [[640, 'red'], [820, 'green']]) {
      await task.call('navigate', { url: world.site.page(`${ANIMATED}${painted(colour)}<script>onclick = () => console.log(innerWidth)</script>`) });
      await viewer.sees(colour);
      await task.call('set_viewport', { width, height: 500 });
      const { screenshot, logs } = await task.act('click', { coordinate: '300,300' });
      const picture = await decode(screenshot);
      assert.deepEqual([picture.width, picture.colour(300, 300), logs], [width, colour, String(width)]);
    }
  });

  test('frames and commands are sent only to those who name them', async (t) => {
    const task = await world.open(painted('red'));
    const viewer = await visitor(t, world, task);
    const { events } = await viewer.call('subscribe');
    assert.deepEqual(['console', 'human_input', 'frame', 'command_started'].map((kind) => events.includes(kind)), [true, true, false, false]);
    await viewer.fails('INVALID_ARGUMENT', 'subscribe', { frames: { maxFps: 5 } });
    await viewer.fails('INVALID_ARGUMENT', 'subscribe', { ...FRAMES, frames: { maxFps: 0 } });

    await viewer.call('subscribe', { events: ['command_started', 'command_finished'] });
    const waiting = task.send('wait_for_new_tab', { timeoutMs: 60_000 });
    await viewer.client.event(({ event }) => event === 'command_started');
    const status = await viewer.call('get_task_status');
    assert.deepEqual([status.running[0].method, status.history.at(-1).method, status.tabs[0].url], ['wait_for_new_tab', 'navigate', task.url]);
    await viewer.call('cancel_command');
    await waiting;
    await task.fails('STALE_ELEMENT', 'switch_tab', { pageIndex: 7 });
    const { data } = await viewer.client.event((event) => event.data.entry?.method === 'switch_tab');
    assert.deepEqual([data.entry.ok, data.entry.errorCode], [false, 'STALE_ELEMENT']);
    assert.deepEqual((await viewer.call('get_task_status')).running, []);
  });
});
