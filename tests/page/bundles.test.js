import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { basename } from 'node:path';
import { test } from 'node:test';
import { bundles } from '../../ci/bundle.js';

for (const { path, text } of bundles()) {
  test(`the ${basename(path)} bundle is fresh`, () => assert.ok(readFileSync(path, 'utf8') === text, 'run `make bundle`'));
}
