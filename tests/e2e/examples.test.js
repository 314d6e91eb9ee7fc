// The example clients, and the schema that clients in any language build on.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { fileURLToPath } from 'node:url';
import Ajv from 'ajv/dist/2020.js';
import WebSocket, { WebSocketServer } from 'ws';
import { workspace } from '../support/cli.js';
import { colourAt } from '../support/pixels.js';
import { BINARY } from '../support/service.js';
import { BIDI_FIRST, forEachTarget } from '../support/suite.js';

const inRepo = (path) => fileURLToPath(new URL(`../../${path}`, import.meta.url));
const EXAMPLES = { 'client.py': inRepo('target/venv/bin/python'), 'client.js': process.execPath, 'Client.java': 'java' };

const schema = JSON.parse(execFileSync(BINARY, ['schema'], { maxBuffer: 1 << 26 }));
const ajv = new Ajv({ allowUnionTypes: true, strictTypes: false, code: { optimize: false } }).addSchema(schema, 'tabwire');
const fits = (name, message) => ajv.validate(`tabwire#/$defs/${name}`, message);
const assertFits = (name, message) => assert.ok(fits(name, message), `${name}: ${ajv.errorsText()}: ${JSON.stringify(message).slice(0, 1000)}`);

/** Stands between a client and the service, and keeps both sides' messages. */
async function startRecorder(t, target) {
  const [requests, replies] = [[], []];
  const server = new WebSocketServer({ host: '127.0.0.1', port: 0 });
  await once(server, 'listening');
  const service = new WebSocket(target);
  await once(service, 'open');
  server.on('connection', (client) => {
    client.on('message', (frame) => requests.push(JSON.parse(frame)) && service.send(String(frame)));
    service.on('message', (frame) => replies.push(JSON.parse(frame)) && client.send(String(frame)));
  });
  t.after(() => [server, service].forEach((each) => each.close()));
  return { url: `ws://127.0.0.1:${server.address().port}/ws`, requests, replies };
}

test('the schema accepts each command’s example, and refuses wrong messages', () => {
  for (const [name, { examples }] of Object.entries(schema.$defs)) if (examples) assertFits(name, examples[0]);
  assert.ok(!fits('navigate.request', { method: 'navigate', params: { url: 1 } }));
  assert.ok(!fits('navigate.request', { method: 'navigate' }));
  assert.ok(!fits('get_title.reply', { ok: true, code: 1, data: {} }));
  assert.ok(!fits('reply', { ok: false, code: 0, msg: '', data: { errorCode: 'NO_SUCH_CODE', retryable: false } }));
});

forEachTarget('examples', (world) => {
  for (const [file, program] of Object.entries(EXAMPLES)) {
    test(`${file} runs, and its messages fit the schema`, async (t) => {
      assert.ok(readFileSync(inRepo(`examples/${file}`), 'utf8').trimEnd().split('\n').length < 60);
      const { url, requests, replies } = await startRecorder(t, world.service.socketUrl);
      const page = world.site.page('<title>Hello there</title><body style="background:green"><button>Press me</button>');
      const { exec, read } = workspace();
      const { status, all } = await exec(program, [inRepo(`examples/${file}`), page, world.browser], { TABWIRE_WS: url });
      assert.equal(status, 0, all);
      assert.match(all, /Hello there[^]*\[\d+\]<button.*Press me/);
      assert.equal(await colourAt(read('page.png', null)), 'green');
      assert.deepEqual([requests.length, replies.length], [6, 6]);
      for (const [position, request] of requests.entries()) {
        assertFits(`${request.method}.request`, request);
        assertFits(`${request.method}.reply`, replies.find(({ requestId }) => requestId && requestId === request.requestId) ?? replies[position]);
      }
    });
  }

  test('events, failures and the replies to the commands’ own examples fit the schema', async () => {
    await world.client.call(undefined, 'subscribe');
    const task = await world.open('<button onclick="console.log(alert(1))">Go</button><input><table><tr><td>1</table>');
    assertFits('click_element_by_text.reply', await task.send('click_element_by_text', { text: 'Go', observe: 'diff' }));
    assertFits('failure', await task.send('switch_tab', { pageIndex: 9 }));
    const reads = Object.keys(schema.$defs).filter((name) => /^(get|list|is|extract|export)_.*\.request$/.test(name));
    for (const { method, params } of reads.map((name) => schema.$defs[name].examples[0])) {
      const waits = 'timeoutMs' in (schema.$defs[`${method}.request`].properties.params.properties ?? {});
      assertFits(`${method}.reply`, await task.send(method, waits ? { ...params, commandTimeoutMs: 500 } : params));
    }
    await world.client.event(({ event }) => event === 'dialog');
    for (const event of world.client.events) assertFits('event', event);
  });
}, { ...BIDI_FIRST, keeper: false, args: (world) => ['--warm', world.browser] });
