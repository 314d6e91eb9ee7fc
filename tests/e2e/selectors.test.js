import assert from 'node:assert/strict';
import { pageTests } from '../support/page-tests.js';

const REPORT_CLICKS = `<script>document.addEventListener('click', (event) => document.title = event.target.closest('[data-n]')?.dataset.n)</script>`;

pageTests('selectors', (test) => {
  test('find elements with every kind of part', async (page) => {
    await page.show(`<h2 data-n="head">Order  list</h2><p data-n="split">Total: <b>12</b> <span hidden>old</span>euros</p>
      <ul><li>Ann <button data-n="ann">Remove</button><li>Anna <button data-n="anna">Remove</button></ul>
      <label>Email * <input data-n="email"></label><input data-n="search" placeholder="Search here" data-testid="find">
      <input type="checkbox" data-n="on" checked><input type="checkbox"><input type="submit" value="Send it" data-n="send">
      <x-card><template shadowrootmode="open"><div><button data-n="shadow"><slot></slot></button></div></template>Slotted</x-card>`);
    const expected = {
      'text=order LIST': 'head',
      'text="Total: 12 euros"': 'split',
      'text=/^total: \\d+/i': 'split',
      'text=Send it': 'send',
      'role=heading[level=2]': 'head',
      'role=checkbox[checked]': 'on',
      'role=button[name="slotted"]': 'shadow',
      'role=button[name*="send"]': 'send',
      'label="Email"': 'email',
      'placeholder=search': 'search',
      'testid=find': 'search',
      'x-card > div button': 'shadow',
      'h2 + p, nothing': 'split',
      'xpath=//li[2]/button': 'anna',
      'li >> has-text=anna >> button': 'anna',
      'li >> has-text="Ann"s >> //button': 'ann',
      'li:has-text("Anna") > button:visible': 'anna',
      'role=button[name="Remove"] >> nth=-1': 'anna',
      'b >> ..': 'split',
    };
    const found = {};
    for (const selector of Object.keys(expected)) found[selector] = (await page.ok('get_element_attribute', { selector, name: 'data-n' })).value;
    assert.deepEqual(found, expected);
  });

  test('refuse bad selectors at once, with the cause', async (page) => {
    await page.show('<p>x</p>');
    const causes = { 'p:nope': /nope/, 'txt=a': /unknown/, 'role=buton': /not an ARIA role/, 'xpath=//p[@]': /invalid/, 'text=/(/': /invalid/ };
    for (const [selector, cause] of Object.entries(causes)) {
      assert.match((await page.fails('INVALID_ARGUMENT', 'click_element_by_selector', { selector, timeoutMs: 600_000 })).msg, cause);
    }
    await page.fails('INVALID_PARAMS', 'get_element_text', {});
    await page.fails('INVALID_PARAMS', 'get_element_text', { selector: 'p', index: 0 });
  });

  test('prefer the visible, whole, clickable and foremost match', async (page) => {
    await page.show(`<h1>Save</h1><button hidden>Save</button><button>Save as</button><button data-n="save"><b>Save</b></button>
      <button>Close</button><button onclick="box.showModal()">Open</button>
      <dialog id="box"><button data-n="inner">Close</button></dialog>${REPORT_CLICKS}`);
    const { hit } = await page.ok('click_element_by_text', { text: 'save' });
    assert.deepEqual([await page.title(), hit.tag], ['save', 'BUTTON']);
    await page.ok('click_element_by_role', { role: 'button', name: 'Open' });
    await page.ok('click_element_by_role', { role: 'button', name: 'Close', exact: true });
    assert.equal(await page.title(), 'inner');
  });

  test('report a tie with candidates that can be used', async (page) => {
    await page.show(`<table><tr><td>Item 1<td><button data-n="1">Delete</button><tr><td>Item 10<td><button data-n="10">Delete</button></table>${REPORT_CLICKS}`);
    const data = await page.fails('AMBIGUOUS_LOCATOR', 'click_element_by_text', { text: 'Delete' });
    assert.deepEqual([data.matched, data.actionExecuted, await page.title()], [2, false, '']);
    await page.click(data.candidates[0].locator);
    assert.equal(await page.title(), '1');
    await page.ok('click_element_by_text', { text: 'Delete', nth: data.candidates[1].nth });
    assert.equal(await page.title(), '10');
    await page.ok('click_element_by_role', { role: 'button', scope: 'tr >> nth=0' });
    assert.equal(await page.title(), '1');
  });

  test('give locators that survive new ids and a new order', async (page) => {
    const parts = (n) => [
      `<button data-n="a" id="b${n}">Say "hi" >> now</button>`,
      `<button data-n="b" data-testid="go">Go ${n}</button>`,
      `<label>City <input data-n="c" id="i${n}"></label>`,
      '<div class="row">Ann <button data-n="d">Edit</button></div>',
      '<div class="row">Bob <button data-n="e">Edit</button></div>',
      '<span data-n="f" onclick="">Plain</span>',
    ];
    await page.show(parts(1).join(''));
    const locators = [];
    for (const { index } of (await page.ok('get_browser_state')).elements) locators.push((await page.ok('hover_element_by_index', { index })).locator);
    await page.show(`<main>${parts(2).reverse().join('')}</main>`);
    let found = '';
    for (const selector of locators) found += (await page.ok('get_element_attribute', { selector, name: 'data-n' })).value;
    assert.equal(found, 'abcdef', locators.join('\n'));
  });
});
