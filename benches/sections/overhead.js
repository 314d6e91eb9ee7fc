import assert from 'node:assert/strict';
import { openBareDriver } from '../support/bare-driver.js';
import { atMost } from '../support/report.js';
import { openTask } from '../support/tabwire.js';

/** @type {import('../support/suite.js').Section} */
export const overhead = {
  about: "the service's own time on get_title",
  async run(bench) {
    const task = await openTask(bench, '/cards');
    const driver = await openBareDriver(bench, '/cards');
    const { ours, bare } = await bench.measure(
      {
        ours: { run: () => task.call('get_title'), check: ({ title }) => assert.equal(title, 'Cards') },
        bare: { run: driver.title, check: (title) => assert.equal(title, 'Cards') },
      },
      { samples: 200, warmups: 50, restMs: 0 },
    );
    bench.row('Our own time on get_title', { tabwire: ours, 'Bare driver': bare, ...atMost(ours - bare, 0.2, ' ms') });
  },
};
