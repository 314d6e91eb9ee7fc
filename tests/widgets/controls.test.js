import assert from 'node:assert/strict';
import { INITIAL } from './pages/choices.js';
import { widgetTests } from './suite.js';

const LIBRARIES = { MUI: 'mui.jsx', 'Ant Design': 'antd.jsx', 'React Aria': 'react-aria.jsx', 'Element Plus': 'element-plus.js' };

/** Each control's label, its name in the page's state, and the value to give it. */
const CONTROLS = {
  select: ['Country', 'country', 'Niger'],
  'long select': ['Room', 'room', 'Room 47'],
  autocomplete: ['City', 'city', 'Santiago'],
  'multi-select': ['Toppings', 'toppings', ['Basil', 'Onion']],
  'multi-select with one choice': ['Extras', 'extras', ['Olives']],
  'date picker': ['Arrival', 'date', '2031-12-25'],
  slider: ['Volume', 'volume', 73],
  switch: ['Alerts', 'alerts', true],
};

/** A multi-select keeps its choices in any order. */
const ordered = (state) => ({ ...state, toppings: state.toppings.toSorted(), extras: state.extras.toSorted() });
const press = (page, name) => page.ok('click_element_by_role', { role: 'button', name });

widgetTests('component libraries', (test) => {
  test('React Aria: the slider commits its value, as after a drag', async (page) => {
    await page.show(LIBRARIES['React Aria']);
    await page.fill('Volume', 73);
    assert.equal(await page.run('window.committedVolume'), 73);
  });

  for (const [library, source] of Object.entries(LIBRARIES)) {
    const holds = async (page, changes) => assert.deepEqual(ordered(await page.state()), { ...INITIAL, ...changes });

    for (const [control, [label, name, value]] of Object.entries(CONTROLS)) {
      test(`${library}: the ${control} is set`, async (page) => {
        await page.show(source);
        await page.fill(label, value);
        await holds(page, { [name]: value });
      });

      test(`${library}: the ${control} gives an error when it ignores the change`, async (page) => {
        await page.show(source, { refusing: true });
        await page.refused('fill_form', { fields: [{ label, value }] });
        await holds(page, {});
      });
    }

    test(`${library}: one call sets them all, and lists that are right stay so`, async (page) => {
      await page.show(source);
      const controls = Object.values(CONTROLS).filter(([label]) => label !== 'Room');
      const fields = controls.map(([label, , value]) => ({ label, value }));
      await page.ok('fill_form', { fields: [...fields, ...fields.filter(({ label }) => label === 'City' || label === 'Extras')] });
      await holds(page, Object.fromEntries(controls.map(([, name, value]) => [name, value])));
    });

    test(`${library}: an option that is not there gives an error, and leaves the form usable`, async (page) => {
      await page.show(source);
      for (const label of ['Country', 'City']) await page.fails('ELEMENT_NOT_FOUND', 'fill_form', { fields: [{ label, value: 'Atlantis' }], timeoutMs: 500 });
      await page.fill('Toppings', []);
      await holds(page, { toppings: [] });
    });

    test(`${library}: a modal, a menu and a toast are used`, async (page) => {
      await page.show(source);
      await press(page, 'Edit profile');
      await page.fails('ELEMENT_OBSCURED', 'fill_form', { fields: [{ label: 'Volume', value: 1 }], timeoutMs: 0 });
      await page.fill('Nickname', 'Ann');
      await press(page, 'Done');
      await press(page, 'Actions');
      await page.ok('click_element_by_role', { role: 'menuitem', name: 'Archive' });
      await press(page, 'Delete');
      assert.match((await page.ok('get_browser_state')).text, /Deleted/);
      await press(page, 'Undo');
      await holds(page, { nickname: 'Ann', command: 'Archive', undone: true });
    });

    test(`${library}: a field in a modal gives an error when it ignores the change`, async (page) => {
      await page.show(source, { refusing: true });
      await press(page, 'Edit profile');
      await page.refused('fill_form', { fields: [{ label: 'Nickname', value: 'Ann' }] });
    });

    test(`${library}: a toast and a menu give an error when their commands are disabled`, async (page) => {
      await page.show(source, { refusing: true });
      for (const [opener, role, name] of [['Delete', 'button', 'Undo'], ['Actions', 'menuitem', 'Archive']]) {
        await press(page, opener);
        await page.fails('ELEMENT_DISABLED', 'click_element_by_role', { role, name, timeoutMs: 0 });
      }
      await holds(page, {});
    });

    test(`${library}: a snapshot lists every control`, async (page) => {
      await page.show(source);
      const { text } = await page.ok('get_browser_state', { viewportExpansion: -1 });
      const controls = text.split('\n').filter((line) => /^\t*\[\d/.test(line));
      assert.deepEqual(['Country', 'City', 'Arrival', 'Volume', 'Alerts'].filter((label) => !controls.some((line) => line.includes(label))), [], text);
    });
  }
});
