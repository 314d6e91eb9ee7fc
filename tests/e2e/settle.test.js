import assert from 'node:assert/strict';
import { test } from 'node:test';
import { activityPage, ENDLESS_ACTIVITY, LATE_ACTIVITY } from '../support/activity.js';
import { colourAt } from '../support/pixels.js';
import { forEachTarget } from '../support/suite.js';

forEachTarget('settling', (world) => {
  const visit = async (url) => {
    const task = world.client.task('keeper');
    await task.call('navigate', { url, waitUntil: 'load' });
    return task;
  };
  const click = (task, params) => task.act('click', { coordinate: '450,300', ...params });

  for (const [name, make] of Object.entries({ ...LATE_ACTIVITY, ...ENDLESS_ACTIVITY })) {
    test(`the picture shows the finished page with ${name}`, async () => {
      const task = await visit(make(world.site));
      const reply = await click(task);
      assert.deepEqual([await colourAt(reply.screenshot), reply.settled, reply.pending], ['green', true, undefined]);
      assert.equal((await task.call('get_title')).title, 'done 1');
    });
  }

  test('an action without a picture waits too, for what the next frame starts as well', async () => {
    const observed = `new ResizeObserver(() => clicks && fetch('/ok?delay=200').then(finish)).observe(noise);`;
    for (const url of [world.site.page(activityPage(`noise.style.width = '99px'`, observed)), LATE_ACTIVITY['import()'](world.site)]) {
      const task = await visit(url);
      assert.equal((await task.call('mouse_click', { x: 450, y: 300 })).settled, true);
      assert.equal((await task.call('get_title')).title, 'done 1');
    }
  });

  test('work that was already going on is not waited for', async () => {
    // The earlier work ends only when the test says so, and each step of it would otherwise be awaited.
    const earlier = `(async () => { for (;;) { await sleep(30); await fetch('/ok?delay=900'); } })();`;
    const task = await visit(world.site.page(activityPage('finish();', earlier)));
    const count = () => world.site.requests.filter((path) => path === '/ok?delay=900').length;
    const before = count();
    assert.equal((await click(task)).settled, true);
    assert.ok(count() - before <= 2, 'the poller went round while the action waited');
  });

  test('loops that the action starts do not keep it from settling', async () => {
    const loops = `setInterval(tick, 20); (function again() { setTimeout(again, 50); })(); (function frame() { requestAnimationFrame(frame); })(); setTimeout(() => go.remove(), 60000); finish();`;
    const reply = await click(await visit(world.site.page(activityPage(loops))));
    assert.deepEqual([reply.settled, await colourAt(reply.screenshot)], [true, 'green']);
  });

  test('work that never ends is named after 5 s', async () => {
    const reply = await click(await visit(world.site.page(activityPage(`fetch('/hang?token=1')`))));
    assert.deepEqual([reply.settled, reply.pending, await colourAt(reply.screenshot)], [false, ['request /hang'], 'red']);
  });

  test('settle:false answers at once, and settle:"dom" waits for an interval', async () => {
    const skipped = await click(await visit(world.site.page(activityPage(`await fetch('/hang')`))), { settle: false });
    assert.deepEqual([skipped.settled, skipped.pending], [false, undefined]);
    const steps = `let left = 12; const timer = setInterval(() => { tick(); if (--left === 0) { clearInterval(timer); finish(); } }, 50);`;
    const still = await click(await visit(world.site.page(activityPage(steps))), { settle: 'DOM' });
    assert.deepEqual([still.settled, await colourAt(still.screenshot)], [true, 'green']);
  });

  test('work in a frame is waited for, on either origin', async () => {
    for (const origin of [world.site.a, world.site.b]) {
      const inner = world.site.page(activityPage(`await fetch('/ok?delay=200'); finish();`), { origin });
      const task = await visit(world.site.page(`<iframe src="${inner}" style="position:fixed;left:200px;top:200px;border:9px solid"></iframe>`));
      assert.equal(await colourAt((await click(task)).screenshot), 'green');
    }
  });

  test('an image that the action adds is waited for', async () => {
    const image = world.site.file('<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"><rect width="9" height="9" fill="green"/></svg>', 'image/svg+xml');
    const reply = await click(await visit(world.site.page(activityPage(`go.style.backgroundImage = 'url(${image}?delay=300)'`))));
    assert.equal(await colourAt(reply.screenshot), 'green');
  });

  test('the hooks leave the page as it would be', async () => {
    const checks = `
      const seen = [setTimeout.name, fetch.length, new MessageChannel() instanceof MessageChannel, WebSocket.OPEN];
      onunhandledrejection = () => seen.push('unhandled');
      fetch('http://[');
      clearInterval(setTimeout(() => seen.push('cancelled')));
      setTimeout(function (first, second) { seen.push(this === window, first + second); }, 50, 1, 2);
      await sleep(100);
      document.title = seen.join();`;
    const task = await visit(world.site.page(activityPage(checks), { headers: { 'content-security-policy': "default-src 'self' 'unsafe-inline'; require-trusted-types-for 'script'" } }));
    await click(task);
    assert.equal((await task.call('get_title')).title, 'setTimeout,1,true,1,unhandled,true,3');
  });
});
