import assert from 'node:assert/strict';
import { pageTests } from '../support/page-tests.js';

const RECORD_CHANGES = `<script>for (const type of ['input', 'change'])
  addEventListener(type, (event) => document.title += ' ' + [type, event.isTrusted, event.target.value].join(':'))</script>`;

const fill = (page, selector, text, more) => page.ok('input_text_by_selector', { selector, text, ...more });

pageTests('filling', (test) => {
  test('replaces a value with exactly the text, or with nothing', async (page) => {
    await page.show(`<label>Name <input value="old"></label><textarea>old</textarea><input type="number" value="7"><input type="email" value="a@b">`);
    const text = `a😀𠀀é你好👨‍👩‍👧${String.fromCharCode(...Array.from({ length: 95 }, (_, i) => 32 + i))}`;
    assert.equal((await page.ok('input_text_by_label', { label: 'name', text })).value, text);
    assert.equal((await fill(page, 'textarea', 'one\r\ntwo\tthree')).value, 'one\ntwo\tthree');
    assert.equal((await fill(page, '[type=number]', '-1.5')).value, '-1.5');
    assert.equal((await fill(page, '[type=email]', '.c', { mode: 'type' })).value, 'a@b.c');
    assert.equal((await fill(page, 'textarea', '')).value, '');
    const index = await page.indexOf('Name');
    assert.equal((await page.ok('clear_text', { index })).value, '');
    await page.ok('input_text', { index, text: 'ab' });
    await page.ok('focus_element_by_index', { selector: 'textarea' });
    assert.equal((await page.ok('type_text', { index, text: 'c' })).value, 'abc');
  });

  test('feeds a controlled input and an editor that only hears trusted beforeinput', async (page) => {
    await page.show(`<input id="i"><div id="editor" contenteditable><p>old</p></div><script>
      let model = 'old', tracked = '';
      const native = Object.getOwnPropertyDescriptor(HTMLInputElement.prototype, 'value');
      Object.defineProperty(i, 'value', { get: native.get, set(value) { native.set.call(i, tracked = value) } });
      i.oninput = () => { if (i.value !== tracked) document.title = i.value = i.value.toUpperCase() };
      editor.addEventListener('beforeinput', (event) => {
        event.preventDefault();
        if (!event.isTrusted) return;
        model = (getSelection().isCollapsed ? model : '') + (event.data ?? '');
        document.title = editor.firstChild.textContent = model;
        getSelection().collapse(editor.firstChild, editor.firstChild.childNodes.length);
      })</script>`);
    assert.deepEqual([(await fill(page, '#i', 'abc')).value, await page.title()], ['ABC', 'ABC']);
    assert.deepEqual([(await fill(page, '#editor', 'new é😀')).value, await page.title()], ['new é😀', 'new é😀']);
    await fill(page, '#i', 'set', { mode: 'js' });
    assert.equal(await page.title(), 'SET');
  });

  test('a field gets one trusted edit within one key, and one trusted change', async (page) => {
    await page.show(`<input id=a value=old><button>Next</button><script>heard = [];
      for (const type of ['keydown', 'beforeinput', 'input', 'keyup', 'change']) a.addEventListener(type, (event) => event.isTrusted && heard.push([type, event.data ?? a.value].join()))</script>`);
    assert.equal((await fill(page, '#a', 'new')).value, 'new');
    await page.click('button');
    assert.deepEqual((await page.ok('execute_js', { body: 'heard' })).result, ['keydown,old', 'beforeinput,new', 'input,new', 'keyup,new', 'change,new']);
  });

  test('types long text in full', async (page) => {
    await page.show('<textarea onkeyup="document.title = value.length"></textarea>');
    const text = 'Line of text, é😀\n'.repeat(15);
    assert.deepEqual([(await fill(page, 'textarea', text)).value, await page.title()], [text, String(text.length)]);
  });

  test('sets dates, times and sliders with one trusted change', async (page) => {
    await page.show(`<input type="date"><input type="time"><input type="datetime-local"><input type="range" step="5">${RECORD_CHANGES}`);
    const fills = [['date', '2031-01-31'], ['date', ''], ['time', '23:59'], ['datetime-local', '2031-12-25T13:45'], ['range', '100'], ['range', '35']];
    for (const [type, text] of fills) assert.equal((await fill(page, `[type=${type}]`, text)).value, text);
    assert.equal(await page.title(), fills.map(([, text]) => `input:true:${text} change:true:${text}`).join(' '));
  });

  test('refuses what a field cannot take, and keeps its value', async (page) => {
    await page.show(`<input id="date" type="date" value="2030-01-01"><input id="range" type="range"><input id="number" type="number" value="1">
      <input id="line" value="x"><input id="fixed" readonly><input id="off" disabled><input id="colour" type="color"><p>Text</p>${RECORD_CHANGES}`);
    const refusals = [
      ['#date', '25/12/2031', 'INVALID_ARGUMENT'],
      ['#range', '101', 'INVALID_ARGUMENT'],
      ['#number', 'ten', 'INVALID_ARGUMENT'],
      ['#line', 'a\nb', 'INVALID_ARGUMENT'],
      ['#fixed', 'a', 'ELEMENT_READ_ONLY'],
      ['#off', 'a', 'ELEMENT_DISABLED'],
      ['p', 'a', 'ELEMENT_NOT_EDITABLE'],
      ['#colour', '#ff8800', 'UNSUPPORTED'],
    ];
    for (const [selector, text, code] of refusals) await page.fails(code, 'input_text_by_selector', { selector, text, timeoutMs: 0 });
    assert.equal(await page.title(), '');
    assert.equal((await fill(page, '#colour', '#FF8800', { mode: 'js' })).value, '#ff8800');
  });

  test('fails when the field drops text, but not when a mask dresses it', async (page) => {
    await page.show(`<input id="short" maxlength="3"><input id="deaf" onbeforeinput="return false">
      <input id="mask" oninput="value = value.replace(/\\D/g, '').replace(/(..)(?=.)/g, '$1-')">`);
    const { msg, ...data } = await page.fails('ACTION_FAILED', 'input_text_by_selector', { selector: '#short', text: 'abcdef' });
    assert.deepEqual([data.value, data.actionExecuted, /3 characters/.test(msg)], ['abc', true, true]);
    await page.fails('ACTION_FAILED', 'input_text_by_selector', { selector: '#deaf', text: 'a' });
    assert.equal((await fill(page, '#mask', '123456')).value, '12-34-56');
  });

  test('chooses options by label, by value and by clicking them', async (page) => {
    await page.show(`<select id="s"><option value="a">Ant<option disabled>Bee<optgroup label="More"><option value="c">Cat<option value="d">Dog</select>${RECORD_CHANGES}`);
    const index = await page.indexOf('<select');
    assert.deepEqual((await page.ok('get_dropdown_options', { index })).options, ['Ant', 'Bee', 'Cat', 'Dog']);
    assert.deepEqual((await page.ok('select_dropdown_option', { index, text: ' cat' })).selected, ['Cat']);
    await page.ok('select_dropdown_option', { index, text: 'a' });
    await page.click('option[value=d]');
    assert.equal(await page.title(), ['c', 'a', 'd'].map((value) => `input:true:${value} change:true:${value}`).join(' '));
    await page.fails('ELEMENT_DISABLED', 'select_dropdown_option', { index, text: 'Bee', timeoutMs: 0 });
    const data = await page.fails('ELEMENT_NOT_FOUND', 'select_dropdown_option', { index, text: 'Eel', timeoutMs: 0 });
    assert.equal(data.options.length, 4);
  });

  test('chooses in a multiple list and in an ARIA combobox', async (page) => {
    await page.show(`<select multiple size="2"><option selected>A<option>B<option>C<option>D</select>
      <button id="combo" role="combobox" aria-controls="list" onclick="list.hidden = false">Pick</button>
      <ul id="list" role="listbox" hidden onclick="combo.textContent = event.target.textContent; hidden = true"><li role="option">One<li role="option">Two</ul>`);
    assert.deepEqual((await page.ok('select_dropdown_option', { selector: 'select', text: ['B', 'D'] })).selected, ['B', 'D']);
    await page.ok('select_dropdown_option', { selector: '#combo', text: 'Two' });
    assert.equal(await page.text('#combo'), 'Two');
  });

  test('sets checkboxes instead of toggling them, and notices a refusal', async (page) => {
    await page.show(`<input id="c" type="checkbox" onclick="document.title += 'x'"><input id="stuck" type="checkbox" onclick="return false">
      <input id="r" type="radio" checked><div id="aria" role="switch" aria-checked="false" onclick="ariaChecked = 'true'">Dark</div>`);
    for (const method of ['check', 'check', 'uncheck', 'uncheck']) {
      assert.equal((await page.ok(`${method}_element_by_index`, { selector: '#c' })).checked, method === 'check');
    }
    assert.equal(await page.title(), 'xx');
    assert.equal((await page.ok('check_element_by_index', { selector: '#aria' })).checked, true);
    await page.fails('ACTION_FAILED', 'check_element_by_index', { selector: '#stuck' });
    await page.fails('INVALID_ARGUMENT', 'uncheck_element_by_index', { selector: '#r' });
  });

  test('fills a form in one call, and says where it stopped', async (page) => {
    await page.show(`<label>Name <input></label><input id="age" type="number"><label>Agree <input type="checkbox"></label>
      <select id="land" onchange="setTimeout(() => city.add(new Option('Lima')), 100)"><option>Chile<option>Peru</select><select id="city"><option></select>`);
    const fields = [{ label: 'Name', value: 'Ann' }, { selector: '#age', value: 31 }, { label: 'Agree', value: true }, { selector: '#land', value: 'Peru' }, { selector: '#city', value: 'Lima' }];
    assert.deepEqual((await page.ok('fill_form', { fields })).fields.map((field) => field.value), ['Ann', '31', true, 'Peru', 'Lima']);
    const broken = [{ label: 'Name', value: 'Bob' }, { selector: '#none', value: '' }, { selector: '#age', value: 1 }];
    const data = await page.fails('ELEMENT_NOT_FOUND', 'fill_form', { fields: broken, timeoutMs: 50 });
    assert.deepEqual([data.failedField, data.fields.length, data.actionExecuted], [1, 1, true]);
    await page.fails('INVALID_ARGUMENT', 'fill_form', { fields: [{ label: 'Name', value: 'Cy' }, { selector: 'a[', value: '' }] });
    assert.deepEqual((await page.ok('get_form_state')).fields.slice(0, 2).map((field) => field.value), ['Bob', '31']);
  });

  test('presses keys and chords, and leaves no modifier down', async (page) => {
    await page.show('<form onsubmit="document.title = i.value; return false"><input id="i"></form>');
    assert.match((await page.ok('keyboard_type', { text: 'lost' })).focusNote, /no field/i);
    assert.equal((await page.ok('keyboard_type', { selector: '#i', text: 'Enter' })).focused.id, 'i');
    await page.ok('press_key', { key: 'Control+a' });
    assert.equal((await page.ok('send_keys', { keys: 'abcd' })).mode, 'type');
    await page.ok('send_keys', { keys: 'arrowleft', repeat: 3 });
    await page.ok('key_down', { keys: 'Shift' });
    await page.ok('press_key', { key: 'ArrowRight' });
    await page.ok('key_up', { keys: 'Shift' });
    await page.ok('send_keys', { keys: 'x' });
    await page.fails('INVALID_ARGUMENT', 'press_key', { key: 'NoSuchKey' });
    await page.fails('INVALID_ARGUMENT', 'send_keys', { keys: 'Control+NoSuchKey' });
    await page.ok('send_keys', { keys: 'Enter' });
    assert.equal(await page.title(), 'axcd');
  });
});
