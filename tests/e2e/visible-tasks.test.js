import assert from 'node:assert/strict';
import { describe, test } from 'node:test';
import { startDisplay } from '../support/display.js';
import { startService, TARGETS } from '../support/service.js';
import { startSite } from '../support/site.js';

const PAGE = `<style>#menu a { display: none } #menu:hover a { display: block } #knob { width: 50px; height: 50px; margin-top: 99px }</style>
  <div id="menu" onmouseleave="log.push('left')" style="width:200px">Menu<a href="#" onclick="log.push('chosen')">Item</a></div>
  <div id="knob" onpointerdown="setPointerCapture(event.pointerId)" onpointerup="log.push('dropped at ' + event.offsetX)"></div><script>const log = []</script>`;

// The display's own pointer rests in its middle, over any window that is there.
for (const { browser, wire, name } of TARGETS) {
  describe(`visible tasks [${name}]`, { timeout: 600_000 }, () => {
    test('a drag and a hover last while another task clicks', async (context) => {
      const display = await startDisplay();
      const site = await startSite();
      const service = await startService({ args: ['--browser', browser, '--wire', wire], env: display.env });
      context.after(async () => {
        await service.stop();
        site.close();
        display.close();
      });
      const client = await service.connect();
      const [task, other] = [client.task(), client.task()];
      for (const each of [task, other]) assert.equal((await each.call('start')).browser.headless, false);
      await other.call('navigate', { url: site.page('<button>Go</button>') });
      const interrupt = () => other.call('click_element_by_selector', { selector: 'button' });
      for (let round = 0; round < 2; round++) {
        await task.call('navigate', { url: site.page(PAGE) });
        await interrupt();
        await Promise.all([task.call('drag_element_by_index', { selector: '#knob', offset: { x: 200, y: 0 } }), interrupt()]);
        await task.call('hover_element_by_index', { selector: '#menu' });
        await interrupt();
        await task.call('click_element_by_selector', { selector: '#menu a' });
        assert.deepEqual((await task.call('execute_js', { body: 'log' })).result, ['dropped at 225', 'chosen']);
      }
    });
  });
}
