// Serves the pages in ./pages, bundled with their libraries, and runs each test on every target.
import assert from 'node:assert/strict';
import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { buildSync } from 'esbuild';
import { BIDI_FIRST, forEachTarget } from '../support/suite.js';

const HERE = fileURLToPath(new URL('.', import.meta.url));
const CACHE = join(HERE, '../../target/widgets');

/** The folder with a page's bundle, which is built again when any of its sources has changed. */
function bundled(source) {
  const sources = ['suite.js', 'package-lock.json', 'pages/choices.js', 'pages/harness.js', 'pages/harness-react.jsx', `pages/${source}`];
  const hash = createHash('sha256').update(sources.map((path) => readFileSync(join(HERE, path))).join()).digest('hex');
  const folder = join(CACHE, source, hash.slice(0, 16));
  if (existsSync(folder)) return folder;
  rmSync(join(CACHE, source), { recursive: true, force: true });
  mkdirSync(`${folder}.part`, { recursive: true });
  buildSync({
    entryPoints: { page: join(HERE, 'pages', source) },
    outdir: `${folder}.part`,
    bundle: true,
    minify: true,
    jsx: 'automatic',
    loader: { '.ttf': 'dataurl' },
    define: { 'process.env.NODE_ENV': '"production"', __VUE_OPTIONS_API__: 'true', __VUE_PROD_DEVTOOLS__: 'false', __VUE_PROD_HYDRATION_MISMATCH_DETAILS__: 'false' },
    logLevel: 'error',
  });
  renameSync(`${folder}.part`, folder);
  return folder;
}

function serve(site, source) {
  const folder = bundled(source);
  const tags = readdirSync(folder).map((name) => {
    const isStyle = name.endsWith('.css');
    const url = site.file(readFileSync(join(folder, name)), `${isStyle ? 'text/css' : 'text/javascript'}; charset=utf-8`);
    return isStyle ? `<link rel=stylesheet href=${url}>` : `<script defer src=${url}></script>`;
  });
  return site.page(`<html lang=en><title>${source}</title>${tags.join('')}<main id=root></main>`);
}

function pageOf(world) {
  const task = world.client.task('keeper');
  const run = async (body) => (await task.call('execute_js', { body })).result;
  let loaded;
  return {
    ok: task.call,
    fails: task.fails,
    run,
    /** Draws a page afresh. Its controls ignore every change if `refusing`. */
    async show(source, { refusing = false } = {}) {
      if (loaded !== source) await task.call('navigate', { url: serve(world.site, source), waitUntil: 'load' });
      loaded = source;
      await run(`return draw(${refusing})`);
    },
    /** What the components themselves hold. */
    state: () => run('return state()'),
    fill: (label, value) => task.call('fill_form', { fields: [{ label, value }] }),
    /** A command that must fail because the page did not take its input, and not for want of a target. */
    async refused(method, params) {
      const reply = await task.send(method, params);
      assert.ok(!reply.ok && /^ACTION_(FAILED|UNCERTAIN)$/.test(reply.data.errorCode), `${method} should be refused, and gave ${JSON.stringify(reply).slice(0, 1000)}`);
    },
  };
}

/** Calls `define(test)` for each target, where a test's body gets the page. */
export function widgetTests(title, define) {
  const defineFor = (world) => {
    let page;
    define((name, body) => world.test(name, () => body((page ??= pageOf(world)))));
  };
  forEachTarget(title, defineFor, BIDI_FIRST);
}
