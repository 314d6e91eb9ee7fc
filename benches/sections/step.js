import assert from 'node:assert/strict';
import { clickAt, openBareDriver } from '../support/bare-driver.js';
import { median } from '../support/measure.js';
import { PROBE, colourOf, probeChecker } from '../support/pages.js';
import { atMost } from '../support/report.js';
import { NOISE, latePages } from '../support/site.js';
import { openTask, stepTrial } from '../support/tabwire.js';

/** @typedef {import('../support/suite.js').Section} Section */

const PAGE = '/cards?probe';
const PLAN = { samples: 15, warmups: 2 };
const TIMES_BARE_CAPTURE = { chrome: 1.5, firefox: 2 };

/** @type {Section} */
export const step = {
  about: 'click to settled WebP, on a static page and on pages that never rest',
  async run(bench) {
    const task = await openTask(bench, PAGE);
    const driver = await openBareDriver(bench, PAGE);
    const clickAndCapture = () => driver.perform(clickAt(PROBE)).then(driver.capture);
    const { ours, capture, unsettled } = await bench.measure(
      {
        capture: { run: driver.capture, check: colourOf },
        ours: stepTrial(task),
        unsettled: { run: clickAndCapture, check: probeChecker() },
      },
      PLAN,
    );
    /** @param {string} page @param {number} ms */
    const row = (page, ms) =>
      bench.row('Click to settled WebP, against the bare capture of the static page', {
        Page: page,
        tabwire: ms,
        'Bare click and PNG': unsettled,
        'Bare PNG': capture,
        ...atMost(ms / capture, TIMES_BARE_CAPTURE[bench.target.browser], 'x'),
      });
    row('static', ours);
    for (const kind of Object.keys(NOISE)) {
      await task.goto(`${bench.site}${PAGE}&noise=${kind}`);
      row(`with a ${kind}`, (await bench.measure({ [kind]: stepTrial(task) }, PLAN))[kind]);
    }
  },
};

/** @type {Section} */
export const late = {
  about: 'how long after the page has finished the reply comes',
  async run(bench) {
    const task = await openTask(bench, PAGE);
    for (const [kind, url] of await latePages(bench.scope)) {
      /** @type {number[]} */
      const lags = [];
      /** @type {import('../support/measure.js').Trial} */
      const trial = {
        before: () => task.goto(url),
        run: async () => ({ picture: await task.step(PROBE), answeredAt: Date.now() }),
        async check({ picture, answeredAt }) {
          assert.equal(await colourOf(picture), 'green', 'the picture does not show the finished page');
          const { title, finishedAt } = await task.evaluate('({ title: document.title, finishedAt })');
          assert.equal(title, 'done 1');
          lags.push(answeredAt - finishedAt);
        },
      };
      const ms = (await bench.measure({ [kind]: trial }, { samples: 3, warmups: 0 }))[kind];
      const lag = Number.isFinite(ms) ? median(lags) : NaN;
      bench.row("Late activity: the reply's delay after the page finished", {
        Page: kind,
        'Whole step': ms,
        ...atMost(lag, 60, ' ms'),
      });
    }
  },
};
