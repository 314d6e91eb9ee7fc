// Has a release write the samples that every later one must open. Those of earlier releases are never written again.
// Usage: TABWIRE_BIN=RELEASED_BINARY node tests/samples/write.js COMMIT
import assert from 'node:assert/strict';
import { cpSync, mkdirSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { startService } from '../support/service.js';
import { ORDER, SHOP, startShop, STORAGE, UPLOAD } from './shop.js';

assert.ok(process.argv[2], "give the release's commit");
const out = fileURLToPath(new URL(process.argv[2], import.meta.url));
mkdirSync(out);
const dataDir = mkdtempSync(join(tmpdir(), 'tw-'));
const shop = await startShop();
const service = await startService({ args: shop.flags, dataDir });
const task = (await service.connect()).task('job');

await task.call('start', { browser: 'chrome', isolated: true, viewport: '1000x500' });
await task.call('navigate', { url: `${SHOP}/order` });
await task.call('input_text_by_label', { label: 'Name', text: ORDER.name });
await task.call('fill_form', { fields: [{ selector: '[name=password]', value: ORDER.password }, { selector: 'select', value: ORDER.plan }] });
await task.call('check_element_by_index', { selector: '[name=terms]' });
await task.call('click_element_by_role', { role: 'button', name: 'Send' });
await task.call('get_title', { expect: { field: 'title', equals: 'Thanks' } });
for (const format of ['yaml', 'json']) writeFileSync(join(out, `order.${format}`), (await task.call('export_scenario', { name: 'order', format })).text);

await task.call('navigate', { url: `${SHOP}/files` });
await task.call('click_element_by_selector', { selector: 'a' });
await task.call('get_download');
await fetch(`${service.url}/upload?filename=bytes.bin`, { method: 'POST', body: UPLOAD });

await task.call('navigate', { url: `${SHOP}/login` });
// Browsers cap a cookie's life, so the test moves the expiry on by the time since.
writeFileSync(join(out, 'written-at.txt'), `${new Date().toISOString()}\n`);
for (const [url, items] of Object.entries(STORAGE)) {
  await task.call('navigate', { url });
  for (const [key, value] of Object.entries(items)) await task.call('set_local_storage', { key, value });
}
await task.call('save_state', { path: 'login.json' });
await task.call('close');

for (const browser of ['chrome', 'firefox']) {
  for (const profile of [undefined, 'work']) {
    await task.call('start', { browser, profile });
    await task.call('navigate', { url: `${SHOP}/login` });
    await task.call('close', { closeBrowser: true });
  }
}
await service.stop();
shop.stop();
// The rest of a profile is the browser's own.
const sessions = readdirSync(dataDir, { recursive: true }).filter((path) => path.endsWith('tabwire-session.json'));
for (const path of ['tasks', 'uploads', ...sessions]) cpSync(join(dataDir, path), join(out, 'data', path), { recursive: true });
rmSync(dataDir, { recursive: true });
