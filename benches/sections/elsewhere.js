import { startContainer, startDelayedLink, startGrid } from '../../tests/support/elsewhere/index.js';
import { openTask, startTabwire, stepTrial } from '../support/tabwire.js';

const PAGE = '/cards?probe';
const DELAY_MS = 20;

/** @type {import('../support/suite.js').Section} */
export const elsewhere = {
  about: `the step with a local driver, a remote one, a Grid, and ${DELAY_MS} ms more for each round trip`,
  oneWire: true,
  async run(bench) {
    const { browser } = bench.target;
    const scope = bench.child();
    /** @template {{stop: () => unknown}} T @param {T} part */
    const owned = (part) => (scope.defer(part.stop), part);
    const container = async () => owned(await startContainer(browser, { network: 'host' })).url;
    /** @type {Record<string, () => Promise<string[]>>} */
    const setups = {
      Remote: async () => ['--driver', `${browser}=${await container()}`],
      Grid: async () => owned(await startGrid({ nodes: 1 })).args,
      Delayed: async () => ['--driver', `${browser}=${owned(await startDelayedLink(await container(), DELAY_MS)).url}`],
    };
    const plan = { samples: 15, warmups: 3 };
    const times = await bench.measure({ Local: stepTrial(await openTask(bench, PAGE)) }, plan);
    for (const [name, flags] of Object.entries(setups)) {
      try {
        const task = await (await startTabwire(scope, bench.target, await flags())).start({ isolated: true });
        await task.goto(bench.site + PAGE);
        Object.assign(times, await bench.measure({ [name]: stepTrial(task) }, plan));
      } catch (error) {
        times[name] = NaN;
        bench.fail(name, error);
      }
      await scope.close();
    }
    const { Delayed, ...near } = times;
    const row = { ...near, [`Remote, ${DELAY_MS} ms away`]: Delayed, 'Round trips': (Delayed - near.Remote) / DELAY_MS };
    bench.row('Click to settled WebP with the browser elsewhere', row);
  },
};
