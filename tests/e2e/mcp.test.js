import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { workspace } from '../support/cli.js';
import { decode } from '../support/pixels.js';
import { descendants, survivors } from '../support/processes.js';
import { BINARY, TARGETS } from '../support/service.js';
import { startSite } from '../support/site.js';
import { eventually } from '../support/suite.js';

async function connect(t, args = [], env = {}) {
  const transport = new StdioClientTransport({ command: BINARY, args: ['mcp', ...args], env: { ...workspace().env, ...env } });
  const client = new Client({ name: 'test', version: '1' });
  await client.connect(transport);
  t.after(() => client.close());
  const call = (name, given, options) => client.callTool({ name, arguments: given }, undefined, { timeout: 200_000, ...options });
  const text = async (name, given) => {
    const { isError, content } = await call(name, given);
    assert.ok(!isError, content[0].text);
    return content[0].text;
  };
  return { client, pid: transport.pid, call, text };
}

test('the default tools are few and short, and listing them starts no browser', async (t) => {
  const { client, pid, call } = await connect(t);
  const { tools } = await client.listTools();
  assert.equal(tools.length, 15);
  assert.ok(JSON.stringify(tools).length <= 8000, `${JSON.stringify(tools).length} characters`);
  await assert.rejects(call('get_cookies'), /unknown tool/);
  assert.match((await call('navigate', {})).content[0].text, /^INVALID_PARAMS: .*`url` is required/);
  assert.deepEqual(descendants(pid), []);
});

test('further tools come by group or by name', async (t) => {
  const names = async (list) => (await (await connect(t, ['--tools', list])).client.listTools()).tools.map(({ name }) => name);
  const some = await names('Tabs, get_title');
  assert.ok(some.includes('close_tab') && some.includes('get_title') && !some.includes('get_url'));
  const all = await names('all');
  assert.ok(all.includes('get_url') && !all.includes('subscribe'));
  assert.equal(new Set(all).size, all.length);
  const { status, stderr } = await workspace().tabwire(['mcp', '--tools', 'tabz']);
  assert.equal(status, 2);
  assert.match(stderr, /did you mean `tabs`\? The groups are: .*navigation/);
});

for (const { name, browser, wire } of TARGETS) {
  test(`an MCP client does a job [${name}]`, { timeout: 600_000 }, async (t) => {
    const site = await startSite();
    t.after(site.close);
    const { client, pid, call, text } = await connect(t, ['--browser', browser, '--wire', wire]);
    const url = site.page(`<label>Name <input></label><p>Waiting</p><button onclick="setTimeout(() => {
      document.querySelector('p').textContent = 'Hello ' + document.querySelector('input').value; document.body.bgColor = 'green' }, 200)">Greet</button>`);

    const [page, alongside] = await Promise.all([text('navigate', { url }), text('snapshot')]);
    assert.match(alongside, /^Waiting$/m);
    assert.match(await text('type', { selector: 'label=Name', text: 'Ann' }), /^\+ .*value='Ann'/m);
    const diff = await text('click', { index: Number(/\[(\d+)\]<button/.exec(page)[1]) });
    assert.match(diff, /^- Waiting\n\+ Hello Ann$/m);
    assert.doesNotMatch(diff, /<input/);

    const { content } = await call('screenshot');
    const picture = await decode(content[1].data);
    assert.deepEqual([content[1].type, content[1].mimeType, picture.format, picture.colour(450, 300)], ['image', 'image/webp', 'webp', 'green']);
    assert.ok(content[0].text.length < 300);

    const failed = await call('click', { index: 9999 });
    assert.deepEqual([failed.isError, failed.content[0].text.split(':')[0]], [true, 'STALE_ELEMENT']);

    const cancel = new AbortController();
    const began = site.route('/began', (_, response) => response.end(() => cancel.abort()));
    await assert.rejects(call('execute_js', { body: `fetch('${began}'); return new Promise(() => {})`, timeoutMs: 800_000 }, { signal: cancel.signal }), /abort/i);
    assert.match(await text('export_scenario'), /click_element_by_selector:\n +selector: .*Greet/);

    const started = descendants(pid);
    await client.close();
    await eventually(() => assert.deepEqual(survivors(started), []));
  });
}

for (const { browser, wire, name } of TARGETS) {
  test(`mcp and run keep to --allow-domain and --secret [${name}]`, async (t) => {
    const site = await startSite();
    t.after(site.close);
    const [flags, env] = [['--browser', browser, '--wire', wire, '--allow-domain', '127.0.0.1', '--secret', `CODE=${site.a}`], { CODE: 'open-sesame' }];
    const [url, away] = [site.page(`<input onkeyup="fetch('/ok?' + value)">`), `${site.a}/redirect?to=${site.b}/ok?away`];
    const typed = () => site.requests.filter((path) => path === '/ok?open-sesame').length;

    const { call, text } = await connect(t, flags, env);
    await text('navigate', { url });
    assert.doesNotMatch(await text('type', { selector: 'input', secret: 'CODE' }), /sesame/);
    assert.match((await call('navigate', { url: away })).content[0].text, /^URL_BLOCKED/);
    assert.equal(typed(), 1);

    const steps = [{ navigate: { url } }, { input_text_by_selector: { selector: 'input', secret: 'CODE' } }, { navigate: { url: away } }];
    const { status, all } = await workspace({ 'a.json': JSON.stringify({ steps }) }).tabwire(['run', 'a.json', ...flags], env);
    assert.deepEqual([status, /URL_BLOCKED/.test(all), /sesame/.test(all), typed(), site.requests.includes('/ok?away')], [1, true, false, 2, false], all);
  });
}
