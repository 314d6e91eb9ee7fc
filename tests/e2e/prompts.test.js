import assert from 'node:assert/strict';
import { eventually, forEachTarget } from '../support/suite.js';

const ASK = 'some-app:open';
const append = (tag, properties) => `document.body.append(Object.assign(document.createElement('${tag}'), ${properties}))`;

/** What a click runs, the kind of prompt that it is reported as, and what the page then records. */
const PROMPTS = {
  "another program's URL": [`location = '${ASK}'`, 'externalProtocol'],
  'a mail link': [`mail.click()`, 'externalProtocol'],
  "a redirect to another program's URL": [`location = '/redirect?to=${ASK}'`, 'externalProtocol'],
  "a frame with another program's URL": [append('iframe', `{ src: '${ASK}' }`), 'externalProtocol'],
  "a window with another program's URL": [`open('${ASK}')`, 'externalProtocol'],
  'a fetch that needs a password': [`fetch('/private').then(({ status }) => log(status))`, 'authentication', 401],
  'an image that needs a password': [append('img', `{ src: '/private', onerror: () => log('broken') }`), 'authentication', 'broken'],
  printing: [`onafterprint = () => log('printed'); print()`, 'print', 'printed'],
  'a file chooser': [`file.oncancel = () => log('cancelled'); file.click()`, 'fileChooser', 'cancelled'],
  'the chooser of a detached input': [`Object.assign(document.createElement('input'), { type: 'file', oncancel: () => log('cancelled') }).click()`, 'fileChooser', 'cancelled'],
  notifications: [`Notification.requestPermission().then(log)`, 'permission', 'denied'],
  'a passkey': [`navigator.credentials.get({ publicKey: { challenge: new Uint8Array(16) } }).catch(({ name }) => log(name))`, 'permission', 'NotAllowedError'],
  'sharing the screen': [`navigator.mediaDevices.getDisplayMedia().catch(({ name }) => log(name))`, 'permission', 'NotAllowedError'],
};

forEachTarget('prompts', (world) => {
  const { test } = world;
  const keeper = () => world.client.task('keeper');
  const evaluate = async (body) => (await keeper().call('execute_js', { body })).result;

  async function show(script) {
    world.site.route('/private', (_, response) => response.writeHead(401, { 'www-authenticate': 'Basic realm="staff"', 'content-type': 'text/html' }).end('<p>Staff only'));
    const html = `<style>button { float: left; width: 100px; height: 100px }</style><button id="ask">Ask</button><button onclick="log('next')">Next</button>
      <a id="mail" href="mailto:ada@example.invalid">Mail</a><input id="file" type="file">
      <script>const logged = []; const log = (entry) => logged.push(entry); ask.onclick = () => { ${script} }</script>`;
    await keeper().call('navigate', { url: world.site.page(html, { origin: world.site.b }) });
    await keeper().call('clear_dialog');
  }

  for (const [what, [script, type, ...recorded]] of Object.entries(PROMPTS)) {
    test(`${what} is dismissed and reported, and the next click arrives`, async () => {
      await show(script);
      assert.equal((await keeper().call('mouse_click', { x: 50, y: 50 })).settled, true);
      await eventually(async () => {
        const { dialog } = await keeper().call('get_dialog');
        assert.deepEqual([dialog?.type, dialog?.accepted], [type, false]);
      });
      await keeper().call('mouse_click', { x: 150, y: 50 });
      assert.deepEqual(await evaluate('logged'), [...recorded, 'next']);
    });
  }

  test("a plain click's prompt is in its receipt, once, unless the page handles the click", async () => {
    await show('');
    const prompts = async (selector) => (await keeper().call('click_element_by_selector', { selector })).dialogs?.map(({ type }) => type);
    assert.deepEqual(await prompts('#mail'), ['externalProtocol']);
    assert.deepEqual(await prompts('#file'), ['fileChooser']);
    await evaluate('void (document.body.onclick = () => false)');
    assert.equal(await prompts('#mail'), undefined);
  });

  test('a page that needs a password gives status 401 and its own text', async () => {
    await show('');
    const { status, dialogs } = await keeper().call('navigate', { url: `${world.site.a}/private` });
    assert.deepEqual([status, dialogs?.map(({ type }) => type)], [401, ['authentication']]);
    assert.equal((await keeper().call('get_browser_state')).text, 'Staff only');
  });

  test('a popup that needs a password is reported, and stays usable', async () => {
    await show('');
    await evaluate(`void Object.assign(mail, { href: '/private', target: '_blank' })`);
    const { newTab } = await keeper().call('click_element_by_selector', { selector: '#mail' });
    assert.equal((await keeper().call('reload')).status, 401);
    assert.equal((await keeper().call('get_dialog')).dialog.type, 'authentication');
    await show('');
    await keeper().call('mouse_click', { x: 150, y: 50 });
    assert.deepEqual(await evaluate('logged'), ['next']);
    await keeper().call('close_tab', { tabId: newTab.tabId });
  });

  test('a password in the URL opens the page', async () => {
    const url = world.site.route('/members', ({ headers }, response) => response.writeHead(headers.authorization ? 200 : 401, { 'www-authenticate': 'Basic realm="members"', 'content-type': 'text/html' }).end('<p>Members'));
    const task = await world.start({ isolated: true });
    assert.equal((await task.call('navigate', { url: url.replace('//', '//ada:pw@') })).status, 200);
  });

  test('a prompt() gets the text that was set, until another answer is', async () => {
    await show(`log(confirm('Sure?')); log(prompt('Name?', 'Nobody'))`);
    for (const behavior of [{ promptText: 'Ada "É"' }, { promptText: '' }, { dismiss: true }, {}]) {
      await keeper().call('set_dialog_behavior', behavior);
      await keeper().call('click_element_by_selector', { selector: '#ask' });
    }
    assert.deepEqual(await evaluate('logged'), [true, 'Ada "É"', true, '', false, null, true, 'Nobody']);
    await keeper().fails('INVALID_PARAMS', 'set_dialog_behavior', { dismiss: true, promptText: 'a' });
  });

  test('a tab keeps its id while others close', async () => {
    const task = await world.open('<title>First</title>');
    const second = await task.call('new_tab', { url: world.site.page('<title>Second</title><a href="/ok" target="_blank">Open</a>') });
    const { newTab: third } = await task.call('click_element_by_selector', { selector: 'a' });
    const [first] = (await task.call('get_tabs')).tabs;
    await task.call('close_tab', { tabId: first.tabId });
    assert.deepEqual(await task.call('switch_tab', { tabId: second.tabId }), { ...second, pageIndex: 0 });
    await task.fails('STALE_ELEMENT', 'close_tab', { tabId: first.tabId });
    for (const params of [{}, { tabId: second.tabId, pageIndex: 0 }]) await task.fails('INVALID_PARAMS', 'close_tab', params);
    assert.equal((await task.call('bring_to_front', { tabId: third.tabId })).pageIndex, 1);
    assert.equal((await task.call('close_other_tabs', { tabId: third.tabId })).tabId, third.tabId);
    assert.deepEqual((await task.call('get_tabs')).tabs.map(({ url }) => url), [third.url]);
  });
});
