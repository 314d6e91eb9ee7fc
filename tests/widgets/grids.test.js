import assert from 'node:assert/strict';
import { widgetTests } from './suite.js';

const PAID = { selector: '[role=row]:has-text("Item 2"):has-text("Note 2") input[type=checkbox]' };

widgetTests('virtual lists and grids', (test) => {
  test('TanStack Virtual: a row that must be scrolled to is the one clicked', async (page) => {
    await page.show('tanstack-virtual.jsx');
    await page.ok('click_element_by_text', { text: 'Row 9', exact: true });
    assert.deepEqual((await page.state()).opened, [9]);
  });

  test('TanStack Virtual: the index of a row that has been recycled is stale', async (page) => {
    await page.show('tanstack-virtual.jsx');
    const { text } = await page.ok('get_browser_state');
    const index = Number(/\[(\d+)\].*Row 2\b/.exec(text)[1]);
    await page.ok('scroll', { selector: '#pane', down: true, numPages: 10 });
    await page.fails('STALE_ELEMENT', 'click_element_by_index', { index });
    assert.deepEqual((await page.state()).opened, []);
  });

  test('TanStack Virtual: a checkbox that must be scrolled to is the one checked', async (page) => {
    await page.show('tanstack-virtual.jsx');
    await page.fill('Tick 9', true);
    assert.deepEqual((await page.state()).ticked, [9]);
  });

  test('TanStack Virtual: a checkbox that ignores the click gives an error', async (page) => {
    await page.show('tanstack-virtual.jsx', { refusing: true });
    await page.refused('fill_form', { fields: [{ label: 'Tick 2', value: true }] });
  });

  test('AG Grid: a cell below the fold is the one clicked', async (page) => {
    await page.show('ag-grid.js');
    await page.ok('click_element_by_text', { text: 'Item 12', exact: true });
    assert.deepEqual((await page.state()).clicked, ['Item 12']);
  });

  test('AG Grid: a cell is edited, and a checkbox checked', async (page) => {
    await page.show('ag-grid.js');
    await page.ok('double_click_element_by_index', { selector: 'text="Note 1"' });
    await page.fill('Input Editor', 'Call back');
    await page.ok('send_keys', { keys: 'Enter' });
    await page.ok('check_element_by_index', PAID);
    const { notes, paid } = await page.state();
    assert.deepEqual({ notes, paid }, { notes: ['Note 0', 'Call back', 'Note 2'], paid: ['Item 2'] });
  });
});
