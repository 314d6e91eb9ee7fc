import { assertAllCards } from '../support/pages.js';
import { atMost } from '../support/report.js';
import { openTask } from '../support/tabwire.js';

const SIZES = [5000, 50_000];

/** @type {import('../support/suite.js').Section} */
export const snapshot = {
  about: 'a whole-page snapshot of 5,000 and of 50,000 controls',
  // The work is in the page, so the wire hardly matters, and the large page takes seconds to load.
  oneWire: true,
  async run(bench) {
    const task = await openTask(bench, '/cards');
    const times = [];
    for (const controls of SIZES) {
      await task.goto(`${bench.site}/cards?controls=${controls}`);
      let characters = NaN;
      /** @param {string} text */
      const check = (text) => {
        assertAllCards(text, controls);
        characters = text.length;
      };
      const { ms } = await bench.measure({ ms: { run: task.snapshot, check } }, { samples: controls === SIZES[0] ? 5 : 2 });
      times.push(ms);
      const growth = controls === SIZES[0] ? {} : atMost(ms / times[0], controls / SIZES[0], 'x');
      bench.row('Whole-page snapshot, and how its time grows', {
        Controls: controls,
        Time: ms,
        Characters: characters,
        ...growth,
      });
    }
  },
};
