import { agentBrowserCli, agentBrowserSocket } from './agent-browser.js';
import { playwrightMcp, playwrightMcpTuned } from './playwright-mcp.js';
import { playwright } from './playwright.js';
import { puppeteer } from './puppeteer.js';
import { tabwire } from './tabwire.js';

/** @typedef {import('../../support/suite.js').Bench} Bench @typedef {import('./tool.js').Tool} Tool */

export { agentBrowserCli, agentBrowserSocket, playwright, playwrightMcp, playwrightMcpTuned, puppeteer, tabwire };

const ALL = [tabwire, playwrightMcp, playwrightMcpTuned, agentBrowserCli, agentBrowserSocket, playwright, puppeteer];

/** The tools that can drive the target's browser. @param {Bench} bench @param {Tool[]} [tools] */
export const toolsFor = ({ target }, tools = ALL) => tools.filter(({ browsers }) => browsers.includes(target.browser));

/** A tool's running instance, which the sections share. @param {Bench} bench @param {Tool} tool */
export const instanceOf = ({ shared, target }, tool) => shared.once(tool, () => tool.start(shared, target));

/** Each tool's standing page, by tool name. A tool that does not start is reported and left out. @param {Bench} bench */
export async function standingPages(bench) {
  /** @type {Record<string, import('./tool.js').Page>} */
  const pages = {};
  for (const tool of toolsFor(bench)) {
    try {
      pages[tool.name] = await bench.shared.once(`page of ${tool.name}`, async () =>
        (await instanceOf(bench, tool)).open({ isolated: true }),
      );
    } catch (error) {
      bench.fail(tool.name, error);
    }
  }
  return pages;
}
