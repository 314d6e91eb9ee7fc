import assert from 'node:assert/strict';
import { randomBytes } from 'node:crypto';
import { mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { after, test } from 'node:test';
import { startContainer } from '../support/elsewhere/index.js';
import { sha256, startPortal, usePortal } from '../support/portal.js';
import { startService, TARGETS } from '../support/service.js';
import { eventually, forEachTarget } from '../support/suite.js';

const allowed = mkdtempSync(join(tmpdir(), 'tw-allowed-'));
after(() => rmSync(allowed, { recursive: true, force: true }));

const UPLOADS = `<input id=many type=file multiple hidden onchange="send(this)">
  <label id=label>One <input id=one type=file style="display:none" onchange="send(this)"></label> <input id=off type=file disabled>
  <button id=later onclick="setTimeout(() => many.click(), 150)">Later</button> <button id=picker onclick="one.showPicker()">Picker</button>
  <button id=detached onclick="Object.assign(document.createElement('input'), {type: 'file', onchange() { send(this) }}).click()">New</button>
  <button id=idle>Idle</button>
  <script>async function send(input) { for (const file of input.files) await fetch('/upload?name=' + encodeURIComponent(file.name), {method: 'POST', body: file}) }</script>`;
const note = (filename, text = filename) => ({ filename, contentBase64: Buffer.from(text).toString('base64') });

forEachTarget('files', (world) => {
  const { test } = world;
  usePortal(world);
  const received = () => world.portal.uploads.splice(0).map(({ name, type, sha256 }) => [name, type, sha256]);
  const http = async (path, init) => (await fetch(world.service.url + path, init)).json();

  test('bytes sent over the socket arrive through hidden inputs and triggers', async () => {
    const task = await world.visit(UPLOADS);
    const large = randomBytes(2_500_000);
    await task.call('upload_file', { selector: '#many', files: [note('../é 1.txt', large), note('empty.txt', '')] });
    assert.deepEqual(received(), [['é 1.txt', 'text/plain', sha256(large)], ['empty.txt', 'text/plain', sha256('')]]);
    const scripted = await task.call('upload_file', { selector: '#many', ...note('b.bin', large), contentType: 'image/x-test' });
    assert.deepEqual([scripted.mode, received()], ['js', [['b.bin', 'image/x-test', sha256(large)]]]);
    for (const target of [{ selector: '#many' }, { selector: '#label' }, ...['#label', '#later', '#picker', '#detached'].map((trigger) => ({ trigger }))]) {
      await task.call('upload_file', { ...target, ...note('c.txt') });
      assert.deepEqual(received(), [['c.txt', 'text/plain', sha256('c.txt')]], JSON.stringify(target));
    }
    await task.call('navigate', { url: world.portal.page(`<iframe src="${world.portal.page(UPLOADS, world.portal.otherOrigin).replaceAll('"', '%22')}"></iframe>`), waitUntil: 'load' });
    await task.call('upload_file', { selector: 'iframe >> #one', ...note('framed.txt') });
    assert.equal(received()[0][0], 'framed.txt');
  });

  test('an upload that cannot work says why', async () => {
    const task = await world.visit(UPLOADS);
    await task.fails('ELEMENT_NOT_EDITABLE', 'upload_file', { selector: '#idle', ...note('a') });
    await task.fails('ELEMENT_DISABLED', 'upload_file', { selector: '#off', ...note('a') });
    await task.fails('ACTION_FAILED', 'upload_file', { trigger: '#idle', ...note('a'), timeoutMs: 700 });
    await task.fails('INVALID_ARGUMENT', 'upload_file', { selector: '#one', files: [note('a'), note('b')] });
    await task.fails('INVALID_ARGUMENT', 'upload_file', { selector: '#one', filename: 'a', contentBase64: '!!' });
    await task.fails('INVALID_PARAMS', 'upload_file', { selector: '#one', url: world.portal.origin });
    await task.fails('LIMIT_EXCEEDED', 'upload_file', { selector: '#one', ...note('a', Buffer.alloc(3_000_001)) });
    assert.deepEqual(received(), []);
  });

  test('the upload store takes raw, multipart and JSON bodies, and paths reach nothing else', async () => {
    const form = new FormData();
    form.set('file', new Blob(['multi']), 'multi.txt');
    const { data } = await http('/playwright/upload?filename=..%2F.raw%3F.txt', { method: 'POST', body: 'raw' });
    assert.deepEqual([data.relativePath, data.size, data.sha256, data.existed], ['raw.txt', 3, sha256('raw'), false]);
    await http('/upload', { method: 'POST', body: form });
    await http('/upload', { method: 'POST', body: JSON.stringify(note('json.txt', 'json')) });
    assert.equal((await http('/upload', { method: 'POST', body: 'nameless' })).data.errorCode, 'INVALID_ARGUMENT');
    assert.equal((await http('/upload?name=big', { method: 'POST', body: Buffer.alloc(3_000_001) })).data.errorCode, 'LIMIT_EXCEEDED');
    assert.deepEqual((await http('/upload')).data.files.map(({ name }) => name).sort(), ['json.txt', 'multi.txt', 'raw.txt']);

    const [task, other] = [await world.visit(UPLOADS), await world.visit()];
    writeFileSync(join(allowed, 'own.txt'), 'own');
    await task.call('upload_file', { selector: '#many', files: ['multi.txt', 'json.txt', data.path, join(allowed, 'own.txt')].map((path) => ({ path })) });
    assert.deepEqual(received(), ['multi', 'json', 'raw', 'own'].map((name) => [`${name}.txt`, 'text/plain', sha256(name)]));
    const foreign = (await other.call('screenshot')).path;
    symlinkSync(foreign, join(allowed, world.name));
    for (const path of [foreign, `../${other.id}/${basename(foreign)}`, join(allowed, world.name), new URL(import.meta.url).pathname]) {
      await task.fails('INVALID_ARGUMENT', 'upload_file', { selector: '#one', path });
    }
    assert.equal((await http('/upload?name=x/raw.txt', { method: 'DELETE' })).ok, false);
    assert.equal((await http('/upload?name=raw.txt', { method: 'DELETE' })).data.deleted, true);
    assert.equal((await http('/upload?name=raw.txt', { method: 'DELETE' })).ok, false);
  });

  const link = (id, query, attributes = '') => `<a id=${id} href="/file?${new URLSearchParams(query)}" ${attributes}>${id}</a>`;
  const textOf = ({ base64 }) => atob(base64).trim();

  test('each way to download is reported by its action, and gives the file', async () => {
    const blob = `<button id=blob onclick="Object.assign(document.createElement('a'), {href: window.URL.createObjectURL(new Blob(['blob'])), download: 'blob.txt'}).click()">Blob</button>`;
    const ways = { plain: '', attribute: 'download', frame: 'target=sink' };
    const links = Object.entries(ways).map(([id, attributes]) => link(id, { name: `${id}.txt`, text: id, type: 'text/plain' }, attributes));
    const task = await world.visit(`${links.join('')}${blob}<iframe name=sink></iframe>`);
    for (const id of [...Object.keys(ways), 'blob']) {
      const { downloads } = await task.call('click_element_by_selector', { selector: `#${id}` });
      if (id !== 'frame') assert.deepEqual(downloads?.map(({ filename }) => filename), [`${id}.txt`], id);
      assert.equal(textOf(await task.call('get_download', { filename: `${id}.txt`, timeoutMs: 15_000 })), id);
    }
    const { download } = await task.call('navigate', { url: `${world.portal.origin}/file?name=paper.pdf&text=pdf&type=application/pdf` });
    const copied = await task.call('get_download', { filename: download.filename, path: join(allowed, 'out/paper.pdf') });
    assert.equal(readFileSync(copied.path, 'utf8').trim(), 'pdf');
    assert.deepEqual((await task.call('list_downloads')).downloads.map(({ state }) => state), Array(Object.keys(ways).length + 2).fill('complete'));
  });

  test('a download in a popup is reported by its action, and gives the file', async () => {
    const task = await world.visit(link('popup', { name: 'popup.txt', text: 'popup', type: 'text/plain' }, 'target=_blank'));
    const { downloads } = await task.call('click_element_by_selector', { selector: '#popup' });
    assert.ok(downloads, 'the click reported no download');
    assert.deepEqual(downloads.map(({ filename }) => filename), ['popup.txt']);
    assert.equal(textOf(await task.call('get_download', { filename: 'popup.txt', timeoutMs: 15_000 })), 'popup');
    assert.deepEqual((await task.call('list_downloads')).downloads.map(({ state }) => state), ['complete']);
  });

  test('tasks get only their own downloads, whole, even under one name', async () => {
    const page = (text) => link('get', { name: 'same.csv', text, delay: 700 }) + `<a id=broken href="${world.site.a}/broken">broken</a>`;
    let unfinished;
    world.site.route('/broken', (_, response) => (unfinished = response).writeHead(200, { 'content-type': 'text/csv', 'content-disposition': 'attachment; filename=broken.csv', 'content-length': 9000 }).write('x'.repeat(4000)));
    // The tasks must share a browser, and on classic an isolated one would have its own.
    const tasks = [await world.visit(page('first')), await world.visit(page('second'), { isolated: world.wire === 'bidi' })];
    await Promise.all(tasks.map((task) => task.call('click_element_by_selector', { selector: '#get' })));
    const files = await Promise.all(tasks.map((task) => task.call('get_download', { timeoutMs: 20_000 })));
    assert.deepEqual(files.map((file) => [textOf(file), file.size, file.index]), [['first', 2048, 0], ['second', 2048, 0]]);
    await tasks[0].call('click_element_by_selector', { selector: '#get' });
    assert.notEqual((await tasks[0].call('get_download', { index: 1, timeoutMs: 20_000 })).path, files[0].path);
    await tasks[1].fails('ACTION_TIMEOUT', 'get_download', { index: 1, timeoutMs: 100 });
    await tasks[1].call('click_element_by_selector', { selector: '#broken' });
    await eventually(async () => assert.equal((await tasks[1].call('list_downloads')).downloads[1]?.state, 'inProgress'));
    // Chrome would try again.
    world.site.route('/broken', (request) => request.socket.destroy());
    unfinished.destroy();
    await tasks[1].fails('ACTION_FAILED', 'get_download', { index: 1, timeoutMs: 20_000 });
  });

  test('a PDF and a download are served under /data/, where nothing can run', async () => {
    const task = await world.visit(link('get', { name: 'a b.html', text: '<script>1</script>' }));
    const pdf = await task.call('pdf', { paper: 'A4', landscape: true });
    const bytes = Buffer.from(await (await fetch(world.service.url + pdf.url)).arrayBuffer());
    assert.deepEqual([bytes.toString('latin1', 0, 5), bytes.length, pdf.url], ['%PDF-', pdf.size, `/data/${task.id}/page-1.pdf`]);
    assert.match(atob((await task.call('pdf', { inline: true })).base64), /^%PDF-/);
    await task.fails('INVALID_ARGUMENT', 'pdf', { path: '../elsewhere.pdf' });
    await task.call('click_element_by_selector', { selector: '#get' });
    const { headers } = await fetch(world.service.url + (await task.call('get_download', { timeoutMs: 20_000 })).url);
    assert.deepEqual(['content-disposition', 'content-security-policy'].map((name) => headers.get(name)), ['attachment', "sandbox; default-src 'none'"]);
    for (const path of ['keeper/page-1.pdf', `keeper/..%2F${task.id}%2Fpage-1.pdf`, '..%2Fuploads/multi.txt', `${task.id}/downloads`]) {
      assert.equal((await fetch(`${world.service.url}/data/${path}`)).status, 404, path);
    }
  });
}, { args: ['--allow-dir', allowed, '--max-file-bytes', '3000000'] });

for (const { browser, wire, name } of TARGETS) {
  test(`a browser that cannot see the service's disk takes uploads, and keeps its downloads [${name}]`, async (context) => {
    const [portal, container] = [await startPortal(), await startContainer(browser, { network: 'host' })];
    const service = await startService({ args: ['--browser', browser, '--wire', wire, '--driver', `${browser}=${container.url}`] });
    context.after(async () => {
      for (const running of [service, container, portal]) await running.stop();
    });
    const task = (await service.connect()).task();
    await task.fails('UNSUPPORTED', 'start', { profile: 'work' });
    await task.call('start');
    await task.call('navigate', { url: portal.page(`${UPLOADS}<a href="/file?name=far.csv&text=far">Get</a>`) });
    const bytes = randomBytes(1_500_000);
    for (const target of [{ selector: '#one' }, { trigger: '#later' }]) await task.call('upload_file', { ...target, ...note('a.bin', bytes) });
    assert.deepEqual(portal.uploads.map((upload) => upload.sha256), [sha256(bytes), sha256(bytes)]);
    assert.equal((await task.call('click_element_by_selector', { selector: 'a' })).downloads.length, 1);
    assert.equal((await task.call('list_downloads')).downloads[0].state, 'elsewhere');
    await task.fails('UNSUPPORTED', 'get_download');
  });
}
