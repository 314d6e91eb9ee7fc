import assert from 'node:assert/strict';
import { widgetTests } from './suite.js';

const dragging = (from, to) => ({ selector: `text=${from}`, targetSelector: `text=${to}` });

widgetTests('SortableJS', (test) => {
  test('an item moves within its list, and into another', async (page) => {
    await page.show('sortable.js');
    await page.ok('drag_element_by_index', dragging('Plan', 'Check'));
    assert.deepEqual((await page.state()).todo, ['Build', 'Check', 'Plan', 'Ship']);
    await page.ok('drag_element_by_index', dragging('Build', 'Dream'));
    const { todo, done } = await page.state();
    assert.deepEqual([todo, done.toSorted()], [['Check', 'Plan', 'Ship'], ['Build', 'Dream']]);
  });

  test('a list that refuses the move gives an error', async (page) => {
    await page.show('sortable.js', { refusing: true });
    await page.refused('drag_element_by_index', dragging('Plan', 'Check'));
    await page.refused('drag_element_by_index', dragging('Build', 'Dream'));
    assert.deepEqual((await page.state()).todo, ['Plan', 'Build', 'Check', 'Ship']);
  });
});
