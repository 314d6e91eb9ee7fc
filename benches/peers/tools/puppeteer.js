import { launch } from 'puppeteer-core';
import { SANDBOX_ARGS, VIEWPORT, program } from '../../support/machine.js';

/** @param {import('puppeteer-core').Page} page @param {"png" | "webp"} type @param {() => Promise<void>} close @returns {import('./tool.js').Page} */
const adapt = (page, type, close) => ({
  close,
  goto: (url) => page.goto(url),
  title: () => page.title(),
  async step({ x, y }) {
    await page.mouse.click(x, y);
    return page.screenshot(
      type === 'webp' ? { type, quality: 75 } : { type, optimizeForSpeed: true, captureBeyondViewport: false },
    );
  },
  // These calls are quicker than its locators, which wait two frames for each field to be still.
  async submitForm(fields, submit) {
    for (const { selector, kind, value } of fields) {
      await (kind === 'text'
        ? page.type(selector, value)
        : kind === 'select'
          ? page.select(selector, value)
          : page.click(selector));
    }
    await Promise.all([page.waitForNavigation({ waitUntil: 'domcontentloaded' }), page.click(submit)]);
  },
});

/** @type {import('./tool.js').Tool} */
export const puppeteer = {
  name: 'Puppeteer',
  browsers: ['chrome', 'firefox'],
  async start(scope, target) {
    const onChrome = target.browser === 'chrome';
    const browser = await launch({
      browser: target.browser,
      executablePath: program(target.browser),
      args: onChrome ? SANDBOX_ARGS : [],
      defaultViewport: VIEWPORT,
      handleSIGINT: false,
      handleSIGTERM: false,
    });
    scope.defer(() => browser.close());
    return {
      async open({ isolated }) {
        const context = isolated ? await browser.createBrowserContext() : browser.defaultBrowserContext();
        const page = await context.newPage();
        return adapt(page, onChrome ? 'png' : 'webp', () => (isolated ? context : page).close());
      },
    };
  },
};
