import assert from 'node:assert/strict';
import { forEachTarget } from '../support/suite.js';

const broken = `function broken() { throw new Error('overridden') }`;

const OVERRIDES = {
  globals: `for (const name of ['Map', 'Set', 'WeakMap', 'WeakSet', 'Promise', 'Element', 'Node', 'Event', 'JSON', 'getComputedStyle']) window[name] = broken`,
  'JSON methods': `JSON.parse = JSON.stringify = Array.prototype.toJSON = broken`,
  'DOM prototypes': `for (const { prototype } of [EventTarget, Node, Element, HTMLElement, Document, DocumentFragment, ShadowRoot, Storage]) {
    for (const [name, { value }] of Object.entries(Object.getOwnPropertyDescriptors(prototype))) {
      if (typeof value === 'function' && name !== 'constructor') prototype[name] = broken;
    }
  }`,
};

const form = (script) => `<title>Form</title><label>Name <input id="field"></label><div id="save">Save</div><p id="out"></p>
  <select><option>One<option>Two</select><input type="file"><div style="height:3000px"></div>
  <script>save.addEventListener('click', () => setTimeout(() => (out.textContent = 'Saved ' + field.value), 50)); ${broken}; ${script}</script>`;

const snapshot = async (task) => (await task.call('get_browser_state')).text;
const text = async (task, selector) => (await task.call('get_element_text', { selector })).text;
const click = (task, selector) => task.call('click_element_by_selector', { selector });

async function fillAndSave(task) {
  assert.match(await snapshot(task), /\[\d+\]<div >Save\/>/);
  await task.call('input_text_by_selector', { selector: 'label=Name', text: 'Ada' });
  await click(task, 'text=Save');
  assert.equal(await text(task, '#out'), 'Saved Ada');
}

forEachTarget('isolation', (world) => {
  const { test } = world;

  for (const [what, script] of Object.entries(OVERRIDES)) {
    test(`commands work on a page that overrides ${what}`, async () => {
      const task = await world.open(form(script));
      await fillAndSave(task);
      await task.call('select_dropdown_option', { selector: 'select', text: 'Two' });
      await task.call('upload_file', { selector: '[type=file]', filename: 'a.txt', contentBase64: 'YQ==' });
      await task.call('wait_for_idle');
      await task.call('scroll', { down: true });
      await task.call('set_local_storage', { key: 'k', value: 'v' });
      assert.equal((await task.call('get_local_storage', { key: 'k' })).value, 'v');
      assert.equal((await task.call('get_page_diagnostics')).page.title, 'Form');
      assert.deepEqual((await task.call('execute_js', { body: '[out.id, { a: 1 }]' })).result, ['out', { a: 1 }]);
      assert.doesNotMatch(JSON.stringify(await task.call('get_console_logs')), /overridden|TypeError/);
    });
  }

  test('a hook that throws still makes the call, once', async () => {
    const task = await world.open(`<button>Go</button><script>${broken}; let runs = 0;
      document.querySelector('button').onclick = () => {
        const { add } = Set.prototype;
        Set.prototype.add = broken;
        setTimeout(() => runs++);
        window.answer = fetch('/ok?once').then((response) => response.text());
        Set.prototype.add = add;
      }</script>`);
    await click(task, 'button');
    assert.deepEqual((await task.call('execute_js', { body: '[await answer, runs]' })).result, ['ok', 1]);
    assert.equal(world.site.requests.filter((url) => url === '/ok?once').length, 1);
  });

  test("handlers and values that only the page's world has are seen", async () => {
    const task = await world.open(`<p>Plain</p><p id="own">Property</p><p id="host"></p><svg><text y="20">Drawn</text></svg><script>
      customElements.define('x-rating', class extends HTMLElement { value = 4 });
      own.onclick = () => {};
      document.querySelector('text').addEventListener('click', () => {});
      host.attachShadow({ mode: 'open' }).innerHTML = '<x-rating>Stars</x-rating><p>Shadow</p><div id="pick"><input type="file"></div>';
      host.shadowRoot.querySelector('p').onmousedown = () => {}</script>`);
    const controls = [...(await snapshot(task)).matchAll(/\[\d+\]<\w+ >(\w+)/g)].map((match) => match[1]);
    assert.deepEqual(controls, ['Property', 'Shadow', 'Drawn']);
    assert.equal((await task.call('get_element_value', { selector: 'x-rating' })).value, '4');
    await task.call('upload_file', { selector: '#pick', filename: 'a.txt', contentBase64: 'YQ==' });
    assert.equal((await task.call('execute_js', { body: 'host.shadowRoot.querySelector("input").files[0].name' })).result, 'a.txt');
  });

  test('commands work after document.open(), whether or not one came before it', async () => {
    const rewrite = `document.open(); document.write(${JSON.stringify(form('')).replaceAll('</', '<\\/')}); document.close()`;
    const task = await world.open(`<button>Rewrite</button><script>document.querySelector('button').onclick = () => { ${rewrite} }</script>`);
    await click(task, 'button');
    await fillAndSave(task);
    await task.call('navigate', { url: task.url });
    await task.call('execute_js', { body: 'document.querySelector("button").click()' });
    await fillAndSave(task);
  });

  test('commands work in a popup and a frame that keep the realm of their blank document', async () => {
    const url = world.site.page(form(''));
    const task = await world.open(`<button onclick="window.open('${url}').kept = true">Open</button><script>
      const frame = Object.assign(document.createElement('iframe'), { src: '${url}' });
      document.body.append(frame);
      frame.contentWindow.kept = true</script>`);
    await click(task, 'iframe >> text=Save');
    assert.equal(await text(task, 'iframe >> #out'), 'Saved');
    await click(task, 'button');
    await task.call('switch_tab_by_url', { url });
    await task.call('input_text_by_selector', { selector: 'label=Name', text: 'Ada' });
    await click(task, 'text=Save');
    assert.equal(await text(task, '#out'), 'Saved Ada');
  });

  test('a frame whose scripts are disabled can be read', async () => {
    const task = await world.open(`<iframe sandbox src="${world.site.page('<button>Still</button><iframe srcdoc="<p>Nested</p>"></iframe>')}"></iframe>`);
    assert.match(await snapshot(task), /Still[^]*Nested/);
    assert.equal(await text(task, 'iframe >> button'), 'Still');
  });
});
