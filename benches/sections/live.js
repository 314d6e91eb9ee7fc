import { setTimeout as sleep } from 'node:timers/promises';
import { colourOf } from '../support/pages.js';
import { atLeast, atMost, figure } from '../support/report.js';
import { withDeadline } from '../support/scope.js';
import { openTask, sharedService, stepTrial } from '../support/tabwire.js';

const WATCH_SECONDS = 2;
const BLOCKS = 2;

/** @type {import('../support/suite.js').Section} */
export const live = {
  about: 'live frames a second, and what watching costs a step',
  oneWire: true,
  async run(bench) {
    const task = await openTask(bench, '/cards?noise=clock');
    const viewer = await (await sharedService(bench)).connect();
    bench.scope.defer(() => viewer.close());
    /** Subscribes, and returns at the first frame. */
    async function watch() {
      viewer.events.length = 0;
      await viewer.call(task.id, 'subscribe', { events: ['frame'] });
      await withDeadline(
        viewer.event(() => true),
        30_000,
      );
    }
    /** Unsubscribes, and gives the pictures that came after the first. @returns {Promise<string[]>} */
    async function leave() {
      const frames = viewer.events.slice(1).map((/** @type {any} */ frame) => frame.data.image);
      await viewer.call(task.id, 'unsubscribe');
      return frames;
    }

    await watch();
    await sleep(WATCH_SECONDS * 1000);
    const frames = await leave();
    await Promise.all(frames.map(colourOf));
    bench.row('Live view', {
      Measure: 'different frames a second, animated page',
      ...atLeast(new Set(frames).size / WATCH_SECONDS, 15, ''),
    });

    await task.goto(`${bench.site}/cards?probe`);
    const trial = stepTrial(task);
    const plan = { samples: 11 };
    let [alone, watched] = [0, 0];
    for (let block = 0; block < BLOCKS; block++) {
      alone += (await bench.measure({ trial }, plan)).trial / BLOCKS;
      await watch();
      watched += (await bench.measure({ trial }, plan)).trial / BLOCKS;
      // The viewer must have seen the clicks.
      await withDeadline(
        viewer.event((/** @type {object} */ frame) => frame !== viewer.events[0]),
        30_000,
      );
      await leave();
    }
    bench.row('Live view', {
      Measure: `a step watched (${figure(watched)}) against unwatched (${figure(alone)})`,
      ...atMost(watched / alone, 1.25, 'x'),
    });
  },
};
