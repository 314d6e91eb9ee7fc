// Passwords and other credentials stay out of replies, histories, exports and reports.
import assert from 'node:assert/strict';
import { workspace } from '../support/cli.js';
import { colourAt } from '../support/pixels.js';
import { BIDI_FIRST, forEachTarget } from '../support/suite.js';

forEachTarget('masking', (world) => {
  const { test } = world;

  test('a password stays hidden when a "show" button replaces its field', async () => {
    // A plain word is hidden by its field, and any other password also by its value.
    for (const [text, shown] of [['letmein', '<input id=q value=${p.value}>'], ['hunter-22', '<b id=q>${p.value}</b>']]) {
      const task = await world.open(`<input id=p type=password><button onclick="p.outerHTML = \`${shown}\`">Show</button>`);
      await task.call('input_text_by_selector', { selector: '#p', text });
      const replies = [
        await task.send('get_title', { expect: { selector: '#p', equals: text, timeoutMs: 0 } }),
        await task.fails('ACTION_FAILED', 'get_title', { expect: { selector: '#p', notText: text, timeoutMs: 0 } }),
        await task.fails('INVALID_ARGUMENT', 'press_key', { key: text }),
        await task.fails('INVALID_ARGUMENT', 'press_key', { key: `a+${text}` }),
        await task.call('click_element_by_text', { text: 'Show', observe: 'state' }),
        await task.call('get_element_html', { selector: 'body' }),
        await task.send('get_element_value', { selector: '#q' }),
        await task.call('get_action_history', { all: true }),
        await task.call('export_scenario'),
      ];
      assert.doesNotMatch(JSON.stringify(replies), new RegExp(text));
      assert.equal((await task.call('execute_js', { body: 'q.value ?? q.textContent' })).result, text);
    }
  });

  const FORM = '<label>API key <input id=k></label><label>Session title <input id=t></label><input id=p type=password onchange="console.log(btoa(`ann:${value}`))">';

  test('the history and an export hold no credential', async () => {
    const task = await world.start();
    await task.call('navigate', { url: `${world.site.page(FORM)}?access_token=leak1&page=2` });
    await task.call('fill_form', { fields: [{ selector: '#t', value: 'Keynote' }, { selector: '#k', value: 'leak2' }] });
    await task.call('keyboard_type', { text: 'leak3' });
    await task.call('set_cookie', { name: 'id', value: 'leak4' });
    await task.fails('ACTION_FAILED', 'get_cookies', { expect: { field: 'cookies.0.value', equals: 'leak5' } });
    const [history, exported] = [await task.call('get_action_history', { all: true }), await task.call('export_scenario')];
    assert.doesNotMatch(JSON.stringify([history, exported]), /leak\d/);
    assert.match(exported.text, /\?access_token=\$\{ACCESS_TOKEN\}&page=2[^]*Keynote/);
    await task.call('clear_cookies');
  });

  test("a run's console, JUnit file and report hold no credential", async () => {
    const url = world.site.page(FORM, { headers: { 'set-cookie': 'id=leak-0' } });
    const { tabwire, read } = workspace({
      'a.yaml': `
        - navigate: {url: "${url}?access_token=leak-1"}
        - input_text_by_selector: {selector: "#k", text: leak-2}
          expect: {selector: "#k", equals: leak-2}
        - input_text_by_selector: {selector: "#p", text: "\${PASSWORD}"}
        - press_key: {key: Tab}
        - set_cookie: {name: other, value: leak-3}
        - get_cookies:
          expect: {field: cookies, contains: leak-4}
        - set_headers: {headers: {Authorization: Bearer leak-5, X-Api-Key: leak-6}}`,
    });
    const args = ['run', 'a.yaml', '--server', world.service.url, '--browser', world.browser, '--junit', 'junit.xml', '--report', '.'];
    const { status, all } = await tabwire(args, { PASSWORD: 'hunter-22' });
    assert.equal(status, 1, all);
    assert.match(all, /step 6, get_cookies/);
    const output = all + read('junit.xml') + read('index.html').replaceAll(/data:image[^"]+/g, '');
    assert.doesNotMatch(output, /leak-\d/);
    assert.ok(!output.includes(btoa('ann:hunter-22').slice(6, -3)));
    assert.match(read('junit.xml'), /YW5uO\[redacted\]/);
  });

  test("a report's picture hides a value in another origin's frame, and one split across elements", async () => {
    const frame = world.site.page('<p>key-1234', { origin: world.site.b });
    const url = world.site.page(`<body style="margin:0"><iframe src="${frame}" style="display:block;border:0"></iframe>
      <input value=key- style="width:300px;height:50px;border:0"><input value=1234 style="width:300px;height:50px;border:0">`);
    const { tabwire, read } = workspace({ 's.yaml': `- navigate: {url: "${url}", waitUntil: load}\n  expect: {js: "'\${KEY}'"}` });
    const { status, all } = await tabwire(['run', 's.yaml', '--server', world.service.url, '--browser', world.browser, '--report', '.'], { KEY: 'key-1234' });
    assert.equal(status, 0, all);
    const [picture] = read('index.html').match(/data:image\/webp;base64,[^"]+/);
    const colours = await Promise.all([[250, 100], [250, 175], [550, 175], [550, 100]].map(([x, y]) => colourAt(picture, x, y)));
    assert.deepEqual(colours.map((colour) => colour === 'white'), [false, false, false, true]);
  });
}, BIDI_FIRST);
