// What arrives by dragging, or through a file chooser.
import assert from 'node:assert/strict';
import { pageTests } from '../support/page-tests.js';

const read = async (page, body) => (await page.ok('execute_js', { body })).result;
const DRAG = { selector: '#card', targetSelector: '#zone' };
const ZONE = `<div id=zone style="height:99px;margin-top:50px" ondragover="return false" ondrop="event.preventDefault(); got = [event.dataTransfer.getData('text/plain'), event.isTrusted]">Zone</div>`;
const LOG = `<button onclick="log.push('button')">Next</button><script>
  log = [];
  for (const type of ['dragstart', 'drop', 'dragend', 'mouseup']) addEventListener(type, () => log.push(type));
</script>`;

pageTests('dropping', (test) => {
  test('an element that becomes draggable when pressed is dropped, and the reply says how', async (page) => {
    await page.show(`<p id=card onpointerdown="draggable = true" ondragstart="event.dataTransfer.setData('text/plain', 'card')" onclick="log.push('click')">Card</p>${ZONE}${LOG}`);
    const { mode } = await page.ok('drag_element_by_index', DRAG);
    await page.click('button');
    assert.deepEqual(await read(page, '[got, log]'), [['card', mode === 'native'], ['dragstart', 'drop', 'dragend', 'mouseup', 'button']]);
    assert.equal(mode, page.browser === 'firefox' ? 'js' : 'native');
  });

  test('single presses and moves drag too', async (page) => {
    await page.show(`<p id=card draggable=true ondragstart="event.dataTransfer.setData('text/plain', 'card')">Card</p>${ZONE}${LOG}`);
    await page.ok('hover_element_by_index', { selector: '#card' });
    await page.ok('mouse_down');
    for (const y of [40, 120, 125]) await page.ok('mouse_move', { x: 200, y });
    const { untrustedDrag } = await page.ok('mouse_up');
    assert.deepEqual(await read(page, 'window.got'), ['card', !untrustedDrag], 'nothing was dropped');
  });

  test('a link brings its address along', async (page) => {
    await page.show(`<a id=card href="/ok">A link to drag</a>${ZONE}`);
    await page.ok('drag_element_by_index', DRAG);
    assert.match(await read(page, 'got[0]'), /\/ok$/);
  });

  test('a drag that drops nothing gives an error', async (page) => {
    await page.show('<p id=card draggable=true>Card</p><p id=zone>Zone</p>');
    assert.match((await page.fails('ACTION_FAILED', 'drag_element_by_index', DRAG)).msg, /nothing took the drop/);
    await page.show(`<p id=card draggable=true ondragstart="return false">Card</p>${ZONE}`);
    assert.match((await page.fails('ACTION_FAILED', 'drag_element_by_index', DRAG)).msg, /cancelled the drag/);
  });

  test('a file goes in by the index of the button that opens the chooser', async (page) => {
    await page.show(`<button onclick="const input = document.createElement('input'); input.type = 'file'; input.onchange = () => got = input.files[0].name; input.click()">Attach</button>
      <input type=checkbox id=box aria-label=Agree>`);
    const file = { filename: 'note.txt', contentBase64: 'aGk=' };
    await page.ok('upload_file', { index: await page.indexOf('Attach'), ...file });
    await page.fails('ELEMENT_NOT_EDITABLE', 'upload_file', { index: await page.indexOf('Agree'), ...file });
    assert.deepEqual(await read(page, '[got, box.checked]'), ['note.txt', false]);
  });
});
