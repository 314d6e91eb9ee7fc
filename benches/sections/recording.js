import assert from 'node:assert/strict';
import { openBareDriver } from '../support/bare-driver.js';
import { atMost } from '../support/report.js';
import { openTask } from '../support/tabwire.js';

const RESOURCES = 200;
const PAGE = `/resources?count=${RESOURCES}`;
const LOADED = '[...document.images].filter((image) => image.naturalWidth > 0).length';

/** @type {import('../support/suite.js').Section} */
export const recording = {
  about: `loading a page of ${RESOURCES} resources with network recording off and on`,
  applies: ({ wire }) => wire === 'bidi',
  async run(bench) {
    const driver = await openBareDriver(bench, '/cards');
    const plan = { samples: 5, restMs: 50 };
    let visit = 0;
    const nextUrl = () => `${bench.site}${PAGE}&visit=${++visit}`;
    /** @param {{goto: (url: string) => Promise<unknown>, evaluate: (script: string) => Promise<unknown>}} page */
    const load = ({ goto, evaluate }) => ({
      run: () => goto(nextUrl()),
      check: async () => assert.equal(await evaluate(LOADED), RESOURCES),
    });

    const quiet = await openTask(bench, '/cards', { networkRecording: false });
    const { off, bare } = await bench.measure(
      { off: load(quiet), bare: load({ goto: driver.navigate, evaluate: driver.evaluate }) },
      plan,
    );
    // The recording task starts only now, since its listeners could slow its neighbour.
    const recorded = await openTask(bench, '/cards', { networkRecording: true });
    const { on } = await bench.measure({ on: load(recorded) }, plan);
    const { requests } = await recorded.call('get_requests', { filter: `of=${visit}&`, limit: RESOURCES });
    assert.equal(requests.length, RESOURCES, 'not every request was recorded');

    const row = { 'Recording on': on, 'Recording off': off, 'Bare driver': bare, ...atMost(off / bare, 1.1, 'x') };
    bench.row(`Loading ${RESOURCES} resources: recording off against the bare driver`, row);
  },
};
