// The loopback web server that every tool loads its pages from.
import { readFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import path from 'node:path';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { LATE_ACTIVITY } from '../../tests/support/activity.js';
import { startSite as startFixtureSite } from '../../tests/support/site.js';
import { listen } from './machine.js';
import { FORM, PROBE, SMALL, cards, html, range, receiptTitle, workbench } from './pages.js';

/** Real pages that nothing here was tuned to: Debian's python3.11-doc. */
const DOCS = process.env.BENCH_DOCS ?? '/usr/share/doc/python3.11/html';

/** @type {Record<string, string>} */
const TYPES = { '.css': 'text/css', '.js': 'text/javascript', '.svg': 'image/svg+xml', '.png': 'image/png', '.gif': 'image/gif' };

/** Things that go on for ever beside the page's content. @type {Record<string, string>} */
export const NOISE = {
  clock: `<script>setInterval(() => (noise.textContent = performance.now().toFixed()), 20)</script>`,
  spinner: `<style>@keyframes spin{to{rotate:1turn}}#noise{animation:spin 1s linear infinite}</style>`,
  poller: `<script>(async () => { for (let n = 0; ; n++) {
await (await fetch("/slow")).text(); noise.textContent = n; await new Promise((done) => setTimeout(done, 20)); } })()</script>`,
};

/** @type {Record<string, (query: URLSearchParams, body: string) => string | Buffer | Promise<string>>} */
const PAGES = {
  '/cards': (query) => html('Cards', cards(Number(query.get('controls') ?? SMALL))),
  '/workbench': (query) => html('Workbench', workbench(Number(query.get('controls')))),
  '/slow': () => sleep(80, 'ok'),
  '/form': (query) => html('Form', FORM.html + (query.has('listens') ? '<script>addEventListener("keyup", () => {})</script>' : '')),
  '/receipt': (_, body) => html(receiptTitle(new URLSearchParams(body)), `<p id="receipt">Thank you</p>`),
  '/resources': (query) =>
    html(
      'Resources',
      range(Number(query.get('count')), (n) => `<img src="/dot.gif?of=${Number(query.get('visit'))}&amp;n=${n}">`).join(''),
    ),
  '/dot.gif': () => Buffer.from('R0lGODlhAQABAIAAAAAAAP///ywAAAAAAQABAAACAUwAOw==', 'base64'),
};

/** @param {URL} url @param {string} body */
async function content(url, body) {
  if (!url.pathname.startsWith('/docs/')) return PAGES[url.pathname](url.searchParams, body);
  return readFile(path.join(DOCS, url.pathname.slice('/docs/'.length)));
}

/** On any page, `?probe` adds the probe button, `?noise=KIND` some noise, and `?visit=N` makes N the title once it has loaded. @param {URLSearchParams} query */
function additions(query) {
  const visit = `<script>addEventListener("load", () => { document.title = "${Number(query.get('visit'))}"; })</script>`;
  const noise = `<div id="noise" style="position:fixed;top:8px;right:8px">0</div>${NOISE[query.get('noise') ?? '']}`;
  return (query.has('probe') ? PROBE.html : '') + (query.has('noise') ? noise : '') + (query.has('visit') ? visit : '');
}

/** @param {import('./scope.js').Scope} scope @returns {Promise<string>} the origin */
export async function startSite(scope) {
  const server = createServer(async (request, response) => {
    const url = new URL(request.url ?? '/', 'http://site');
    try {
      const body = await content(url, await text(request));
      response.writeHead(200, {
        'content-type': TYPES[path.extname(url.pathname)] ?? 'text/html; charset=utf-8',
        'cache-control': url.pathname.includes('/_static/') ? 'max-age=3600' : 'no-store',
      });
      response.write(body);
      response.end(additions(url.searchParams));
    } catch {
      response
        .writeHead(404)
        .end(html('Not found', `Not found. The real pages come from python3.11-doc, or the folder in BENCH_DOCS.`));
    }
  });
  scope.defer(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${await listen(server)}`;
}

/** The tests' pages that turn green some time after a click, as URLs by name. @param {import('./scope.js').Scope} scope @returns {Promise<[string, string][]>} */
export async function latePages(scope) {
  const site = await startFixtureSite();
  scope.defer(site.close);
  return Object.entries(LATE_ACTIVITY).map(([name, page]) => [name, page(site)]);
}
