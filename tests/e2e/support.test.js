// Keeps the first table of docs/support.md true, and the list of expected failures in use.
import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { test } from 'node:test';
import { EXPECTED_FAILURES } from '../support/expected-failures.js';
import { usePortal } from '../support/portal.js';
import { forEachTarget } from '../support/suite.js';

const lines = readFileSync(new URL('../../docs/support.md', import.meta.url), 'utf8').split('\n');
const [heading, , ...rows] = lines.map((line) => line.split('|').slice(1, -1).map((cell) => cell.trim())).filter((cells) => cells.length === 5);

const PAGE = `<input type=file onchange="fetch('/echo').then((r) => r.text())"><p id=from draggable=true>From</p><p id=to ondragover="return false" ondrop="return false">To</p><a href="/file?name=a.csv&text=a">Get</a>`;
const FILE = { selector: 'input', filename: 'a.txt', contentBase64: 'aGk=' };

/** The commands behind each row. */
const PROBES = {
  'Cookies, local storage and `save_state`': [['get_cookies'], ['get_local_storage'], ['save_state']],
  '`upload_file`, downloads and `pdf`': [['upload_file', FILE], ['click_element_by_selector', { selector: 'a' }], ['get_download'], ['pdf']],
  '`get_page_diagnostics`': [['get_page_diagnostics']],
  '`start {networkRecording:true}`': [['start', { networkRecording: true }]],
  '`get_requests`, `wait_for_response`, `get_response_body`': [['get_requests'], ['wait_for_response', { urlPattern: '/page', lookBackSeconds: 600 }], ['get_response_body']],
  '`upload_file {responseUrl}`': [['upload_file', { ...FILE, responseUrl: '/echo' }]],
  '`route`, `unroute`': [['route', { urlPattern: '**/none' }], ['unroute']],
  '`set_credentials`': [['set_credentials', { username: 'a', password: 'b' }]],
  '`set_headers` with credentials or an `origin`': [['set_headers', { headers: { authorization: 'a' } }], ['set_headers', { headers: { a: 'b' }, origin: 'localhost' }]],
  '`set_headers` otherwise': [['set_headers', { headers: { a: 'b' } }]],
  '`set_offline`, `set_geolocation`, `grant_permissions`': [['set_offline', { offline: false }], ['set_geolocation', { latitude: 1, longitude: 2 }], ['grant_permissions', { permissions: ['notifications'] }]],
  'The permissions `camera`, `microphone` and `clipboard-read`': ['camera', 'microphone', 'clipboard-read'].map((name) => ['grant_permissions', { permissions: [name] }]),
  // A start is a browser launch on classic WebDriver, so the settings that take one path go together.
  '`start {locale, timezone, userAgent, pixelRatio}`': [['start', { locale: 'de', timezone: 'UTC', userAgent: 'a', isolated: true }], ['start', { pixelRatio: 2 }]],
  '`set_media`': [['set_media', { colorScheme: 'dark' }]],
  'A viewport narrower than 500 px': [['set_viewport', { width: 320, height: 480 }]],
  'HTML drag and drop': [['drag_element_by_index', { selector: '#from', targetSelector: '#to' }]],
};

forEachTarget('support', (world) => {
  usePortal(world);

  test('the table says what is supported', async () => {
    assert.deepEqual(rows.map(([feature]) => feature), Object.keys(PROBES));
    const column = heading.findIndex((title) => title.toLowerCase().replace(', ', '-') === world.name);
    const task = await world.visit(PAGE, { isolated: true, networkRecording: world.wire === 'bidi' });
    for (const row of rows) {
      for (const [method, params] of PROBES[row[0]]) {
        const { ok, data, msg } = await (method === 'start' ? world.client.task() : task).send(method, params);
        assert.equal(ok ? 'yes' : data.errorCode, row[column], `${method} in "${row[0]}": ${msg}`);
      }
    }
  });

  test('a plain task is refused what would reach other tasks', async () => {
    const task = await world.visit();
    await task.fails('UNSUPPORTED', 'set_geolocation', { latitude: 1, longitude: 2 });
    await task.fails('UNSUPPORTED', 'grant_permissions', { permissions: ['notifications'] });
    for (const params of [{ locale: 'de' }, { timezone: 'Asia/Tokyo' }]) {
      const { data } = await world.client.task().send('start', params);
      assert.equal(data.errorCode, world.name === 'firefox-bidi' ? undefined : 'UNSUPPORTED');
    }
  });
});

// A suite checks its own entries, which leaves those under a title that no suite has.
test('each expected failure belongs to a suite', () => {
  const files = ['./', '../load/'].map((path) => new URL(path, import.meta.url)).flatMap((folder) => readdirSync(folder).map((name) => new URL(name, folder)));
  const source = files.map((file) => readFileSync(file, 'utf8')).join('\n');
  const titles = [...source.matchAll(/^(?:forEachTarget|pageTests)\('([^']+)'/gm)].map(([, title]) => title);
  assert.deepEqual(Object.keys(EXPECTED_FAILURES).filter((title) => !titles.includes(title)), []);
});
