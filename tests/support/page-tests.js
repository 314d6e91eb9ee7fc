// Short forms for tests that only read and operate one page. They share a task, since a new window is slow to open.
import assert from 'node:assert/strict';
import { forEachTarget } from './suite.js';

function pageOf(world) {
  const task = world.client.task('keeper');
  const page = {
    browser: world.browser,
    wire: world.wire,
    ok: task.call,
    fails: task.fails,
    send: task.send,
    run: async (body) => (await task.call('execute_js', { body })).result,
    /** The URL of a page with this HTML, on the other origin if `foreign`. */
    serve: (html, { foreign, headers } = {}) => world.site.page(html, { headers, origin: foreign ? world.site.b : world.site.a }),
    show: (html, options) => task.call('navigate', { url: page.serve(html, options), waitUntil: 'load' }),
    click: (selector, params) => task.call('click_element_by_selector', { selector, ...params }),
    text: async (selector) => (await task.call('get_element_text', { selector })).text,
    title: async () => (await task.call('get_title')).title,
    /** Takes a snapshot of the whole page, and gives the index on the first line with this text. */
    async indexOf(fragment) {
      const { text } = await task.call('get_browser_state', { viewportExpansion: -1 });
      const line = text.split('\n').find((each) => /^\t*\[/.test(each) && each.includes(fragment));
      assert.ok(line, `no control with ${fragment} in\n${text}`);
      return Number(/\d+/.exec(line)[0]);
    },
  };
  return page;
}

/** Calls `define(test)` for each target, where a test's body gets the page. */
export function pageTests(title, define, options) {
  forEachTarget(title, (world) => define((name, body) => world.test(name, () => body(pageOf(world)))), options);
}
