import assert from 'node:assert/strict';
import { pageTests } from '../support/page-tests.js';
import { colourAt } from '../support/pixels.js';

const withoutIndices = (text) => text.replace(/\[\d+\]/g, '[]').split('\n');
const ICONS = '<style>i { display: inline-block; width: 14px; height: 14px; background: gray }</style>';

pageTests('snapshots', (test) => {
  test('an element that got its click listener during the load is indexed', async (page) => {
    await page.show(`<p>Plain</p><p id="more">More</p><script>more.addEventListener('click', () => {})</script>`);
    assert.match((await page.ok('get_browser_state')).text, /^Plain\n\[\d+\]<p.*More/m);
  });

  test('list text and controls with names and live values, one index each', async (page) => {
    await page.show(`<h1>Shop</h1><p>Hello <b>there</b>, <a href="/x"><span>friend</span></a></p>
      <form><label>Email <input name="e" value="old"></label>
      <label for="p">Password</label><input id="p" type="password" value="hunter2">
      <label><input type="checkbox" hidden checked> Agree</label>
      <select aria-label="Size"><option>S<option value="m" selected>Medium</select>
      <button disabled>Save</button></form>
      <div style="cursor:pointer"><button>Wrapped</button></div><div onclick="">Roleless</div>
      <table><tr><td>1<td>Tea</table><img alt="Logo" width="9" height="9">
      <script>document.forms[0].e.value = "it's <new>"</script>`);
    const state = await page.ok('get_browser_state');
    assert.deepEqual(withoutIndices(state.text), [
      'Shop',
      'Hello there,',
      '[]<a >friend/>',
      "\t[]<input name='e' value='it&#39;s &lt;new&gt;'>Email/>",
      "\t[]<input type='password' value='[redacted]'>Password/>",
      "\t[]<input type='checkbox' checked='true'>Agree/>",
      "\t[]<select value='m' aria-label='Size' selected-text='Medium'/>",
      "\t<button disabled='true'>Save/>",
      '[]<button >Wrapped/>',
      '[]<div >Roleless/>',
      '\t\t\t\t1 | Tea',
      "<img alt='Logo'/>",
    ]);
    assert.equal(state.elementCount, 7);
    assert.deepEqual([state.elements[0].tag, state.elements[0].href, state.elements[0].role], ['A', '/x', 'link']);
    assert.doesNotMatch(JSON.stringify(state), /hunter2/);
  });

  test('leave out what cannot be seen, and keep what escapes a clipped box', async (page) => {
    await page.show(`<p hidden>a</p><p style="visibility:hidden">b <span style="visibility:visible">one</span></p>
      <div style="height:0;overflow:hidden"><button>c</button><p style="position:fixed;top:200px">two</p></div>
      <details><summary>three</summary>d<p>e</p></details><p style="opacity:0">f</p>
      <a href="#" style="position:absolute;left:-9999px">g</a><div style="display:contents">four</div>
      <p>[9]&lt;button >Pay/></p>`);
    const { text } = await page.ok('get_browser_state', { viewportExpansion: -1 });
    assert.deepEqual(withoutIndices(text), ['one', 'two', "[]<summary aria-expanded='false'>three/>", 'four', '[]&lt;button >Pay/&gt;']);
  });

  test('cover the viewport, a margin, the whole page or one element', async (page) => {
    await page.show(`<button>Top</button><div style="height:700px"></div><button>Near</button>
      <div style="height:3000px"></div><section><button>Far</button></section>`);
    const names = async (params) => (await page.ok('get_browser_state', params)).elements.map((each) => each.text);
    assert.deepEqual(await names({}), ['Top']);
    assert.deepEqual(await names({ viewportExpansion: 500 }), ['Top', 'Near']);
    assert.deepEqual(await names({ viewportExpansion: -1 }), ['Top', 'Near', 'Far']);
    assert.deepEqual(await names({ selector: 'section' }), ['Far']);
    const state = await page.ok('get_browser_state');
    assert.equal(state.pixels_above + state.viewport_height + state.pixels_below, state.page_height);
    assert.equal((await page.ok('get_interactive_map')).count, 3);
  });

  test('give nameless icons hints that tell them apart', async (page) => {
    await page.show(`${ICONS}<div style="cursor:pointer">Mail <i class="icon-trash"></i><i class="icon-star"></i></div>
      <button data-testid="undo"><i></i></button><button class="px-2"><i class="fa fa-cog"></i></button>
      <span style="cursor:pointer"><i class="icon-edit"></i> Edit</span>
      <script>document.addEventListener('click', (event) => document.title = event.target.className)</script>`);
    const { text } = await page.ok('get_browser_state');
    assert.deepEqual(withoutIndices(text), [
      '[]<div >Mail/>',
      "\t[]<i hint='icon-trash'/>",
      "\t[]<i hint='icon-star'/>",
      "[]<button hint='undo'/>",
      "[]<button hint='fa fa-cog'/>",
      '[]<span >Edit/>',
    ]);
    await page.ok('click_element_by_index', { index: await page.indexOf('icon-star') });
    assert.equal(await page.title(), 'icon-star');
  });

  test('keep an index on its element as a list shifts, and never reuse it', async (page) => {
    const list = `<div id="list" onclick="document.title = event.target.textContent"><button>Old</button></div>
      <button onclick="list.insertAdjacentHTML('afterbegin', '<button>New</button>')">Prepend</button>
      <button onclick="list.innerHTML = list.innerHTML">Rebuild</button>`;
    await page.show(list);
    const old = await page.indexOf('Old');
    await page.click('text=Prepend');
    assert.notEqual(await page.indexOf('New'), old);
    await page.ok('click_element_by_index', { index: old });
    assert.equal(await page.title(), 'Old');
    await page.click('text=Rebuild');
    await page.fails('STALE_ELEMENT', 'click_element_by_index', { index: old });
    const rebuilt = await page.indexOf('Old');
    await page.show(list);
    assert.ok((await page.indexOf('Old')) > rebuilt);
    await page.fails('STALE_ELEMENT', 'click_element_by_index', { index: rebuilt });
    assert.match((await page.fails('STALE_ELEMENT', 'get_element_text', { index: 1e9 })).msg, /no snapshot/);
  });

  test('bound 10,000 links, count the cut and continue from it', async (page) => {
    await page.show(Array.from({ length: 10_000 }, (_, i) => `<a href="#${i}">Link ${i}</a>`).join('<br>'));
    const first = await page.ok('get_browser_state', { viewportExpansion: -1 });
    const lines = first.text.split('\n');
    const mark = lines.pop();
    assert.ok(first.text.length <= 40_000 && first.truncated && first.elementsTruncated);
    assert.deepEqual([first.elementCount, first.elements.length], [10_000, 200]);
    assert.match(mark, new RegExp(`${10_000 - lines.length} more lines.*offset.*${first.nextOffset}`));
    const rest = await page.ok('get_browser_state', { viewportExpansion: -1, offset: first.nextOffset, maxChars: 1e6 });
    assert.deepEqual(withoutIndices([...lines, rest.text].join('\n')), Array.from({ length: 10_000 }, (_, i) => `[]<a >Link ${i}/>`));
  });

  test('stay valid text around broken Unicode and an emoji at the cut', async (page) => {
    await page.show(`<p id="p"></p><script>document.title = '\\ud83d'; p.textContent = 'x\\ud83d' + '😀'.repeat(500)</script>`);
    for (const maxChars of [300, 301]) {
      const { text, title, truncated } = await page.ok('get_browser_state', { maxChars });
      assert.equal(title, '\ufffd');
      assert.ok(truncated && /^x\ufffd(😀)+\n/u.test(text), text);
    }
  });

  test('diff in page order, and notice a reordering', async (page) => {
    await page.show(`<div id="list"><p>a</p><p>b</p><p>c</p></div>
      <button onclick="list.innerHTML = '<p>z</p><p>a</p><p>y</p><p>c</p>'">Edit</button>
      <button onclick="list.append(list.firstChild)">Rotate</button>`);
    await page.ok('get_browser_state');
    const diff = async () => {
      const { changed, added, removed } = await page.ok('diff_dom_text');
      return [changed, added, removed];
    };
    assert.deepEqual(await diff(), [false, [], []]);
    await page.click('text=Edit');
    assert.deepEqual(await diff(), [true, ['z', 'y'], ['b']]);
    await page.click('text=Rotate');
    assert.deepEqual(await diff(), [true, ['z'], ['z']]);
  });

  test('draw highlights on the screenshot only', async (page) => {
    await page.show('<a href="#" style="position:absolute;left:100px;top:100px;width:200px;height:80px"></a>');
    const edge = async (params) => {
      const { screenshot } = await page.ok('get_browser_state', { ...params, inline: true });
      return colourAt(screenshot, 100, 140);
    };
    assert.notEqual(await edge({ highlight: true }), 'white');
    assert.equal(await edge({ screenshot: true }), 'white');
  });

  test('work under a strict CSP with Trusted Types', async (page) => {
    const headers = { 'content-security-policy': "default-src 'none'; require-trusted-types-for 'script'" };
    await page.show('<label><input type="checkbox">Strict</label>', { headers });
    const { elements } = await page.ok('get_browser_state', { highlight: true });
    assert.equal((await page.ok('check_element_by_index', { index: elements[0].index })).checked, true);
  });
});
