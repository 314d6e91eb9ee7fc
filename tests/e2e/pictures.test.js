import assert from 'node:assert/strict';
import { pageTests } from '../support/page-tests.js';
import { colourAt, decode } from '../support/pixels.js';

const band = (colour, height, more = '') => `<div id="${colour}" style="height:${height}px;background:${colour};${more}"></div>`;
const NO_MARGINS = '<style>body { margin: 0 } * { scrollbar-width: none }</style>';

async function shoot(page, params, method = 'screenshot') {
  const reply = await page.ok(method, { inline: true, ...params });
  const picture = await decode(reply.base64);
  assert.deepEqual([reply.format, reply.width, reply.height], [picture.format, picture.width, picture.height]);
  return { ...picture, scale: reply.scale };
}

const corners = ({ colour, width, height }) => [colour(0, 0), colour(width - 1, height - 1)];

pageTests('pictures', (test) => {
  test('show an element below the fold, in a pane or in a frame', async (page) => {
    const frame = page.serve(NO_MARGINS + band('white', 500) + band('yellow', 30, 'width:40px'), { foreign: true });
    await page.show(`${NO_MARGINS}<div style="height:100px;overflow:auto">${band('white', 80)}${band('blue', 50, 'width:70px')}</div>
      ${band('black', 2000)}${band('red', 800, 'width:120px;margin-left:30px')}<iframe src="${frame}"></iframe>`);
    for (const [selector, colour, size] of [['#blue', 'blue', [70, 50]], ['#red', 'red', [120, 800]], ['iframe >> #yellow', 'yellow', [40, 30]]]) {
      const picture = await shoot(page, { selector }, 'get_element_screenshot');
      assert.deepEqual([picture.width, picture.height, ...corners(picture)], [...size, colour, colour]);
    }
    await page.fails('ELEMENT_NOT_FOUND', 'screenshot', { selector: '#none', timeoutMs: 0 });
  });

  test('clip the viewport or the page, in any format and under a size cap', async (page) => {
    await page.show(`${NO_MARGINS}${band('red', 1000)}${band('blue', 1000)}<script>scrollTo(0, 980)</script>`);
    const clip = { clipX: 10, clipY: 0, clipWidth: 50, clipHeight: 60 };
    assert.deepEqual(corners(await shoot(page, clip)), ['red', 'blue']);
    assert.deepEqual(corners(await shoot(page, { ...clip, fullPage: true, format: 'jpeg' })), ['red', 'red']);
    const capped = await shoot(page, { fullPage: true, maxSize: 500, format: 'webp' });
    assert.deepEqual([capped.width, capped.height, capped.scale, ...corners(capped)], [225, 500, 0.25, 'red', 'blue']);
    assert.equal((await page.ok('get_browser_state')).pixels_above, 980);
    await page.fails('INVALID_PARAMS', 'screenshot', { clipX: 0 });
    await page.fails('INVALID_ARGUMENT', 'screenshot', { ...clip, clipX: 5000 });
  });

  test('capture tall pages to their end, with a truthful type and scale', async (page) => {
    await page.ok('set_viewport', { width: 500, height: 600 });
    try {
      for (const [height, format, kept] of [[16_383, 'webp', 16_383], [16_384, 'webp', 16_383], [40_000, 'png', 40_000]]) {
        await page.show(NO_MARGINS + band('red', height - 100) + band('blue', 100));
        const picture = await shoot(page, { fullPage: true, format });
        assert.deepEqual([picture.format, picture.height, picture.scale, ...corners(picture)], [format, kept, kept / height, 'red', 'blue']);
      }
    } finally {
      await page.ok('set_viewport', { width: 900, height: 600 });
    }
  });

  test('come with an action, as do the state and the diff', async (page) => {
    await page.show(`<button onclick="setTimeout(() => { document.body.append('Step ' + document.body.childNodes.length, document.createElement('br')); document.body.style.background = 'blue' }, 50)">Go</button>`);
    assert.equal(await colourAt((await page.click('button', { observe: 'screenshot' })).observed.screenshot), 'blue');
    const { text, snapshotVersion } = (await page.click('button', { observe: 'state' })).observed;
    assert.match(text, /^\[\d+\]<button >Go\/>\nStep 1\nStep 3$/);
    const { added, removed } = (await page.click('button', { observe: 'diff', snapshotVersion })).observed;
    assert.deepEqual([added, removed], [['Step 5'], []]);
    await page.fails('STALE_SNAPSHOT', 'click_element_by_selector', { selector: 'button', snapshotVersion });
  });
});
