import assert from 'node:assert/strict';
import { forEachTarget } from '../support/suite.js';

const broken = `function broken() { throw new Error('overridden') }`;
const breakMethods = (owners) => `for (const owner of [${owners}]) {
  const names = Object.getOwnPropertyNames(owner).filter((name) => typeof Object.getOwnPropertyDescriptor(owner, name).value === 'function');
  for (const name of names) if (name !== 'constructor') doomed.push([owner, name]);
}`;
const BREAK = 'for (let i = 0; i < doomed.length; i++) doomed[i][0][doomed[i][1]] = broken';
const NAMES = 'matches closest parentElement parentNode children childNodes firstChild tagName localName id style contains getAttribute hasAttribute querySelectorAll getBoundingClientRect getClientRects shadowRoot assignedSlot textContent innerText isConnected scrollIntoView nextElementSibling';
const DOCUMENT_NAMES = 'body title documentElement activeElement scrollingElement readyState createRange createElementNS evaluate getElementById querySelector querySelectorAll getAnimations fonts hidden contentType';

/** What comes before a form that must still work. */
const ODDITIES = {
  'declares globals of its own': `<script>function Map() {} function Set() {} function Element() {} function URL() {} function Worker() {} function HTMLInputElement() {}
    var performance = 0, crypto, CSS, navigation, length = 0, innerHeight = 9000, scrollX = 900, scrollY = 900, MouseEvent, Reflect = 0, Proxy = 0</script>`,
  'patches prototypes as old libraries do': `<script>Array.prototype.reduce = function () { return this.length > 1 ? this : this[0] };
    Array.prototype.entries = function () { return this }; Array.prototype.toJSON = Object.prototype.toJSON = undefined; Array.from = (value) => [value];
    delete Array.prototype.flatMap; delete Array.prototype.findLast; delete Array.prototype.at; delete String.prototype.replaceAll; delete Promise.prototype.finally;
    Function.prototype.bind = function () { return this }; Object.prototype.extend = function () {}</script>`,
  'breaks the methods of built-in types': `<script>${broken}; const doomed = [];
    ${breakMethods('Array.prototype, Map.prototype, Set.prototype, WeakMap.prototype, WeakSet.prototype, Promise.prototype, String.prototype, Math')}; ${BREAK}</script>`,
  "names its forms after the document's members": DOCUMENT_NAMES.split(' ').map((name) => `<form name="${name}"></form>`).join(''),
};

const PICTURE = `data:image/svg+xml,${encodeURIComponent('<svg xmlns="http://www.w3.org/2000/svg" width="200" height="100"><rect width="200" height="100"/></svg>')}`;
const DRAWING = `<svg xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink" width="300" height="120">
  <text y="20">Plan</text><a xlink:href="#hall"><text y="50">Hall</text></a></svg>`;

