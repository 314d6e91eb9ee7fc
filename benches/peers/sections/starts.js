// How soon there is a page to work in.
import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { mapValues } from '../../support/measure.js';
import { agentBrowserCli, instanceOf, playwright, playwrightMcp, puppeteer, tabwire, toolsFor } from '../tools/index.js';
import { record } from './tables.js';

/** @typedef {import('../../support/suite.js').Section} Section @typedef {import('../tools/tool.js').Page} Page */

const IN_A_ROW = 4;
/** Long enough for a tool to do what it does between starts, such as readying the next window. */
const IDLE_MS = 400;

/** @type {Section} */
export const start = {
  about: 'a new page on a warm browser, alone and back to back',
  async run(bench) {
    /** @type {Record<string, import('../tools/tool.js').Instance>} */
    const instances = {};
    for (const tool of toolsFor(bench, [tabwire, playwright, puppeteer])) {
      instances[tool.name] = await instanceOf(bench, tool);
      // This page keeps the shared browser warm.
      const anchor = await instances[tool.name].open({ isolated: false });
      bench.scope.defer(anchor.close);
    }
    for (const isolated of [false, true]) {
      for (const count of [1, IN_A_ROW]) {
        const trials = mapValues(instances, (instance, name) => ({
          async run() {
            const pages = [];
            while (pages.length < count) pages.push(await instance.open({ isolated }));
            return pages;
          },
          async check(/** @type {Page[]} */ pages) {
            await pages[count - 1].goto(`${bench.site}/cards`);
            assert.equal(await pages[count - 1].title(), 'Cards');
            for (const page of pages) await page.close();
            // Its background work would otherwise run on the next tool's clock.
            if (name === tabwire.name) await sleep(IDLE_MS);
          },
        }));
        const times = await bench.measure(
          trials,
          count === 1 ? { samples: 5, restMs: 100 } : { samples: 2, warmups: 0, restMs: 100 },
        );
        const work = `Start, ${isolated ? 'isolated' : 'shared'}${count > 1 ? `, each of ${count} back to back` : ''}`;
        const judge = record(
          bench,
          work,
          mapValues(times, (ms) => ms / count),
        );
        if (count === 1) judge.faster(5, playwright);
      }
    }
  },
};

/** @type {Section} */
export const cold = {
  about: 'from no process to the first loaded page',
  async run(bench) {
    await bench.shared.close();
    const scope = bench.child();
    const tools = toolsFor(bench, [tabwire, playwrightMcp, agentBrowserCli, playwright, puppeteer]);
    const trials = mapValues(Object.fromEntries(tools.map((tool) => [tool.name, tool])), (tool) => ({
      async run() {
        const page = await (await tool.start(scope, bench.target, { cold: true })).open({ isolated: false });
        await page.goto(`${bench.site}/cards`);
        return page;
      },
      async check(/** @type {Page} */ page) {
        assert.equal(await page.title(), 'Cards');
        await scope.close();
      },
    }));
    const times = await bench.measure(trials, { samples: 3, warmups: 0, restMs: 100 });
    const judge = record(bench, 'Cold start to the first page', times);
    judge.atMost(1, playwrightMcp);
    judge.atMost(1, agentBrowserCli);
  },
};
