import assert from 'node:assert/strict';
import { clickAt, openBareDriver } from '../support/bare-driver.js';
import { PROBE, assertProbe, colourOf } from '../support/pages.js';
import { atMost } from '../support/report.js';
import { openTask } from '../support/tabwire.js';

/** @typedef {import('../support/measure.js').Trial} Trial */

/** @param {import('../support/pages.js').Picture} picture */
const showsProbe = async (picture) => assert.match(await colourOf(picture), /^rgb\(13\d,13\d,13\d\)$/);

/**
 * Each command with the bare driver call that does its work, and how many samples it gets.
 * @param {import('../support/tabwire.js').Task} task
 * @param {import('../support/bare-driver.js').BareDriver} driver
 * @param {string} url The page that both are on.
 * @returns {Record<string, {ours: Trial, bare: Trial, samples: number}>}
 */
function pairs(task, driver, url) {
  const clicks = { ours: 0, bare: 0 };
  const other = `${url}&other`;
  /** @param {{status: number, url: string}} reply */
  const landed = (reply) => assert.deepEqual([reply.status, reply.url], [200, url]);
  const driverLanded = async () => assert.equal(await driver.url(), url);
  return {
    get_url: {
      samples: 30,
      ours: { run: () => task.call('get_url'), check: (reply) => assert.equal(reply.url, url) },
      bare: { run: driver.url, check: (reply) => assert.equal(reply, url) },
    },
    get_tabs: {
      samples: 15,
      ours: { run: () => task.call('get_tabs'), check: ({ tabs }) => assert.equal(tabs[0].title, 'Cards') },
      bare: { run: driver.title, check: (title) => assert.equal(title, 'Cards') },
    },
    screenshot: {
      samples: 9,
      ours: { run: () => task.call('screenshot', { inline: true }), check: ({ base64 }) => showsProbe(base64) },
      bare: { run: driver.capture, check: showsProbe },
    },
    mouse_click: {
      samples: 5,
      ours: {
        run: () => task.call('mouse_click', { x: PROBE.x, y: PROBE.y }),
        check: async () => assertProbe((await task.call('screenshot', { inline: true })).base64, ++clicks.ours),
      },
      bare: { run: () => driver.perform(clickAt(PROBE)), check: async () => assertProbe(await driver.capture(), ++clicks.bare) },
    },
    reload: {
      samples: 5,
      ours: { run: () => task.call('reload'), check: landed },
      bare: { run: driver.reload, check: driverLanded },
    },
    navigate: {
      samples: 5,
      ours: { run: () => task.goto(url), check: landed },
      bare: { run: () => driver.navigate(url), check: driverLanded },
    },
    go_back: {
      samples: 3,
      ours: { before: () => task.goto(other), run: () => task.call('go_back'), check: (reply) => assert.equal(reply.url, url) },
      bare: { before: () => driver.navigate(other), run: driver.back, check: driverLanded },
    },
    'new_tab and close_tab': {
      samples: 3,
      ours: {
        run: async () => task.call('close_tab', { pageIndex: (await task.call('new_tab')).pageIndex }),
        check: async () => assert.equal((await task.call('get_tabs')).tabs.length, 1),
      },
      bare: { run: async () => driver.closeWindow(await driver.openWindow()), check: driverLanded },
    },
  };
}

/** @type {import('../support/suite.js').Section} */
export const core = {
  about: 'the basic commands, each beside the bare driver call that it needs',
  async run(bench) {
    const page = '/cards?probe';
    const all = pairs(await openTask(bench, page), await openBareDriver(bench, page), bench.site + page);
    for (const [command, { samples, ...trials }] of Object.entries(all)) {
      const times = await bench.measure({ [command]: trials.ours, [`bare ${command}`]: trials.bare }, { samples });
      const [ours, bare] = Object.values(times);
      bench.row('Commands beside the bare driver', {
        Command: command,
        tabwire: ours,
        'Bare driver': bare,
        ...atMost(ours / bare, 2, 'x'),
      });
    }
  },
};
