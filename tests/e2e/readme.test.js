import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { decode } from '../support/pixels.js';
import { startService } from '../support/service.js';
import { startSite } from '../support/site.js';

const inRepo = (path) => fileURLToPath(new URL(`../../${path}`, import.meta.url));

test("the README's client gets a picture from Chrome and from Firefox at once", async (context) => {
  const [site, service] = [await startSite(), await startService()];
  context.after(() => (site.close(), service.stop()));
  const [, client] = /```python\n(.*?)```/s.exec(readFileSync(inRepo('README.md'), 'utf8'));
  assert.ok(client.trim().split('\n').length <= 10);
  const local = client
    .replace('ws://127.0.0.1:10049/ws', service.socketUrl)
    .replace('https://example.com', site.page('<body bgcolor="red">'))
    .replace('https://example.org', site.page('<body bgcolor="green">', { origin: site.b }));
  assert.doesNotMatch(local, /https:/);
  const { stdout } = await promisify(execFile)(inRepo('target/venv/bin/python'), ['-c', local], { cwd: service.dataDir });
  assert.equal(stdout.match(/ ok$/gm).length, 10, stdout);
  for (const browser of ['chrome', 'firefox']) {
    const picture = await decode(readFileSync(join(service.dataDir, `${browser}.webp`)));
    assert.deepEqual([picture.format, picture.colour(450, 300)], ['webp', 'green']);
  }
});
