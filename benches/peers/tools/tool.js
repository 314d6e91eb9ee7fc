// What every measured tool provides. Each adapter uses its tool's documented way to do the work.
import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';

/**
 * @typedef {import('../../support/scope.js').Scope} Scope
 * @typedef {import('../../support/pages.js').Field} Field
 *
 * @typedef {object} Page
 * @property {(url: string) => Promise<unknown>} goto Returns after the load event.
 * @property {(point: {x: number, y: number}) => Promise<import('../../support/pages.js').Picture>} step Clicks, then takes a picture of the viewport.
 * @property {() => Promise<string>} title For checks; never on the clock.
 * @property {(fields: Field[], submit: string, receipt: string) => Promise<unknown>} submitForm Returns once the receipt is there.
 * @property {() => Promise<string>} [snapshot] The whole page as text for a model.
 * @property {() => Promise<unknown>} close
 *
 * @typedef {object} Instance
 * @property {(options: {isolated: boolean}) => Promise<Page>} open
 * @property {number} [pid] The service's process.
 *
 * @typedef {object} Tool
 * @property {string} name
 * @property {string[]} browsers
 * @property {(scope: Scope, target: import('../../support/suite.js').Target, use?: Use) => Promise<Instance>} start
 *
 * @typedef {object} Use
 * @property {boolean} [manyClients] More than one page will be open at a time.
 * @property {boolean} [cold] The start is on the clock, so nothing is prepared ahead.
 */

/** The path of a file in an installed peer. @param {string} file */
export const installed = (file) => fileURLToPath(new URL(`../node_modules/${file}`, import.meta.url));

/** The installed peers with their versions. */
export function peerVersions() {
  /** @param {string | URL} file */
  const read = (file) => JSON.parse(readFileSync(file, 'utf8'));
  const { dependencies } = read(new URL('../package.json', import.meta.url));
  return Object.keys(dependencies).map((name) => `${name} ${read(installed(`${name}/package.json`)).version}`);
}
