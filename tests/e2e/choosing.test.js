// Lists, checkboxes and sliders that pages draw themselves. Real libraries' controls are in tests/widgets.
import assert from 'node:assert/strict';
import { pageTests } from '../support/page-tests.js';
import { BIDI_FIRST } from '../support/suite.js';

const read = async (page, body) => (await page.ok('execute_js', { body })).result;
const fill = (page, label, value, params) => page.ok('fill_form', { fields: [{ label, value }], ...params });
const refuses = (page, code, label, value, params) => page.fails(code, 'fill_form', { fields: [{ label, value }], ...params });
const options = (...names) => names.map((name) => `<li role=option>${name}`).join('');

/** A combobox whose value counts once an option is picked. It fetches its options, from two letters on. */
const autocomplete = ({ attributes = '', onPick = 'picked = box.value = event.target.textContent' } = {}) => `
  <div><label>City <input id=box role=combobox aria-controls=list aria-expanded=false ${attributes}></label></div><ul id=list role=listbox></ul>
  <script>
    picked = 'Oslo';
    const offer = (names) => { list.innerHTML = names.map((name) => '<li role=option>' + name).join(''); box.ariaExpanded = names.length > 0 };
    box.oninput = () => fetch('/ok?delay=30').then(() => offer(['Limassol', 'Lima', 'Ur', '4711'].filter((name) => box.value.length > 1 && name.toLowerCase().includes(box.value.toLowerCase()))));
    list.onclick = (event) => { ${onPick}; offer([]) };
  </script>`;

const dropdown = (onPick, attributes = 'aria-controls=list') => `
  <button id=box role=combobox aria-label=Size ${attributes} onclick="list.hidden = !list.hidden">Small</button>
  <ul id=list role=listbox hidden onclick="${onPick}">${options('Small', 'Large', 'Extra Large')}</ul>`;
const PICK = 'picked = box.textContent = event.target.textContent; hidden = true';

/** A list of tasks that is drawn anew, with new ids, after each click. */
const tasks = (onChange) => `<ul id=list></ul><script>
  rows = [{ name: 'Milk' }, { name: 'Tea' }, { name: 'Jam' }];
  let serial = 0;
  const draw = () => list.innerHTML = rows.map(({ name, done }, at) => '<li><input type=checkbox id=box' + serial++ + ' data-at=' + at + (done ? ' checked' : '') + '> ' + name).join('');
  list.onchange = ({ target }) => { const at = Number(target.dataset.at); ${onChange}; draw() };
  draw();
</script>`;
const TEA = { selector: 'li:has-text("Tea") input' };

