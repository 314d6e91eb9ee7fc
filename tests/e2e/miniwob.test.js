// Pages from the `miniwob` package, judged by their own reward.
// MINIWOB_SEEDS=a,b plays other episodes, and every task on every wire.
import assert from 'node:assert/strict';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { extname, join } from 'node:path';
import { before, test } from 'node:test';
import { fileURLToPath } from 'node:url';
import { Player } from '../miniwob/player.js';
import { solvers } from '../miniwob/solvers.js';
import { BIDI_FIRST, forEachTarget } from '../support/suite.js';

const SEEDS = process.env.MINIWOB_SEEDS?.split(',');
/** In this episode the suggestions open under the resting pointer, and the wanted one is not the first. */
const HARD_SEEDS = { 'use-autocomplete': 'b' };
/** To keep the suite short, the classic wire plays one task of each hard kind. */
const ON_CLASSIC = /^(book-flight|click-menu|drag-items|email-inbox-reply|navigate-tree|use-autocomplete|use-slider)$/;
const TYPES = { '.html': 'text/html; charset=utf-8', '.js': 'text/javascript; charset=utf-8', '.css': 'text/css', '.png': 'image/png', '.gif': 'image/gif', '.svg': 'image/svg+xml' };

function pagesFolder() {
  const lib = fileURLToPath(new URL('../../target/venv/lib', import.meta.url));
  const folder = (existsSync(lib) ? readdirSync(lib) : []).map((python) => join(lib, python, 'site-packages/miniwob/html')).find(existsSync);
  assert.ok(folder, 'the miniwob package is not in target/venv; run ci/setup.sh');
  return folder;
}

function servePages(site) {
  const folder = pagesFolder();
  for (const file of readdirSync(folder, { recursive: true }).filter((name) => extname(name) in TYPES)) {
    const headers = { 'content-type': TYPES[extname(file)], 'cache-control': 'max-age=3600' };
    site.route(`/${file}`, (_, response) => response.writeHead(200, headers).end(readFileSync(join(folder, file))));
  }
}

forEachTarget('MiniWoB', (world) => {
  // One tab plays every episode, since opening a window costs more than most of them.
  const call = (method, params) => world.client.call('keeper', method, params);
  before(() => servePages(world.site));

  for (const [name, solve] of Object.entries(solvers)) {
    const skip = world.wire === 'classic' && !SEEDS && !ON_CLASSIC.test(name) && 'only to save time; MINIWOB_SEEDS plays it';
    test(name, { skip }, async () => {
      for (const seed of SEEDS ?? [HARD_SEEDS[name] ?? 'tabwire']) {
        await call('navigate', { url: `${world.site.a}/miniwob/${name}.html`, waitUntil: 'load' });
        // The episode's clock is lifted, so that a busy machine cannot fail the test.
        await call('execute_js', { body: 'Math.seedrandom({{seed}}); core.EPISODE_MAX_TIME = 300000', vars: { seed: seed + name } });
        const player = new Player(call);
        await player.click('text=START');
        const query = await player.text('#query');
        await solve(player, query);
        const { result } = await call('execute_js', { body: '[WOB_DONE_GLOBAL, WOB_RAW_REWARD_GLOBAL]' });
        assert.deepEqual(result, [true, 1], `seed ${seed}: ${query} gave ${result}`);
      }
    });
  }
}, BIDI_FIRST);
