// The page at `/`, driven by tabwire as a person would use it.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { ACCOUNT, signInSite } from '../support/live.js';
import { decode } from '../support/pixels.js';
import { startService } from '../support/service.js';
import { BIDI_FIRST, eventually, forEachTarget } from '../support/suite.js';

const TOKEN = 'to+ken/1=';
const VIEWPORT = { width: 1280, height: 800 };

/** A task that plays the person. It belongs to a second service, so that the page does not show itself. */
function person(task) {
  const js = async (body) => (await task.call('execute_js', { body, settle: false })).result;
  const text = (selector) => js(`document.querySelector(${JSON.stringify(selector)})?.innerText ?? ''`);
  return {
    ...task,
    js,
    reads: (selector, pattern) => eventually(async () => assert.match(await text(selector), pattern)),
    click: (selector) => task.call('click_element_by_selector', { selector, settle: false }),
    fill: (selector, value) => task.call('input_text_by_selector', { selector, text: value, settle: false }),
    type: (value) => task.act('type', { text: value, settle: false }),
    press: (key) => task.act('press', { text: key, settle: false }),
    /** Where a point of the watched page is on this page. */
    place: ({ x, y }) => js(`(() => { const view = document.getElementById('screen'), box = view.getBoundingClientRect();
      return { x: Math.round(box.x + ${x} * box.width / view.width), y: Math.round(box.y + ${y} * box.height / view.height) } })()`),
    async colourAt({ x, y }) {
      return (await decode((await task.call('screenshot', { inline: true })).base64)).colour(x, y);
    },
  };
}

forEachTarget('the page', (world) => {
  let watched;
  let client;
  let user;
  test.before(async () => {
    watched = await startService({ args: [...world.flags, '--token', TOKEN] });
    client = await watched.connect(`?token=${encodeURIComponent(TOKEN)}`);
    user = person(world.client.task('keeper'));
    await user.call('set_viewport', VIEWPORT);
  });
  test.after(() => watched?.stop());

  test('is served with a strict policy, asks for the token, and offers to start a task', async () => {
    const { status, headers } = await fetch(watched.url);
    assert.equal(status, 200);
    assert.match(headers.get('content-security-policy'), /^default-src 'none';.*frame-ancestors 'none'/);
    assert.doesNotMatch(headers.get('content-security-policy'), /unsafe|\*|http/);
    assert.equal((await fetch(`${watched.url}/tasks`)).status, 401);

    await user.call('navigate', { url: watched.url });
    await user.reads('main', /needs its token/);
    await user.type('wrong\n');
    await user.reads('#token-error', /refused/);
    await user.type(`${TOKEN}\n`);
    await user.reads('main', /No tasks are running/);
    await user.click('#first-task');
    await user.type(`${world.site.page('<title>First</title>')}\t\tjob\n`);
    await user.reads('#tabs', /First/);
    assert.deepEqual((await client.call(undefined, 'list_tasks')).tasks.map(({ id }) => id), ['job']);
  });

  test('a person signs in for a waiting task, and answers its question', async () => {
    const [task, site] = [client.task('job'), signInSite(world.site)];
    await task.call('navigate', { url: site.account });
    const { requestId } = await task.call('request_human_input', { prompt: 'Sign in, then give me the code' });
    const answered = task.call('get_human_input', { requestId, timeoutSeconds: 300 });

    await user.call('navigate', { url: 'about:blank' });
    await user.call('navigate', { url: `${watched.url}/#token=${TOKEN}` });
    await user.reads('.tile', /Needs a person/);
    assert.equal((await user.call('get_url')).url, `${watched.url}/`);
    await user.click('.tile');
    await user.reads('#tabs', /Sign in/);
    await eventually(async () => assert.equal(await user.js(`document.getElementById('screen').width`), 900));
    await user.click('#control');
    await user.reads('#control-hint', /You are in control/);
    const heading = task.call('get_element_text', { selector: 'h1' });

    await user.call('mouse_click', { ...(await user.place(site.user)), settle: false });
    await user.type(`${ACCOUNT.user}x`);
    await user.press('Backspace');
    await user.press('Tab');
    await user.js(`(() => { const event = new Event('paste', { cancelable: true });
      event.clipboardData = { getData: () => ${JSON.stringify(ACCOUNT.password)} };
      document.activeElement.dispatchEvent(event) })()`);
    await user.call('mouse_click', { ...(await user.place(site.submit)), settle: false });
    await user.reads('#tabs', /Invoices/);
    for (const key of ['Escape', 'Escape', 'Enter']) await user.press(key);
    assert.equal((await heading).text, 'Welcome, Ada');

    await user.fill('.request input', ACCOUNT.code);
    await user.press('Enter');
    assert.equal((await answered).answer, ACCOUNT.code);
    await user.reads('#requests', /^$/);
    await user.reads('#history', /navigate[^]*get_element_text\s+\d+(\.\d)? m?s/);
    assert.doesNotMatch(JSON.stringify(await task.call('get_task_status')) + watched.log(), /ada@|c0rrect|493817/);
  });

  test('shows the live picture, and what pages say only as text', async () => {
    const [task, markup] = [client.task('job'), '<img src=x id=injected>'];
    const url = world.site.page(`<body style="background:blue"><script>document.title = '${markup}'; console.error('${markup}')</script>`);
    await user.fill('#url', url);
    await user.press('Enter');
    await task.fails('ELEMENT_NOT_FOUND', 'click_element_by_text', { text: markup, timeoutMs: 1 });
    await task.call('request_human_input', { prompt: markup });
    for (const selector of ['#tabs', '.tile', '#console', '#history', '#requests']) await user.reads(selector, new RegExp(markup));
    await user.reads('#history .failed', /ELEMENT_NOT_FOUND/);
    assert.equal(await user.js('document.querySelectorAll("#injected").length'), 0);
    await eventually(async () => assert.equal(await user.colourAt(await user.place({ x: 450, y: 300 })), 'blue'));
    assert.equal(await user.js(`document.querySelector('.tile canvas').getContext('2d').getImageData(99, 99, 1, 1).data[2] > 240`), true);
  });

  test('sends any command with help from its schema, downloads the scenario, and closes the task', async () => {
    await user.fill('#method', 'set_viewport');
    await user.reads('#command-help', /width\s+integer, required/);
    await user.fill('#params', '{"width": 640');
    await user.press('Enter');
    await user.reads('#reply', /not JSON/);
    await user.type(', "height": 480}\n');
    await user.reads('#reply', /^ok[^]*"width": 640/);

    await user.js('(() => { const make = URL.createObjectURL; URL.createObjectURL = (blob) => make(window.saved = blob) })()');
    await user.click('#export');
    await eventually(async () => assert.match(await user.js('saved.text()'), /steps:[^]*navigate[^]*set_viewport/));

    const background = () => user.js('getComputedStyle(document.body).backgroundColor');
    const light = await background();
    await user.click('#theme');
    assert.notEqual(await background(), light);

    await user.click('#close-task');
    await user.click('#close-confirm');
    await user.reads('main', /No tasks are running/);
    const { errors } = await user.call('get_console_logs');
    const foreign = await user.js('performance.getEntriesByType("resource").map(({ name }) => name).filter((name) => !name.startsWith(origin) && !name.startsWith("data:"))');
    assert.deepEqual([errors, foreign], [[], []]);
  });
}, BIDI_FIRST);
