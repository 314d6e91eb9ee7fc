// Work on one open page: steps, navigation, snapshots and a form.
import assert from 'node:assert/strict';
import { mapValues } from '../../support/measure.js';
import { FIELDS, FORM, PROBE, SMALL, assertAllCards, assertReceipt, probeChecker } from '../../support/pages.js';
import * as tools from '../tools/index.js';
import { record } from './tables.js';

/** @typedef {import('../../support/suite.js').Section} Section */

const SERVICES = [tools.playwrightMcp, tools.agentBrowserCli, tools.agentBrowserSocket];

/** The standing pages, all at one address. @param {import('../../support/suite.js').Bench} bench @param {string} path */
async function pagesAt(bench, path) {
  const pages = await tools.standingPages(bench);
  await Promise.all(
    Object.entries(pages).map(([name, page]) => page.goto(bench.site + path).catch((error) => bench.fail(name, error))),
  );
  return pages;
}

/** @type {Section} */
export const step = {
  about: 'click, then a picture that shows the click',
  async run(bench) {
    for (const [kind, path] of [
      ['small page', '/cards?probe'],
      ['Python docs', '/docs/library/json.html?probe'],
    ]) {
      const trials = mapValues(await pagesAt(bench, path), (page) => ({ run: () => page.step(PROBE), check: probeChecker() }));
      const judge = record(bench, `Click and screenshot, ${kind}`, await bench.measure(trials, { samples: 11, warmups: 2 }));
      judge.faster(10, tools.playwrightMcp);
      judge.atMost(1.4, tools.agentBrowserSocket);
      if (bench.target.browser === 'firefox') judge.faster(2, tools.puppeteer);
    }
  },
};

/** @type {Section} */
export const navigate = {
  about: 'navigation until the load event',
  async run(bench) {
    const pages = await tools.standingPages(bench);
    let visit = 0;
    /** @type {[string, string, number][]} */
    const cases = [
      ['small page', '/cards', 9],
      ['Python docs, 32 kB', '/docs/tutorial/index.html', 5],
      ['Python docs, 290 kB', '/docs/library/functions.html', 3],
    ];
    for (const [kind, path, samples] of cases) {
      const trials = mapValues(pages, (page) => ({
        run: () => page.goto(`${bench.site}${path}?visit=${++visit}`),
        check: async () => assert.equal(await page.title(), String(visit)),
      }));
      // The rest lets the previous tool's browser finish painting.
      const judge = record(bench, `Navigate, ${kind}`, await bench.measure(trials, { samples, restMs: 50 }));
      judge.faster(2, tools.playwrightMcp);
      judge.atMost(1, tools.playwright);
    }
  },
};

/** @param {string} text */
function assertJsonDocs(text) {
  for (const words of ['JSON encoder and decoder', 'Command line options', 'Please donate'])
    assert.ok(text.includes(words), `no "${words}"`);
}

/** @type {Section} */
export const snapshot = {
  about: 'the whole page as text, and its length',
  async run(bench) {
    /** @type {[string, string, number, (text: string) => void][]} */
    const cases = [
      ['small page', '/cards', 15, (text) => assertAllCards(text, SMALL)],
      ['Python docs', '/docs/library/json.html', 3, assertJsonDocs],
      ['5,000 controls', '/cards?controls=5000', 3, (text) => assertAllCards(text, 5000)],
    ];
    for (const [kind, path, samples, check] of cases) {
      /** @type {Record<string, number>} */
      const lengths = {};
      /** @type {Record<string, import('../../support/measure.js').Trial>} */
      const trials = {};
      for (const [name, { snapshot: run }] of Object.entries(await pagesAt(bench, path))) {
        if (!run) continue;
        lengths[name] = NaN;
        trials[name] = {
          run,
          check(text) {
            check(text);
            lengths[name] = text.length;
          },
        };
      }
      const times = await bench.measure(trials, { samples });
      record(bench, `Snapshot, ${kind}`, times).faster(2, ...SERVICES);
      const fastest = SERVICES.toSorted((a, b) => times[a.name] - times[b.name])[0];
      record(bench, `Snapshot characters, ${kind}`, lengths).atMost(0.5, fastest);
    }
    await pagesAt(bench, '/cards');
  },
};

/** @type {Section} */
export const form = {
  about: 'ten fields filled and submitted, until the receipt is there',
  async run(bench) {
    for (const [work, path] of [
      ['Ten-field form', '/form'],
      ['Ten-field form that listens to keys', '/form?listens'],
    ]) {
      const trials = mapValues(await tools.standingPages(bench), (page) => ({
        before: () => page.goto(bench.site + path),
        run: () => page.submitForm(FIELDS, FORM.submit, FORM.receipt),
        check: async () => assertReceipt(await page.title()),
      }));
      const times = await bench.measure(trials, { samples: 5, restMs: 50 });
      record(bench, work, times).faster(2, ...tools.toolsFor(bench).filter((tool) => tool !== tools.tabwire));
    }
  },
};
