import assert from 'node:assert/strict';
import { clickAt, openBareDriver } from '../../support/bare-driver.js';
import { PROBE, colourOf } from '../../support/pages.js';
import { atMost } from '../../support/report.js';
import { openTask, sharedService } from '../../support/tabwire.js';
import { NOT_TIMED, casesFor } from './cases.js';

/** @typedef {import('../../support/suite.js').Bench} Bench @typedef {import('../../support/tabwire.js').Task} Task */

const [SMALL, LARGE] = [100, 2000];
const PLAN = { samples: 3, warmups: 0 };

/** @param {number} controls */
const workbench = (controls) => `/workbench?probe&controls=${controls}`;

/** What each kind of driver call costs on the small page. @param {Bench} bench */
async function driverCosts(bench) {
  const driver = await openBareDriver(bench, workbench(SMALL));
  const check = async () => assert.equal(await driver.title(), 'Workbench');
  /** @type {Record<import('./cases.js').Need, import('../../support/measure.js').Trial>} */
  const trials = {
    script: { run: () => driver.evaluate('6 * 7'), check: (value) => assert.equal(value, 42) },
    input: {
      run: () => driver.perform(clickAt(PROBE)),
      check: async () => assert.ok(await driver.evaluate(`seen.has('click probe')`)),
    },
    capture: { run: driver.capture, check: colourOf },
    load: { run: () => driver.navigate(bench.site + workbench(SMALL)), check },
    window: { run: async () => driver.closeWindow(await driver.openWindow()), check },
  };
  /** @type {Record<string, number>} */
  const costs = {};
  for (const [need, trial] of Object.entries(trials))
    Object.assign(costs, await bench.measure({ [need]: trial }, { samples: 7 }));
  bench.row('Bare driver calls', costs);
  return costs;
}

/** @param {Task} home @param {() => Task} newTask @param {string} method @param {import('./cases.js').Case} spec */
function trialOf(home, newTask, method, spec) {
  let task = home;
  /** @type {object | undefined} */
  let params;
  return {
    async before() {
      await home.evaluate('reset()');
      if (spec.newTask) task = newTask();
      let earlier;
      for (const step of spec.before ?? []) earlier = await task.call(...step);
      params = typeof spec.params === 'function' ? spec.params(earlier) : spec.params;
    },
    run: () => task.call(method, params),
    /** @param {unknown} data */
    async check(data) {
      let later;
      for (const step of spec.after ?? []) later = await task.call(...step);
      if (spec.reply) assert.ok(spec.reply(data, later), `unexpected reply ${JSON.stringify(data)}`);
      if (spec.page) assert.ok(await task.evaluate(spec.page), `false in the page: ${spec.page}`);
    },
  };
}

/** Each command's median on one page; a word where this engine or wire cannot do it. @param {Bench} bench @param {string[]} methods @param {number} controls */
async function timeAll(bench, methods, controls) {
  const service = await sharedService(bench);
  const cases = casesFor(bench.site + workbench(controls));
  /** @type {Record<string, number | string>} */
  const times = {};
  let task = await openTask(bench, workbench(controls));
  for (const method of Object.keys(cases).filter((name) => methods.includes(name))) {
    const trial = trialOf(task, service.task, method, cases[method]);
    try {
      await trial.before().then(trial.run).then(trial.check);
      times[method] = (await bench.measure({ [method]: trial }, PLAN))[method];
    } catch (error) {
      times[method] = String(error).includes('"UNSUPPORTED"') ? 'unsupported' : NaN;
      if (Number.isNaN(times[method])) bench.fail(`${method} with ${controls} controls`, error);
    }
    if (Number.isNaN(times[method])) task = await openTask(bench, workbench(controls));
  }
  await task.goto('about:blank');
  return times;
}

/** @type {import('../../support/suite.js').Section} */
export const registry = {
  about: `every command on ${SMALL} and on ${LARGE} controls; BENCH_METHODS is a pattern that picks some`,
  onRequest: true,
  async run(bench) {
    /** @type {string[]} */
    const all = (await (await sharedService(bench)).task().call('list_methods')).methods;
    const methods = all.filter((name) => new RegExp(process.env.BENCH_METHODS ?? '').test(name));
    const costs = await driverCosts(bench);
    const small = await timeAll(bench, methods, SMALL);
    const large = await timeAll(bench, methods, LARGE);
    const cases = casesFor(bench.site);
    for (const method of methods.filter((name) => name in cases)) {
      const [onSmall, onLarge] = [small[method], large[method]];
      const row = { Command: method, [`${SMALL} controls`]: onSmall, [`${LARGE} controls`]: onLarge };
      if (typeof onSmall === 'number' && typeof onLarge === 'number') {
        const growth = atMost(onLarge / onSmall, LARGE / SMALL, 'x');
        Object.assign(row, { Growth: growth.Result, [`Growth ${growth.Target}`]: growth.Verdict });
        const floor = cases[method].needs?.reduce((sum, need) => sum + costs[need], 0);
        if (floor !== undefined) Object.assign(row, { 'Driver calls': floor, ...atMost(onSmall / floor, 2, 'x') });
      }
      bench.row('Every command', row);
    }
    const reasons = new Map(Object.entries(NOT_TIMED));
    for (const method of methods.filter((name) => !(name in cases))) {
      bench.row('Commands without a case', { Command: method, Why: reasons.get(method) ?? '**none is written**' });
    }
  },
};
