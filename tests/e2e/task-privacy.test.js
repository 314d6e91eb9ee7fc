// What one task holds or fetches must not reach another in the same browser.
import assert from 'node:assert/strict';
import { forEachTarget } from '../support/suite.js';

const EDITOR = `<textarea id=from>first words</textarea><textarea id=to></textarea><p id=rich><b>bold</b> text</p><div id=editor contenteditable>.</div>
  <button id=copy onclick="navigator.clipboard.writeText(from.value)">Copy</button>
  <script>const pasted = []; addEventListener('paste', (event) => pasted.push(event.clipboardData.getData('text')))</script>`;

forEachTarget('task privacy', (world) => {
  const { test } = world;
  const read = async (task, body) => (await task.call('execute_js', { body })).result;

  async function copy(task, text) {
    await task.call('input_text_by_selector', { selector: '#from', text });
    for (const key of ['Control+a', 'Control+c']) await task.call('press_key', { key });
  }

  async function paste(task, key = 'Control+v') {
    await read(task, 'to.value = ""');
    await task.call('click_element_by_selector', { selector: '#to' });
    await task.call('press_key', { key });
    return read(task, 'to.value');
  }

  test('each task pastes only what it has copied', async () => {
    // Without user contexts, only plain tasks share a browser.
    const kind = { isolated: world.wire === 'bidi' };
    const [a, b] = [await world.open(EDITOR, kind), await world.open(EDITOR, kind)];
    await copy(a, 'of task A');
    assert.deepEqual([await paste(b), await paste(b, 'Shift+Insert'), await paste(a)], ['', '', 'of task A']);
    await b.call('click_element_by_selector', { selector: '#copy' });
    await a.call('navigate', { url: world.site.page(EDITOR, { origin: world.site.b }) });
    assert.deepEqual([await paste(a), await paste(b)], ['of task A', 'first words']);
    assert.deepEqual([await read(a, 'pasted'), await read(b, 'pasted.filter(Boolean)')], [['of task A'], ['first words']]);

    await a.call('click_element_by_selector', { selector: '#rich' });
    await read(a, 'getSelection().selectAllChildren(rich)');
    await a.call('press_key', { key: 'Control+c' });
    await copy(b, 'of task B');
    await a.call('click_element_by_selector', { selector: '#editor' });
    await a.call('press_key', { key: 'Control+v' });
    assert.match(await read(a, 'editor.innerHTML'), /<b>bold<\/b>( |&nbsp;)text/);
  });

  test('a page that may read the clipboard gets that of its own task', async () => {
    const [a, b] = [await world.open(EDITOR, { isolated: true }), await world.open(EDITOR, { isolated: true })];
    for (const task of [a, b]) await task.call('grant_permissions', { permissions: ['clipboard-read'] });
    await copy(a, 'of task A');
    assert.equal(await read(b, 'navigator.clipboard.readText()'), '');
    await copy(b, 'of task B');
    await a.call('reload');
    assert.equal(await read(a, 'navigator.clipboard.readText()'), 'of task A');
  });

  test('a held key stays in its task, and does not outlast it', async () => {
    const html = '<input><script>const seen = []; onclick = onkeydown = (event) => event.key === "Shift" || seen.push(event.shiftKey)</script>';
    const [a, b] = [await world.open(html), await world.open(html)];
    const click = (task) => task.call('click_element_by_selector', { selector: 'input' });
    await a.call('key_down', { key: 'Shift' });
    await click(b);
    await b.call('press_key', { key: 'x' });
    await b.call('press_key', { key: 'Shift' });
    await click(a);
    assert.deepEqual(await read(a, 'seen'), [true]);
    await a.call('close');
    await click(b);
    assert.deepEqual(await read(b, 'seen'), [false, false, false]);
  });

  let guarded = 0;
  /** A page that needs credentials, and that the browser may cache. */
  const guardedPage = () =>
    world.site.route(`/guarded${++guarded}/page`, (request, response) => {
      const allowed = request.headers.authorization === `Basic ${btoa('ann:p@ss')}`;
      const headers = allowed ? { 'cache-control': 'max-age=600' } : { 'www-authenticate': `Basic realm=r${guarded}` };
      response.writeHead(allowed ? 200 : 401, { 'content-type': 'text/html', ...headers }).end(`<title>${allowed ? 'private' : 'refused'}</title>`);
    });

  async function titleAt(task, url) {
    await task.call('navigate', { url });
    return (await task.call('get_title')).title;
  }

  test("a page fetched with one task's credentials is not served to another from a cache", async () => {
    for (const kind of [{}, { isolated: true }]) {
      const [a, b, url] = [await world.start(kind), await world.start(kind), guardedPage()];
      // Its wrong password declines the browser's prompt.
      const stranger = (task) => task.call('set_credentials', { username: 'bob', password: 'wrong', origin: world.site.b });
      await a.call('set_credentials', { username: 'ann', password: 'p@ss', origin: world.site.a });
      await stranger(b);
      assert.equal(await titleAt(a, url), 'private');
      assert.notEqual(await titleAt(b, url), 'private');
      await a.call('close');
      const later = await world.start(kind);
      await stranger(later);
      assert.notEqual(await titleAt(later, url), 'private');
    }
  });

  test('a password in a URL logs in one task', async () => {
    const [a, b, url] = [await world.start(), await world.start(), guardedPage()];
    await b.call('set_credentials', { username: 'bob', password: 'wrong', origin: world.site.b });
    assert.equal(await titleAt(a, url.replace('//', '//ann:p%40ss@')), 'private');
    assert.notEqual(await titleAt(b, `${url}?other`), 'private');
  });

  test('the next browser on the profile has no private page in its cache', async () => {
    const url = guardedPage();
    const a = await world.start({ profile: 'cached' });
    await a.call('set_credentials', { username: 'ann', password: 'p@ss', origin: world.site.a });
    assert.equal(await titleAt(a, url), 'private');
    await a.call('close', { closeBrowser: true });
    world.site.route(new URL(url).pathname, (_, response) => response.writeHead(200, { 'content-type': 'text/html' }).end('<title>public</title>'));
    const b = await world.start({ profile: 'cached' });
    assert.equal(await titleAt(b, url), 'public');
    await b.call('close', { closeBrowser: true });
  });
});