pageTests('choosing', (test) => {
  test('text for a combobox chooses the option of that name', async (page) => {
    for (const name of ['Lima', 'Ur', '4711']) {
      await page.show(autocomplete());
      assert.equal((await fill(page, 'City', name)).fields[0].value, name);
      assert.equal(await read(page, 'picked'), name);
    }
    const { options: offered } = await refuses(page, 'ELEMENT_NOT_FOUND', 'City', 'Lim', { timeoutMs: 0 });
    assert.ok(offered.includes('Lima'));
  });

  test('a filter that is left in the box is no choice', async (page) => {
    for (const name of ['Lima', 'Ur']) {
      await page.show(autocomplete({ onPick: '' }));
      await refuses(page, 'ACTION_FAILED', 'City', name);
    }
    await page.show(autocomplete({ attributes: 'value=Lima' }));
    await fill(page, 'City', 'Lima');
    assert.equal(await read(page, 'picked'), 'Lima');
  });

  test('a search box keeps text that is none of its suggestions, and the focus', async (page) => {
    await page.show(autocomplete({ attributes: 'type=search' }));
    await fill(page, 'City', 'Lima beans');
    assert.deepEqual(await read(page, '[box.value, document.activeElement.id]'), ['Lima beans', 'box']);
  });

  test('a list that ignores the click, or takes another option, gives an error', async (page) => {
    const highlight = 'for (const item of children) item.ariaSelected = item === event.target';
    for (const onPick of ['', 'hidden = true', highlight, "box.textContent = 'Extra Large'; hidden = true", `${PICK}; setTimeout(() => box.textContent = 'Small', 50)`]) {
      await page.show(dropdown(onPick));
      await page.fails('ACTION_FAILED', 'select_dropdown_option', { selector: '#box', text: 'Large' });
    }
    await page.show(`<ul role=listbox aria-label=Size>${options('Small', 'Large')}</ul>`);
    await refuses(page, 'ACTION_UNCERTAIN', 'Size', 'Large');
  });

  test('a choice may be shown in other words, in a new element, or by a mark alone', async (page) => {
    const ways = [
      "box.textContent = 'Size: ' + picked",
      'box.outerHTML = box.outerHTML.replace(/>Small/, `>${picked}`)',
      "box.textContent = '1 chosen'; for (const item of children) item.ariaSelected = item === event.target",
    ];
    for (const way of ways) {
      await page.show(dropdown(`picked = event.target.textContent; hidden = true; ${way}`));
      assert.deepEqual((await page.ok('select_dropdown_option', { selector: '#box', text: 'large' })).selected, ['Large']);
      assert.deepEqual(await read(page, '[picked, list.hidden]'), ['Large', true]);
    }
  });

  test('an option of another list is never clicked', async (page) => {
    const other = `<ul role=listbox onclick="document.title = 'other'">${options('Large', 'Huge')}</ul>`;
    for (const attributes of ['', 'aria-controls=list', 'aria-controls=absent aria-expanded=false']) {
      await page.show(other + dropdown(PICK, attributes));
      await fill(page, 'Size', 'Large');
      await refuses(page, 'ELEMENT_NOT_FOUND', 'Size', 'Huge', { timeoutMs: 0 });
      assert.deepEqual(await read(page, '[picked, document.title, list.hidden]'), ['Large', '', true]);
    }
  });

  test('a list box takes several options, whether a click toggles or replaces', async (page) => {
    const toggle = "item.ariaSelected = item.ariaSelected !== 'true'";
    for (const onClick of [toggle, `if (event.ctrlKey || event.metaKey) ${toggle}; else for (const each of children) each.ariaSelected = each === item`]) {
      await page.show(`<ul id=list role=listbox aria-label=Days aria-multiselectable=true onclick="const item = event.target; ${onClick}">
        ${['Mon', 'Tue', 'Wed', 'Thu'].map((day) => `<li role=option aria-selected=${day === 'Tue'}>${day}`).join('')}</ul>`);
      for (const days of [['Mon', 'Wed', 'Thu'], ['Wed'], []]) {
        await fill(page, 'Days', days);
        assert.deepEqual(await read(page, "[...list.querySelectorAll('[aria-selected=true]')].map((item) => item.textContent)"), days);
      }
    }
  });

  test('a chip whose option has left the list is removed', async (page) => {
    await page.show(`<div><span id=chips></span><input id=box role=combobox aria-label=Tags aria-controls=list></div><ul id=list role=listbox hidden></ul><script>
      tags = ['red', 'green'];
      const draw = () => {
        chips.innerHTML = tags.map((tag) => '<b>' + tag + '</b>').join(' ');
        list.innerHTML = ['red', 'green', 'blue'].filter((tag) => !tags.includes(tag) && tag.includes(box.value)).map((tag) => '<li role=option>' + tag).join('');
      };
      box.onfocus = box.oninput = () => { list.hidden = false; draw() };
      box.onblur = () => list.hidden = true;
      box.onkeydown = ({ key }) => { if (key === 'Backspace' && !box.value) tags.pop(); draw() };
      list.onmousedown = (event) => { event.preventDefault(); tags.push(event.target.textContent); box.value = ''; draw() };
      draw();
    </script>`);
    await fill(page, 'Tags', ['green', 'blue']);
    assert.deepEqual(await read(page, 'tags'), ['green', 'blue']);
  });

  test('chips that are folded away, or that stand outside the field, count as chosen', async (page) => {
    const tags = (shown) => `<p id=chips></p><label>Tags <input id=box role=combobox aria-controls=list></label>
      <ul id=list role=listbox hidden>${options('red', 'green', 'blue')}</ul><script>
      tags = ['red', 'green'];
      const draw = () => chips.innerHTML = (${shown}).map((tag) => '<b>' + tag + '</b>').join(' ');
      box.onfocus = () => list.hidden = false;
      box.onblur = () => list.hidden = true;
      list.onmousedown = (event) => { event.preventDefault(); const tag = event.target.textContent; tags = tags.includes(tag) ? tags.filter((each) => each !== tag) : [...tags, tag]; draw() };
      draw();
    </script>`;
    await page.show(tags('tags'));
    await fill(page, 'Tags', ['blue']);
    assert.deepEqual(await read(page, 'tags'), ['blue']);
    await page.show(`<div>${tags("[tags[0], '+' + (tags.length - 1)]")}</div>`);
    await refuses(page, 'ACTION_UNCERTAIN', 'Tags', ['red']);
  });

  test('a popup that two fields share is used for the one that is named', async (page) => {
    const field = (name) => `<button id=${name} role=combobox aria-label=${name} aria-controls=list aria-expanded=false
      onclick="owner = this; from.ariaExpanded = to.ariaExpanded = false; ariaExpanded = true; list.hidden = false">None</button>`;
    await page.show(`${field('from')}${field('to')}<ul id=list role=listbox hidden
      onclick="owner.textContent = event.target.textContent; owner.ariaExpanded = false; hidden = true">${options('Lima', 'Oslo')}</ul>`);
    await page.click('#from');
    await page.ok('select_dropdown_option', { selector: '#to', text: 'Oslo' });
    assert.deepEqual([await page.text('#from'), await page.text('#to')], ['None', 'Oslo']);
  });

  test('lists and checkboxes are set in a frame of another origin', async (page) => {
    const inner = `${autocomplete()}<select id=wrap aria-label=Wrap><option>No<option>Yes</select><input id=gift type=checkbox aria-label=Gift>
      <button onclick="textContent = [picked, wrap.value, gift.checked]">Send</button>`;
    await page.show(`<iframe name=order height=300 src="${page.serve(inner, { foreign: true })}"></iframe>`);
    await page.ok('fill_form', { fields: [['City', 'Lima'], ['Wrap', 'Yes'], ['Gift', true]].map(([label, value]) => ({ label, value, frame: 'order' })) });
    await page.click('iframe >> button');
    assert.equal(await page.text('iframe >> button'), 'Lima,Yes,true');
  });

  test('a box with a hidden filter is listed and set', async (page) => {
    for (const style of ['display:none', 'width:0;padding:0;border:0;opacity:0']) {
      await page.show(`<div id=box role=combobox aria-label=Size aria-controls=list onclick="list.hidden = false"><span id=shown>Small</span><input style="${style}"></div>
        <ul id=list role=listbox hidden onclick="shown.textContent = event.target.textContent; hidden = true">${options('Small', 'Large')}</ul>`);
      await page.ok('select_dropdown_option', { index: await page.indexOf('combobox'), text: 'Large' });
      assert.equal(await page.text('#shown'), 'Large');
      await fill(page, 'Size', 'Small');
      assert.equal(await page.text('#shown'), 'Small');
    }
  });

  test('a range input that is clipped away is listed and set', async (page) => {
    const clipped = '<div style="position:absolute;width:1px;height:1px;overflow:hidden;clip:rect(0 0 0 0)"><input id=range type=range aria-label=Volume step=0.5></div>';
    await page.show(`<div style="width:20px;height:20px;background:red">${clipped}</div><div style="height:0;overflow:hidden"><input type=range aria-label=Bass></div>`);
    await page.ok('input_text', { index: await page.indexOf('Volume'), text: '20' });
    assert.equal(await read(page, 'range.value'), '20');
    await fill(page, 'Volume', 70.5);
    assert.equal(await read(page, 'range.value'), '70.5');
    await refuses(page, 'ELEMENT_HIDDEN', 'Bass', 1, { timeoutMs: 0 });
  });

  test('a drawn slider goes to a number by its keys, or stays where it was', async (page) => {
    await page.show(`<div id=thumb role=slider tabindex=0 aria-label=Zoom aria-valuemin=0 aria-valuemax=2 aria-valuenow=1
      onkeydown="ariaValueNow = (Number(ariaValueNow) + ({ ArrowUp: 0.1, ArrowDown: -0.1 }[event.key] ?? 0)).toFixed(1)">Zoom</div>`);
    await fill(page, 'Zoom', 0.3);
    await refuses(page, 'ACTION_FAILED', 'Zoom', 0.85);
    for (const value of [3, 'high']) await refuses(page, 'INVALID_ARGUMENT', 'Zoom', value);
    assert.equal(await read(page, 'thumb.ariaValueNow'), '0.3');
  });

  test('a select that is open gets the option, with one change', async (page) => {
    for (const style of ['', '<style>select, ::picker(select) { appearance: base-select }</style>']) {
      await page.show(`${style}<dialog id=modal><select id=list onchange="changes.push(value)"><option>a<option>b<option>c<option>d</select></dialog><script>changes = []; modal.showModal()</script>`);
      await page.click('select');
      await page.ok('select_dropdown_option', { selector: 'select', text: 'c' });
      await page.click('select');
      await page.click('option:has-text("a")');
      assert.deepEqual(await read(page, '[list.value, changes, modal.open]'), ['a', ['c', 'a'], true]);
    }
  });

  test('a select that is redrawn is read again', async (page) => {
    const select = (onChange) => `<div id=box onchange="${onChange}"><select id=first><option>a<option>b</select></div>`;
    await page.show(select("innerHTML = '<select id=second><option>a<option>b</select>'"));
    await page.fails('ACTION_FAILED', 'select_dropdown_option', { selector: '#first', text: 'b' });
    await page.show(select("innerHTML = '<select id=second><option>a<option selected>b</select>'"));
    await page.ok('select_dropdown_option', { selector: '#first', text: 'b' });
    await page.show(select("location = '/ok'"));
    assert.deepEqual((await page.ok('select_dropdown_option', { selector: '#first', text: 'b' })).selected, ['b']);
  });

  test('a checkbox that is redrawn is found again and read', async (page) => {
    for (const onChange of ['rows[at].done = true', 'rows[at].done = true; rows.push(...rows.splice(at, 1))', 'rows.splice(at, 1)']) {
      await page.show(tasks(onChange));
      await page.ok('check_element_by_index', TEA);
      assert.deepEqual(await read(page, 'rows.filter((row) => !row.done).map((row) => row.name)'), ['Milk', 'Jam']);
    }
    for (const onChange of ['', "rows[at].name += ' (not saved)'", 'rows.reverse().splice(1, 0, { name: "New", done: true })']) {
      await page.show(tasks(onChange));
      assert.equal((await page.fails('ACTION_FAILED', 'check_element_by_index', TEA)).checked, false);
    }
  });

  test('a form fails when a later field resets an earlier one', async (page) => {
    const form = (reset) => `<input id=town aria-label=Town><input id=gift type=checkbox aria-label=Gift><select id=wrap aria-label=Wrap><option>No<option>Yes</select>
      ${dropdown(PICK)}<input aria-label=Country oninput="${reset}">`;
    const fields = [['Town', 'Lima'], ['Gift', true], ['Wrap', 'Yes'], ['Size', 'Large'], ['Country', 'Peru']].map(([label, value]) => ({ label, value }));
    for (const [position, reset] of ["town.value = ''", 'gift.checked = false', 'wrap.selectedIndex = 0', "box.textContent = 'Small'"].entries()) {
      await page.show(form(reset));
      assert.equal((await page.fails('ACTION_FAILED', 'fill_form', { fields })).failedField, position);
    }
    await page.show(form('gift.remove()'));
    await page.ok('fill_form', { fields: [{ label: 'Town', value: 'Quito' }, ...fields] });
    assert.equal(await read(page, 'town.value'), 'Lima');
  });
}, BIDI_FIRST);
