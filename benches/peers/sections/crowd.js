// Many tasks at once. Each tool has the machine to itself, so these runs take turns whole.
import { memoryOf } from '../../support/machine.js';
import { mapValues } from '../../support/measure.js';
import { PROBE, assertProbe } from '../../support/pages.js';
import { atLeast } from '../../support/report.js';
import { withDeadline } from '../../support/scope.js';
import { playwrightMcp, tabwire, toolsFor } from '../tools/index.js';
import { record } from './tables.js';

/** @typedef {import('../tools/tool.js').Page} Page @typedef {{rate: number, share: number, own: number, tree: number}} Outcome */

const CROWDS = [8, 32];
const SECONDS = 5;
/** @type {Outcome} */
const FAILED = { rate: NaN, share: NaN, own: NaN, tree: NaN };

/** Steps all pages for a while. The pictures are checked afterwards, off the clock. @param {Page[]} pages @param {Map<Page, number>} clicks @param {number} seconds */
async function stepTogether(pages, clicks, seconds) {
  const begin = performance.now();
  const pictures = await Promise.all(
    pages.map(async (page) => {
      const taken = [];
      do taken.push(await page.step(PROBE));
      while (performance.now() - begin < seconds * 1000);
      return taken;
    }),
  );
  const elapsed = (performance.now() - begin) / 1000;
  for (const [index, page] of pages.entries()) {
    const before = clicks.get(page) ?? 0;
    await Promise.all(pictures[index].map((picture, step) => assertProbe(picture, before + step + 1)));
    clicks.set(page, before + pictures[index].length);
  }
  const counts = pictures.map(({ length }) => length);
  const total = counts.reduce((sum, count) => sum + count);
  return { rate: total / elapsed, share: Math.min(...counts) / (total / pages.length) };
}

/** @param {import('../../support/suite.js').Bench} bench @param {import('../tools/tool.js').Tool} tool @param {(size: number, outcome: Outcome) => void} onOutcome */
async function runCrowds(bench, tool, onOutcome) {
  const instance = await tool.start(bench.scope, bench.target, { manyClients: true });
  /** @type {Page[]} */
  const pages = [];
  const clicks = new Map();
  for (const size of CROWDS) {
    while (pages.length < size) {
      const page = await instance.open({ isolated: true });
      await page.goto(`${bench.site}/cards?probe`);
      pages.push(page);
    }
    await stepTogether(pages, clicks, 0);
    onOutcome(size, { ...(await stepTogether(pages, clicks, bench.samples(SECONDS))), ...memoryOf(Number(instance.pid)) });
  }
}

/** @type {import('../../support/suite.js').Section} */
export const crowd = {
  about: `${CROWDS.join(' and ')} isolated tasks stepping at once, and memory; --samples gives the seconds`,
  async run(bench) {
    await bench.shared.close();
    const tools = toolsFor(bench, [tabwire, playwrightMcp]);
    const outcomes = Object.fromEntries(
      CROWDS.map((size) => [size, Object.fromEntries(tools.map(({ name }) => [name, FAILED]))]),
    );
    for (const tool of tools) {
      const running = runCrowds(bench, tool, (size, outcome) => (outcomes[size][tool.name] = outcome));
      await withDeadline(running, 300_000 + bench.samples(SECONDS) * 2000).catch((error) => bench.fail(tool.name, error));
      await bench.scope.close();
    }
    for (const size of CROWDS) {
      /** @param {keyof Outcome} field */
      const all = (field) => mapValues(outcomes[size], (outcome) => outcome[field]);
      record(bench, `Steps a second, ${size} tasks`, all('rate')).atLeast(2, playwrightMcp);
      const share = atLeast(all('share')[tabwire.name], 0.5, 'x');
      bench.row('Targets', {
        Work: `No task starved, ${size} tasks`,
        Measure: "the slowest task's steps relative to the mean",
        ...share,
      });
      const memory = record(bench, `Service memory in MB, ${size} tasks`, all('own'));
      if (size === CROWDS[0]) memory.atMost(0.2, playwrightMcp);
      record(bench, `Process tree memory in MB, ${size} tasks`, all('tree'));
    }
  },
};
