import assert from 'node:assert/strict';
import { pageTests } from '../support/page-tests.js';

const button = (style = '') => `<button id="b" style="${style}" onclick="document.title += event.isTrusted">Go</button>`;
const gap = (height) => `<div style="height:${height}px"></div>`;
const record = (...types) => `<script>for (const type of ${JSON.stringify(types)}) addEventListener(type, () => document.title += ' ' + type, true)</script>`;

pageTests('pointing', (test) => {
  test('scrolls to a button below the fold of a smooth-scrolling page', async (page) => {
    await page.show(`<style>html { scroll-behavior: smooth }</style>${gap(3000)}${button()}`);
    assert.equal((await page.click('#b')).locator, 'role=button[name="Go"]');
    assert.equal(await page.title(), 'true');
  });

  test('waits until the target is there, visible, enabled, uncovered and still', async (page) => {
    await page.show(`<div id="veil" style="position:fixed;inset:0;z-index:1"></div><script>
      const steps = [
        () => document.body.insertAdjacentHTML('beforeend', '<button id="b" hidden disabled>Go</button>'),
        () => b.hidden = false,
        () => b.disabled = false,
        () => { veil.remove(); b.animate({ translate: '300px' }, { duration: 300, fill: 'forwards' }) },
      ];
      setInterval(() => steps.shift()?.(), 80);
      onclick = (event) => document.title += event.target.id + getComputedStyle(b).translate</script>`);
    await page.click('#b');
    assert.equal(await page.title(), 'b300px');
  });

  test('says what was in the way, and clicks nothing', async (page) => {
    await page.show(`<style>@keyframes slide { to { translate: 600px } }</style><button id="hidden" hidden>a</button><button id="off" disabled>b</button>
      <p><button id="css" style="animation: slide 3s linear infinite">c</button><p><button id="script" style="position:relative">d</button>
      <script>setInterval(() => script.style.left = performance.now() / 5 % 600 + 'px', 10)</script>${record('mousedown')}`);
    const codes = { '#none': 'ELEMENT_NOT_FOUND', '#hidden': 'ELEMENT_HIDDEN', '#off': 'ELEMENT_DISABLED', '#css': 'ACTION_TIMEOUT', '#script': 'ACTION_TIMEOUT' };
    for (const [selector, code] of Object.entries(codes)) {
      const { msg, ...data } = await page.fails(code, 'click_element_by_selector', { selector, timeoutMs: 100 });
      assert.ok(msg.includes(selector) && msg.includes('100 ms') && data.actionExecuted === false, msg);
    }
    assert.equal(await page.title(), '');
  });

  test('names a cover, and goes through it only when a mode asks', async (page) => {
    await page.show(`${button()}<div id="veil" style="position:fixed;inset:0" onclick="document.title += 'veil'">Wait</div>`);
    const { msg, ...data } = await page.fails('ELEMENT_OBSCURED', 'click_element_by_selector', { selector: '#b', timeoutMs: 100 });
    assert.deepEqual([data.coveredBy.id, /id="veil"/.test(msg), await page.title()], ['veil', true, '']);
    assert.equal((await page.click('#b', { mode: 'mouse' })).coveredBy.id, 'veil');
    assert.equal((await page.click('#b', { mode: 'JS' })).mode, 'js');
    assert.equal(await page.title(), 'veilfalse');
    await page.fails('INVALID_ARGUMENT', 'click_element_by_selector', { selector: '#b', mode: 'harder' });
  });

  test('scrolls out from under a sticky header, and clicks a pulsing button', async (page) => {
    await page.show(`<style>@keyframes pulse { to { scale: 1.3 } }</style><header style="position:sticky;top:0;height:400px;background:gray;z-index:1"></header>
      ${gap(900)}${button('animation: pulse 1s infinite alternate')}${gap(2000)}<script>scrollTo(0, 1250)</script>`);
    await page.click('#b');
    assert.equal(await page.title(), 'true');
  });

  test('takes a label over its own input for no cover', async (page) => {
    await page.show(`<input id="c" type="checkbox"><label for="c" style="position:absolute;left:0;top:0;width:90px;height:40px">On</label>
      <p style="margin-top:50px"><label><input id="h" type="checkbox" style="display:none">Styled</label>`);
    for (const selector of ['#c', '#h']) {
      await page.click(selector);
      assert.equal((await page.ok('is_checked', { selector })).checked, true);
    }
  });

  test('keeps a click from what appears under the arriving pointer', async (page) => {
    await page.ok('mouse_move', { x: 800, y: 500 });
    await page.show(`<div onmouseover="trap.hidden = false">${button()}</div>
      <button id="trap" hidden style="position:fixed;left:0;top:0;width:200px;height:99px" onclick="document.title = 'trap'">Delete</button>`);
    const data = await page.fails('ELEMENT_OBSCURED', 'click_element_by_selector', { selector: '#b', timeoutMs: 300 });
    assert.deepEqual([data.coveredBy.id, await page.title()], ['trap', '']);
    await page.click('#trap');
    assert.equal(await page.title(), 'trap');
  });

  test('hits a row beside its own button, and a link on one of its lines', async (page) => {
    await page.show(`<div id="row" style="cursor:pointer;text-align:center"><button>Delete</button></div>
      <p style="width:200px;line-height:4;text-indent:160px"><a id="link" href="#">one two</a></p>
      <script>onclick = (event) => document.title += event.target.id</script>`);
    await page.click('#row');
    await page.click('#link');
    assert.equal(await page.title(), 'rowlink');
  });

  test('double-clicks, hovers, focuses and uses other buttons', async (page) => {
    await page.show(`<style>#menu a { display: none } #menu:hover a { display: inline }</style>
      <button id="b" oncontextmenu="return false">Go</button><div id="menu">Menu <a href="#">Item</a></div><p>Text</p>${record('dblclick', 'contextmenu')}`);
    await page.ok('double_click_element_by_index', { index: await page.indexOf('Go') });
    await page.ok('mouse_click_by_selector', { selector: '#b', button: 'right' });
    assert.equal(await page.title(), 'dblclick contextmenu');
    await page.ok('hover_element_by_index', { selector: '#menu' });
    await page.ok('hover_and_click', { selector: 'text=Item', hoverDelayMs: 1 });
    await page.ok('focus_element_by_index', { selector: '#b' });
    assert.equal((await page.ok('get_element_count', { selector: '#b:focus' })).count, 1);
    await page.fails('ACTION_FAILED', 'focus_element_by_index', { selector: 'p' });
  });

  test('reports the page that a click led to', async (page) => {
    const next = page.serve('<title>Next</title>', { foreign: true });
    await page.show(`<a href="${next}">On</a>`);
    await page.click('a');
    assert.equal(await page.title(), 'Next');
  });

  test('drags to an element, to a position in it and by an offset', async (page) => {
    await page.show(`<body style="margin:0;user-select:none"><div id="a" style="width:40px;height:40px"></div>
      <div id="zone" style="position:absolute;left:200px;top:100px;width:100px;height:100px"></div>
      <div id="far" style="position:absolute;left:0;top:2000px;width:100px;height:100px"></div><script>
      let moves; a.onmousedown = () => moves = 0; onmousemove = (event) => moves += event.buttons;
      onmouseup = (event) => document.title = [event.pageX, event.pageY, moves > 2]</script>`);
    const drops = [
      [{ targetSelector: '#zone' }, '250,150,true'],
      [{ targetSelector: '#zone', targetPosition: { x: 5, y: 90 } }, '205,190,true'],
      [{ offset: { x: 70, y: -10 } }, '90,10,true'],
      [{ targetSelector: '#far' }, '50,2050,true'],
    ];
    for (const [params, title] of drops) {
      await page.ok('drag_element_by_index', { selector: '#a', ...params });
      assert.equal(await page.title(), title);
    }
    await page.fails('INVALID_PARAMS', 'drag_element_by_index', { selector: '#a' });
  });

  const CARDS = `<p id="a" draggable="true" ondragstart="event.dataTransfer.setData('text/plain', 'card')">Card</p>
    <p id="zone" style="height:99px" ondragover="return false"
      ondrop="event.preventDefault(); document.title = event.dataTransfer.getData('text/plain') + event.isTrusted">Zone</p>
    ${gap(2000)}<p id="far" ondragover="return false" ondrop="event.preventDefault(); document.title = id">Far</p>`;

  test('drags and drops HTML5 style', async (page) => {
    await page.show(CARDS);
    await page.ok('drag_element_by_index', { selector: '#a', targetSelector: '#zone' });
    assert.equal(await page.title(), 'cardtrue');
  });

  test('scrolls while it drags HTML5 style', async (page) => {
    await page.show(CARDS);
    await page.ok('drag_element_by_index', { selector: '#a', targetSelector: '#far' });
    assert.equal(await page.title(), 'far');
  });

  test('sends the events of HTML5 drag and drop by script', async (page) => {
    await page.show(CARDS);
    await page.ok('drag_element_by_index', { selector: '#a', targetSelector: '#zone', mode: 'js' });
    assert.equal(await page.title(), 'cardfalse');
  });

  test('moves, presses and turns the wheel at a point', async (page) => {
    await page.show(`${gap(3000)}<script>for (const type of ['mousedown', 'mouseup']) addEventListener(type, (event) => document.title += event.x + type)</script>`);
    await page.ok('mouse_move', { x: 30, y: 40 });
    await page.ok('mouse_down');
    await page.ok('mouse_move', { x: 60, y: 40 });
    await page.ok('mouse_up');
    assert.equal(await page.title(), '30mousedown60mouseup');
    await page.ok('mouse_wheel', { deltaY: 200 });
    assert.equal((await page.ok('get_browser_state')).pixels_above, 200);
    await page.fails('INVALID_ARGUMENT', 'mouse_down', { button: 'fourth' });
  });

  test('records a locator for a click at a point, where one can stand for it', async (page) => {
    await page.show('<body style="margin:0"><button style="width:99px;height:50px"><b>Go</b></button><br><canvas onclick=""></canvas>');
    await page.ok('mouse_click', { x: 50, y: 25 });
    await page.ok('browser_action', { action: 'click', coordinate: '50,99' });
    const { actions } = await page.ok('get_action_history', { pageSize: 1000 });
    assert.deepEqual(actions.slice(-2).map((action) => action.locator), ['role=button[name="Go"]', undefined]);
  });

  test('scrolls the right pane, and says how far', async (page) => {
    const pane = (id, width) => `<div id="${id}" style="width:${width}px;height:400px;overflow:auto"><div style="height:1000px">In ${id}</div></div>`;
    await page.show(`<body style="overflow:hidden;display:flex">${pane('side', 200)}${pane('wide', 600)}`);
    const scroll = async (params) => {
      const { distance, atEnd } = await page.ok('scroll', { numPages: 1, down: true, ...params });
      return [distance, atEnd];
    };
    assert.deepEqual([await scroll({ numPages: 0.5 }), await scroll(), await scroll()], [[300, false], [300, true], [0, true]]);
    assert.deepEqual(await scroll({ index: await page.indexOf("hint='side'"), numPages: 0.5 }), [200, false]);
    assert.match((await page.ok('get_browser_state')).text, /side' scroll='200px above, 400px below'[^]*wide' scroll='600px above, 0px below'/);
    await page.fails('INVALID_PARAMS', 'scroll', { numPages: 1 });
    await page.ok('scroll_to_text', { text: 'In wide' });
    assert.match((await page.ok('get_browser_state')).text, /In wide/);
  });
});