forEachTarget('odd pages', (world) => {
  const { test } = world;
  const call = (method, params) => world.client.call('keeper', method, params);
  const open = (url, waitUntil = 'load') => call('navigate', { url, waitUntil });
  const show = (html, options) => open(world.site.page(html, options));
  const snapshot = async () => (await call('get_browser_state')).text;
  const click = (selector) => call('click_element_by_selector', { selector });
  const fill = (selector, text) => call('input_text_by_selector', { selector, text });
  const text = async (selector) => (await call('get_element_text', { selector })).text;
  const evaluate = async (body) => (await call('execute_js', { body })).result;

  for (const [what, oddity] of Object.entries(ODDITIES)) {
    test(`commands work on a page that ${what}, in a form whose fields shadow its members`, async () => {
      await show(`<title>Order</title>${oddity}<form onclick="0">${NAMES.split(' ').map((name) => `<input type="hidden" name="${name}">`).join('')}
        <label>Name <input id="field"></label><select id="size"><option>S<option>L</select><button type="button" id="save">Save</button></form>
        <p id="out">New</p><iframe srcdoc="Framed"></iframe><div style="height:3000px"></div>
        <script>save.onclick = () => setTimeout(() => (out.textContent = 'Saved ' + field.value + size.value), 200)</script>`);
      assert.match(await snapshot(), /\[\d+\]<button[^>]*>Save\/>[^]*<iframe frame='1'/);
      await fill('label=Name', 'Ada');
      await call('select_dropdown_option', { selector: '#size', text: 'L' });
      assert.equal((await click('form >> role=button[name=Save]')).settled, true);
      assert.equal(await text('xpath=//p'), 'Saved AdaL');
      assert.match(await text('form:has(select)'), /Name/);
      assert.match((await call('extract_markdown')).markdown, /Save[^]*Saved/);
      assert.equal((await call('get_form_state')).fields[0].value, 'Ada');
      assert.ok((await call('scroll', { down: true })).distance > 0);
      assert.equal((await call('get_title')).title, 'Order');
    });
  }

  test('a page is told of a mouse', async () => {
    await show(`<style>button { display: none } @media (hover: hover) and (pointer: fine) and (any-hover: hover) { div:hover button { display: block } }</style>
      <div>Menu<button onclick="textContent = 'Chosen'">Item</button></div>`);
    await call('hover_element_by_index', { selector: 'div' });
    await click('button');
    assert.equal(await text('button'), 'Chosen');
  });

  test('a document whose scripts are disabled is filled and followed', async () => {
    const form = (query) => `<form action="/ok"><input name="${query}"><button>Send</button></form>`;
    await show(`<iframe sandbox="allow-forms" src="${world.site.page(form('framed'))}"></iframe>`);
    await fill('iframe >> input', 'a');
    assert.equal((await click('iframe >> button')).settled, true);
    await call('wait_for_element', { selector: 'iframe >> text=ok' });
    await show(form('top'), { headers: { 'content-security-policy': 'sandbox allow-forms' } });
    await fill('input', 'b');
    assert.equal((await click('button')).settled, true);
    await call('wait_for_element', { selector: 'text=ok' });
    assert.deepEqual(world.site.requests.filter((url) => url.startsWith('/ok?')), ['/ok?framed=a', '/ok?top=b']);
  });

  test('a frame that has no document yet is named, and not waited for', async () => {
    await open(world.site.page(`<p>Here</p><iframe src="/hang"></iframe><div style="height:20000px"></div><iframe loading="lazy" src="/ok"></iframe>`), 'domcontentloaded');
    assert.match(await snapshot(), /Here[^]*frame\[1\] could not be read/);
    const { frames } = await call('list_frames');
    assert.deepEqual(frames.slice(1).map(({ readError }) => readError), Array(2).fill('the frame has not loaded yet'));
  });

  test("an image map's areas are listed and clicked", async () => {
    await show(`<div style="height:2000px"></div><img src="${PICTURE}" usemap="#rooms" alt="Plan"><map name="rooms" onclick="out.append(event.target.alt); return false">
      <area coords="0,0,50,50" alt="Hall" href="#"><area shape="poly" coords="100,0,200,0,200,100" alt="Attic" href="#"><area shape="circle" coords="70,70,20" alt="Well" href="#"></map><p id="out"></p>`);
    const [, index] = /\[(\d+)\]<area >Attic/.exec((await call('get_browser_state', { viewportExpansion: -1 })).text);
    await call('click_element_by_index', { index });
    await click('role=link[name=Well]');
    await click('text=Hall');
    assert.equal(await text('#out'), 'AtticWellHall');
  });

  test('documents in object and embed are read and used, or named as unread', async () => {
    const inner = world.site.page(`<button onclick="textContent = 'Pressed'">Inner</button>`);
    await show(`<object data="${inner}">Unseen</object><embed src="${inner}"><embed src="${world.site.page('Far', { origin: world.site.b })}"><object data="/missing">Fallback</object>`);
    await click('object >> nth=0 >> button');
    await click('embed >> nth=0 >> button');
    const lines = await snapshot();
    assert.match(lines, /<embed [^>]*unread='true'[^]*Fallback[^]*Pressed[^]*Pressed/);
    assert.doesNotMatch(lines, /Unseen/);
  });

  test('SVG, XML, text and picture documents are read', async () => {
    await open(world.site.file(DRAWING, 'image/svg+xml'));
    assert.match(await snapshot(), /Plan\n\[\d+\]<a >Hall/);
    await click('role=link[name=Hall]');
    assert.equal(await evaluate('location.hash'), '#hall');
    await open(world.site.file('<feed><title>First</title></feed>', 'application/xml'));
    assert.match(await snapshot(), /title>First/);
    assert.match((await call('extract_markdown')).markdown, /First/);
    await open(world.site.file('Plain words', 'text/plain'));
    assert.equal(await snapshot(), 'Plain words');
    await open(world.site.file(Buffer.from('R0lGODlhAQABAAAAACwAAAAAAQABAAACAkQBADs=', 'base64'), 'image/gif'));
    assert.match(await snapshot(), /^<(img |document type='image\/gif' unread)/);
  });

  test('each way to be editable is listed and filled', async () => {
    const editors = [`<p>Old</p><script>document.designMode = 'on'</script>`, '<div contenteditable="plaintext-only">Old</div>'];
    const buffered = `<div id="editor">Old</div><script>const context = (editor.editContext = new EditContext({ text: 'Old' }));
      context.ontextupdate = () => (editor.textContent = context.text)</script>`;
    if (await evaluate('"EditContext" in window')) editors.push(buffered);
    for (const html of editors) {
      await show(html);
      const [, index] = /\[(\d+)\]<\w+ editable='true'>Old/.exec(await snapshot());
      await call('input_text', { index, text: 'New' });
      assert.equal(await evaluate('document.body.innerText.trim()'), 'New');
    }
    await show(`<iframe srcdoc="" onload="contentDocument.designMode = 'on'"></iframe>`);
    await fill('iframe >> body', 'New');
    assert.equal(await evaluate('frames[0].document.body.innerText.trim()'), 'New');
  });

  test('a field in a closed shadow root is typed into', async () => {
    const field = `<input style="width:200px;height:50px" oninput="document.title = value">`;
    const hosts = [`<div id="host"></div><script>host.attachShadow({ mode: 'closed' }).innerHTML = '${field}'</script>`, `<div><template shadowrootmode="closed">${field}</template></div>`];
    for (const html of hosts) {
      await show(html);
      await call('browser_action', { action: 'click', coordinate: '50,30' });
      await call('browser_action', { action: 'type', text: 'Ada' });
      assert.equal(await evaluate('document.title'), 'Ada');
    }
  });

  test('a page that nests deeper than a stack is read', async () => {
    // Chrome's own layout crashes on so many blocks.
    await show(`<button onclick="textContent = 'Pressed'">Top</button><script>let inner = document.body;
      for (let i = 0; i < 5000; i++) inner = inner.appendChild(document.createElement('${world.browser === 'chrome' ? 'span' : 'div'}'));
      inner.append('Bottom')</script>`);
    await click('text=Top');
    assert.match(await snapshot(), /Pressed[^]*Bottom/);
    assert.match((await call('extract_markdown')).markdown, /Bottom/);
    assert.equal((await call('get_element_count', { selector: 'text=Bottom' })).count, 1);
  });
});
