import { mapValues, median } from '../../support/measure.js';
import { PROBE, colourOf } from '../../support/pages.js';
import { atLeast } from '../../support/report.js';
import { latePages } from '../../support/site.js';
import { standingPages, tabwire } from '../tools/index.js';

/** @typedef {{ms: number, finished: boolean}} Outcome */

/** @type {import('../../support/suite.js').Section} */
export const late = {
  about: 'whether the picture shows the finished page, when a click starts late work',
  async run(bench) {
    const pages = await standingPages(bench);
    const outcomes = mapValues(pages, () => /** @type {Outcome[]} */ ([]));
    const cases = await latePages(bench.scope);
    for (const [kind, url] of cases) {
      const unfinished = new Set();
      const trials = mapValues(pages, (page, name) => ({
        before: () => page.goto(url),
        run: () => page.step(PROBE),
        async check(/** @type {import('../../support/pages.js').Picture} */ picture) {
          if ((await colourOf(picture)) !== 'green') unfinished.add(name);
          // Work that the tool did not wait for must not run on the next tool's clock.
          await page.goto('about:blank');
        },
      }));
      const times = await bench.measure(trials, { samples: 1, warmups: 0 });
      const cells = mapValues(times, (ms, name) => {
        outcomes[name].push({ ms, finished: Number.isFinite(ms) && !unfinished.has(name) });
        return unfinished.has(name) ? `${ms.toFixed()}, unfinished` : ms;
      });
      bench.row('Late activity: click and screenshot', { Page: kind, ...cells });
    }
    const finished = mapValues(outcomes, (all) => all.filter((outcome) => outcome.finished).length);
    bench.row('Figures', {
      Work: 'Click and screenshot, late activity',
      ...mapValues(outcomes, (all) => median(all.map(({ ms }) => ms))),
    });
    bench.row('Figures', { Work: `Late-activity pages shown finished, of ${cases.length}`, ...finished });
    bench.row('Targets', {
      Work: 'Late activity',
      Measure: 'pages shown finished',
      ...atLeast(finished[tabwire.name], cases.length, ''),
    });
  },
};
