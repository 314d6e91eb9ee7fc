// A click reaches the element that was meant, once, or the command fails.
import assert from 'node:assert/strict';
import { pageTests } from '../support/page-tests.js';

const VIRTUAL_LIST = (row) => `<div id=pane style="height:150px;overflow:auto;position:relative"><div style="height:3000px"></div></div><script>
  const rows = Array.from({ length: 15 }, () => pane.appendChild(document.createElement('div')));
  for (const row of rows) row.innerHTML = '${row}';
  (pane.onscroll = () => rows.forEach((row, i) => {
    const number = Math.max(0, Math.floor(pane.scrollTop / 30) - 2) + i;
    row.style = 'position:absolute;height:30px;top:' + number * 30 + 'px';
    row.firstChild.textContent = 'Row ' + number;
  }))();
  onclick = (event) => document.title += event.target.parentElement.firstChild.textContent</script>`;

pageTests('evidence of clicks', (test) => {
  test('a row that scrolling recycles is found again by its words', async (page) => {
    await page.show(VIRTUAL_LIST('<button></button>'));
    await page.ok('click_element_by_text', { text: 'Row 9', exact: true });
    assert.equal(await page.title(), 'Row 9');
  });

  test('an index is stale once its element shows another record', async (page) => {
    for (const [row, line] of [['<button></button>', 'Row 2'], ['<span></span><button>Delete</button>', 'Delete']]) {
      await page.show(VIRTUAL_LIST(row));
      const index = await page.indexOf(line);
      await page.run('pane.scrollTop = 300; await new Promise((done) => pane.addEventListener("scroll", done)); return 0');
      await page.fails('STALE_ELEMENT', 'click_element_by_index', { index });
      await page.ok('get_browser_state', { viewportExpansion: -1 });
      await page.fails('STALE_ELEMENT', 'click_element_by_index', { index });
      assert.equal(await page.title(), '');
    }
  });

  test('an index outlasts a label that its control changes itself', async (page) => {
    await page.show(`${'<button onclick="textContent = Number(textContent) + 1">0</button>'.repeat(3)}<button onclick="textContent = textContent === 'Play' ? 'Pause' : 'Play'">Play</button>`);
    const [counter, player] = [await page.indexOf('0'), await page.indexOf('Play')];
    for (const index of [counter, player, counter, player, player]) await page.ok('click_element_by_index', { index });
    assert.equal(await page.text('body'), '200Pause');
  });

  test('the next page is never pressed', async (page) => {
    const button = (text, handler) => `<button style="width:300px;height:200px" onclick="${handler}">${text}</button>`;
    const next = page.serve(`<title>next</title>${button('Erase', '')}<script>for (const type of ['mousedown', 'mouseup', 'click']) addEventListener(type, () => document.title = 'pressed', true)</script>`);
    for (let delay = 0; delay < 48; delay += 4) {
      await page.show(`${button('Save', 'sessionStorage.saved = 1')}<script>sessionStorage.saved = 0</script>`);
      await page.ok('execute_js', { body: `setTimeout(() => location = '${next}', ${delay}), 0`, settle: false });
      const reply = await page.send('click_element_by_text', { text: 'Save', timeoutMs: 0 });
      await page.ok('wait_for_function', { expression: 'document.title !== ""' });
      const [title, saved] = await page.run('[document.title, sessionStorage.saved === "1"]');
      assert.equal(title, 'next');
      if (!reply.data.outcomeUnknown) assert.equal(reply.ok, saved, reply.msg);
    }
  });

  test('a target that the press itself moves gets its click, once', async (page) => {
    const form = `<input onblur="m.hidden = false"><p id=m hidden style="height:60px">Fine</p><div><button>Save</button></div>
      <script>for (const type of ['mousedown', 'mouseup', 'click']) addEventListener(type, (event) => document.title += ' ' + type + event.target.tagName)</script>`;
    for (const byPoint of [false, true]) {
      await page.show(form);
      await page.ok('input_text_by_selector', { selector: 'input', text: 'a' });
      const { x, y } = await page.ok('get_element_box', { selector: 'button' });
      await (byPoint ? page.ok('browser_action', { action: 'click', coordinate: `${Math.round(x + 9)},${Math.round(y + 9)}` }) : page.click('button'));
      assert.equal(await page.title(), 'mousedownBUTTON mouseupBUTTON clickBUTTON');
    }
  });

  test('a control that answers the press needs no click, and one that awaits it does', async (page) => {
    const veil = '<div id=veil hidden style="position:fixed;inset:0"></div>';
    await page.show(`<button onmousedown="veil.hidden = false; document.title += 'open'; event.preventDefault()">Menu</button>${veil}`);
    await page.click('button');
    assert.equal(await page.title(), 'open');
    await page.show(`<button aria-haspopup=menu onclick="0" onfocus="veil.hidden = false; document.title += 'open'">Menu</button>${veil}`);
    await page.click('button');
    assert.equal(await page.title(), 'open');
    for (const type of ['focus', 'pointerup', 'mouseup']) {
      await page.show(`<p tabindex=0 onclick="0" on${type}="document.title += 'chosen'; outerHTML = '<input>'">Add</p>`);
      await page.click('p');
      assert.equal(await page.title(), 'chosen');
    }
    await page.show(`<button onfocus="veil.hidden = false" onclick="document.title = 'saved'">Save</button>${veil}`);
    const data = await page.fails('ELEMENT_OBSCURED', 'click_element_by_selector', { selector: 'button', timeoutMs: 100 });
    assert.deepEqual([data.actionExecuted, await page.title()], [true, '']);
  });

  test('a frame that its own button removes has been clicked, and so has an embedded document', async (page) => {
    const inner = page.serve(`<body style="margin:0"><button style="width:99px;height:99px" onclick="parent.postMessage('done', '*')">Close</button>`, { foreign: true });
    const listener = `<script>onmessage = (event) => { document.title += event.data; f.remove() }</script>`;
    await page.show(`<iframe id=f src="${inner}"></iframe>${listener}`);
    await page.click('iframe >> button');
    await page.ok('wait_for_function', { expression: 'document.title === "done"' });
    const shadow = `<div id=f></div><script>f.attachShadow({ mode: 'closed' }).innerHTML = '<iframe src="${inner}"></iframe>'</script>`;
    for (const markup of [`<embed id=f type=text/html src="${inner}">`, shadow]) {
      await page.show(`${markup.replaceAll(inner, page.serve(`<body style="margin:0"><button style="width:99px;height:99px" onclick="parent.postMessage('done', '*')">Close</button>`))}${listener}`);
      await page.ok('mouse_click', { x: 50, y: 50 });
      await page.ok('wait_for_function', { expression: 'document.title === "done"' });
    }
  });

  test('a click that leads to an error page, or away from a frame, is known to have arrived', async (page) => {
    await page.show('<a href="http://127.0.0.1:9/">Nowhere</a>');
    await page.click('a');
    const next = page.serve('<title>Next</title>');
    for (const target of ['_self', '_top']) {
      await page.show(`<iframe src="${page.serve(`<a href="${next}" target=${target}>On</a>`, { foreign: true })}"></iframe>`);
      await page.click('iframe >> a');
    }
    assert.equal(await page.title(), 'Next');
  });

  test('holds modifiers during a click, and no longer', async (page) => {
    await page.show(`<button style="width:99px;height:99px" onclick="document.title += ' ' + [event.shiftKey, event.altKey, event.ctrlKey].map(Number).join('')">Go</button>`);
    await page.click('button', { modifiers: ['Shift', 'alt'] });
    await page.ok('mouse_click', { x: 50, y: 50, modifiers: ['Control'] });
    await page.click('button', { modifiers: ['Shift'], mode: 'js' });
    await page.click('button');
    assert.equal(await page.title(), '110 001 100 000');
    await page.fails('INVALID_ARGUMENT', 'click_element_by_selector', { selector: 'button', modifiers: ['Hyper'] });
  });

  test('a link that is clicked with a modifier opens its tab', async (page) => {
    await page.show(`<a href="${page.serve('<title>Beside</title>')}">Open</a>`);
    const { newTab } = await page.click('a', { modifiers: [process.platform === 'darwin' ? 'Meta' : 'Control'] });
    assert.equal(newTab.title, 'Beside');
    await page.ok('close_tab', { pageIndex: newTab.index });
  });
});
