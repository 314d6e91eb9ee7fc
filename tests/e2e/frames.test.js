import assert from 'node:assert/strict';
import { pageTests } from '../support/page-tests.js';

const shadowButton = (name) => `<body style="margin:0"><div id="host"></div><input aria-label="${name} field"><script>
  host.attachShadow({ mode: 'open' }).innerHTML = '<button style="width:120px;height:30px">${name}</button>';
  host.shadowRoot.firstChild.onclick = (event) => event.target.textContent = '${name} ' + event.isTrusted</script>`;

const frameTag = (url, style = '') => `<iframe name="pane" src="${url}" style="border:10px solid;padding:5px;${style}"></iframe>`;

pageTests('frames', (test) => {
  for (const foreign of [false, true]) {
    const origin = foreign ? 'another origin' : 'the same origin';

    test(`index, place, click and fill shadow content from ${origin}`, async (page) => {
      const url = page.serve(shadowButton('Inner'), { foreign });
      await page.show(`<button>Outer</button>${frameTag(url, 'position:absolute;left:200px;top:200px')}`);
      const { text, elements } = await page.ok('get_browser_state');
      assert.match(text, /^--- frame\[0\] \(main\) .* elements=1 .*\n.*Outer.*\n<iframe frame='1' name='pane'\/>\n--- frame\[1\] .* elements=2 /);
      const { index, rect, frameIndex } = elements[1];
      assert.deepEqual([rect, frameIndex], [[215, 215, 120, 30], 1]);
      assert.deepEqual(await page.ok('get_element_box', { index }), { x: 215, y: 215, width: 120, height: 30 });
      await page.ok('click_element_by_index', { index });
      assert.equal((await page.ok('get_element_text', { selector: 'button', frame: 1 })).text, 'Inner true');
      const { locator } = await page.ok('input_text', { index: elements[2].index, text: 'typed' });
      assert.equal(locator, 'iframe[name="pane"] >> role=textbox[name="Inner field"]');
      assert.equal((await page.ok('get_element_value', { selector: locator })).value, 'typed');
      assert.equal((await page.ok('send_keys', { keys: 'End' })).focused.tag, 'INPUT');
    });

    test(`scroll to a button deep in a scaled, nested frame from ${origin}`, async (page) => {
      const gap = '<div style="height:2000px"></div>';
      const inner = page.serve(gap + shadowButton('Deep'));
      const middle = page.serve(gap + frameTag(inner), { foreign });
      await page.show(gap + frameTag(middle, 'width:500px;height:400px;transform:scale(0.7)'));
      await page.ok('click_element_by_index', { index: await page.indexOf('>Deep/') });
      assert.equal(await page.text('iframe >> iframe >> button'), 'Deep true');
    });
  }

  test('name the cover over a frame', async (page) => {
    await page.show(`${frameTag(page.serve(shadowButton('Inner'), { foreign: true }))}<div id="veil" style="position:fixed;inset:0"></div>`);
    const data = await page.fails('ELEMENT_OBSCURED', 'click_element_by_selector', { selector: 'button', frame: 'pane', timeoutMs: 100 });
    assert.equal(data.coveredBy.id, 'veil');
  });

  test('list frames depth first, hidden ones too, and find them by number, name or address', async (page) => {
    const leaf = page.serve('<p>leaf</p>');
    await page.show(`<iframe hidden src="${page.serve(`<iframe src="${leaf}"></iframe>`, { foreign: true })}"></iframe>
      <iframe name="last" srcdoc="<button>In last</button>"></iframe>`);
    const { frames } = await page.ok('list_frames');
    assert.deepEqual(frames.map(({ index, depth, parentIndex }) => [index, depth, parentIndex]), [[0, 0, undefined], [1, 1, 0], [2, 2, 1], [3, 1, 0]]);
    assert.deepEqual([frames[2].url, frames[3].name, frames[3].elementCount], [leaf, 'last', 1]);
    for (const frame of [3, 'last', 'srcdoc']) assert.equal((await page.ok('get_element_count', { selector: 'button', frame })).count, 1);
    await page.fails('ELEMENT_NOT_FOUND', 'get_element_count', { selector: 'button', frame: 'nowhere' });
    assert.match((await page.fails('ELEMENT_NOT_FOUND', 'get_element_text', { selector: 'button' })).msg, /frame/);
  });
});
