// A short run of `make soak`.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { fileURLToPath } from 'node:url';
import { workspace } from '../support/cli.js';
import { TARGETS } from '../support/service.js';

const SOAK = fileURLToPath(new URL('../soak/run.js', import.meta.url));

for (const [wire, tasks] of [['bidi', 8], ['classic', 4]]) {
  const browsers = TARGETS.filter((target) => target.wire === wire).map(({ browser }) => browser);
  if (browsers.length === 0) continue;
  test(`the service keeps its promises under faults [${wire}]`, async () => {
    const settings = { wire, browsers, tasks, commands: 1000, faults: 8 * browsers.length };
    const { status, all } = await workspace().exec(process.execPath, [SOAK, ...Object.entries(settings).map(([name, value]) => `--${name}=${value}`)]);
    assert.equal(status, 0, all);
  });
}
