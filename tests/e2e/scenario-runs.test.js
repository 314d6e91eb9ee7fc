import assert from 'node:assert/strict';
import { once } from 'node:events';
import { test } from 'node:test';
import { fileURLToPath } from 'node:url';
import { workspace } from '../support/cli.js';
import { colourAt } from '../support/pixels.js';
import { descendants, survivors } from '../support/processes.js';
import { BINARY, TARGETS } from '../support/service.js';
import { startSite } from '../support/site.js';
import { BIDI_FIRST, eventually, forEachTarget } from '../support/suite.js';

const EXAMPLES = fileURLToPath(new URL('../../examples/scenarios', import.meta.url));
const PAINT = /^rgb\([67]\d,/;
const HOSTILE = `Zq'"\`); document.title = 'run'; // \${HOME} <b>&é >> \\`;

forEachTarget('scenario runs', (world) => {
  const against = () => ['--server', world.service.url, '--browser', world.browser];

  test('includes, saves and substitutes, and keeps the environment out of its reports', async () => {
    const url = world.site.page(`<title>Form</title><body style="margin:0"><input style="width:400px;height:60px;border:0"
      oninput="console.log(this.value, encodeURIComponent(this.value)); document.querySelector('p').textContent = this.value"><p></p>`);
    const { tabwire, read } = workspace({
      'lib/_open.yaml': '- navigate: {url: "${SITE}"}',
      'data.yaml': `
        - include: lib/_open.yaml
        - input_text_by_selector: {selector: input, text: 1.10}
          expect: {field: value, equals: "1.10"}
        - execute_js: {body: "const n = 3; return {rows: [{n}], text: \`\${n} $\${n}\`}"}
          save_as: {count: result.rows.0.n, text: result.text}
        - get_title:
          save_as: title
        - execute_js: {body: "return [{{count}}, {{both}}]", vars: {count: "\${count}", both: "\${title} \${text}"}}
          expect: {field: result, equals: [3, Form 3 3]}
        - input_text_by_selector: {selector: input, text: "\${WORD}"}
          expect: {js: "document.querySelector('input').value === '\${WORD}' && document.title === 'Form'"}
        - get_element_text: {selector: 'text="\${WORD}"'}
          expect: {field: text, equals: other}`,
    });
    const { status, all } = await tabwire(['run', 'data.yaml', ...against(), '--report', '.', '--junit', 'junit.xml'], { SITE: url, WORD: HOSTILE });
    assert.equal(status, 1, all);
    assert.match(all, /data.yaml:13: step 7, get_element_text[^]*ACTION_FAILED.*\$\{WORD\}/);
    const pictures = read('index.html').match(/data:image\/webp;base64,[^"]+/g);
    const report = pictures.reduce((html, picture) => html.replace(picture, ''), read('index.html'));
    for (const text of [all, read('junit.xml'), report]) assert.ok(!text.includes('title = \'run') && !text.includes(url), text);
    assert.match(report, /log: \$\{WORD\} \$\{WORD\}/);
    assert.deepEqual([pictures.length, await colourAt(pictures[1], 390, 10)], [7, 'white']);
    assert.match(await colourAt(pictures[6], 390, 10), PAINT);
  });

  test('retries in a fresh task, and reports flaky and failed scenarios as text', async () => {
    let visits = 0;
    const url = world.site.route('/flaky', (request, response) => {
      const title = request.headers.cookie ?? ++visits;
      response.writeHead(200, { 'content-type': 'text/html', 'set-cookie': 'seen=1' }).end(`<title>${title}</title>`);
    });
    const noisy = world.site.page(`<button onclick="console.error('</ul><img src=x>\\u001b[2J'); throw Error('boom')">Go</button>`);
    const { tabwire, read } = workspace({
      'flaky.yaml': `[navigate: {url: "${url}"}, {get_title: , expect: {field: title, equals: "2"}}]`,
      'wrong.yaml': `name: <b>wrong</b> & "co"\nsteps:\n- navigate: {url: "${noisy}"}\n- click_element_by_text: {text: Go}\n- execute_js: {body: "throw Error('<i>\\\\u001b[2J')"}\n- reload`,
    });
    const flaky = await tabwire(['run', 'flaky.yaml', ...against(), '--retries', '3']);
    assert.deepEqual([flaky.status, visits], [0, 2], flaky.all);
    assert.match(flaky.stdout, /^flaky +flaky \[[^]*1 flaky in/);

    visits = 0;
    const { status, stdout } = await tabwire(['run', '.', ...against(), '--retries', '1', '-j', '2', '--junit', 'junit.xml', '--report', '.']);
    assert.equal(status, 1);
    assert.ok(!stdout.includes('\u001b'));
    const viewer = await world.open('');
    const { result } = await viewer.call('execute_js', {
      body: `return [...new DOMParser().parseFromString({{xml}}, 'text/xml').querySelectorAll('parsererror, testcase')]
        .map((found) => [found.getAttribute('name'), ...[...found.children].map((child) => child.tagName)])`,
      vars: { xml: read('junit.xml') },
    });
    assert.deepEqual(result, [[`flaky [${world.browser}]`, 'flakyFailure'], [`<b>wrong</b> & "co" [${world.browser}]`, 'failure', 'rerunFailure', 'system-out']]);

    await viewer.call('navigate', { url: world.site.file(read('index.html'), 'text/html'), waitUntil: 'load' });
    const shown = async () => (await viewer.call('get_element_text', { selector: 'section:visible' })).text;
    assert.match(await shown(), /step 3 of 4[^]*try 1[^]*ACTION_FAILED[^]*<i>[^]*try 2/i);
    await viewer.call('click_element_by_selector', { selector: 'label >> has-text=click_element_by_text' });
    assert.match(await shown(), /error: <\/ul><img src=x>[^]*pageerror: .*boom/);
    await viewer.call('press_key', { key: 'ArrowDown', repeat: 2 });
    assert.match(await shown(), /step 4 of 4[^]*Not run/);
    assert.deepEqual((await world.client.call(undefined, 'list_tasks')).tasks.map(({ id }) => id), [viewer.id]);
  });

  test('shows typed text in reports unless it may be a password', async () => {
    const { tabwire, read } = workspace({
      's.yaml': `
        - navigate: {url: "${world.site.page('<input id="a" style="width:400px;height:60px"><input id="b" type="password">')}"}
        - fill_form: {fields: [{selector: "#a", value: Annabel}, {selector: "#b", value: hunter1}]}
        - input_text_by_selector: {selector: "#a", secret: API_KEY}
        - input_text_by_selector: {selector: "#absent", text: hunter2, timeoutMs: 1}
        - keyboard_type: {text: hunter3}`,
    });
    const { status, all } = await tabwire(['run', 's.yaml', ...against(), '--report', '.']);
    assert.equal(status, 1, all);
    assert.match(read('index.html'), /#a Annabel #b \[redacted\]/);
    assert.doesNotMatch(all + read('index.html'), /hunter\d/);
    const [, plain, secret] = read('index.html').match(/data:image\/webp;base64,[^"]+/g);
    assert.equal(await colourAt(plain, 390, 30), 'white');
    assert.match(await colourAt(secret, 390, 30), PAINT);
  });

  test('runs jobs side by side', async () => {
    const waiting = [];
    const url = world.site.route('/meet', (_, response) => waiting.push(response) === 2 && waiting.forEach((each) => each.end('met')));
    const scenario = `- navigate: {url: "${url}?\${WHO}", timeoutMs: 100000}`;
    const files = { 'a.yaml': scenario.replace('${WHO}', 'a'), 'b.yaml': scenario.replace('${WHO}', 'b') };
    const { status, all } = await workspace(files).tabwire(['run', '.', ...against(), '--jobs', '2']);
    assert.equal(status, 0, all);
  });
}, { ...BIDI_FIRST, keeper: false, env: { API_KEY: 'hunter4-key' }, args: (world) => ['--warm', world.browser, '--secret', `API_KEY=${world.site.a}`] });

const browsers = [...new Set(TARGETS.map(({ browser }) => browser))];

test('the bundled scenarios pass with no server, and show live progress on a terminal', async () => {
  const { exec, read, folder } = workspace();
  const onTerminal = ['-c', 'import os, pty, sys; sys.exit(os.waitstatus_to_exitcode(pty.spawn(sys.argv[1:])))'];
  const args = ['run', EXAMPLES, '--browser', browsers.join(), '--report', 'demo', '--junit', 'junit.xml'];
  const { status, all } = await exec('python3', [...onTerminal, BINARY, ...args], { CI: '', TERM: 'xterm' });
  assert.equal(status, 0, all);
  assert.match(all, /running checkout \[\w+\] 2\/7 click_element_by_role/);
  assert.ok(all.includes(`${folder}/demo/index.html`));
  const cases = ['checkout', 'empty basket'].flatMap((name) => browsers.map((browser) => `${name} [${browser}]`));
  assert.deepEqual(read('junit.xml').match(/(?<=<testcase name=")[^"]+/g), cases);
  assert.equal(read('demo/index.html').match(/<img /g).length, 9 * browsers.length);
});

test('an interrupted run ends its browser and still reports', async (t) => {
  const site = await startSite();
  t.after(site.close);
  const reached = once(site.server, 'request');
  const { tabwire, read } = workspace({ 's.yaml': `- navigate: {url: "${site.a}/hang"}` });
  const running = tabwire(['run', 's.yaml', '--browser', browsers[0], '--junit', 'junit.xml']);
  await Promise.race([reached, running]);
  const started = descendants(running.child.pid);
  running.child.kill('SIGINT');
  assert.equal((await running).status, 2);
  assert.match(read('junit.xml'), /<error type="INTERRUPTED"/);
  assert.ok(started.length > 0);
  await eventually(() => assert.deepEqual(survivors(started), []));
});
