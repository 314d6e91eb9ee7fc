import { chromium } from 'playwright-core';
import { VIEWPORT, program } from '../../support/machine.js';

/** @param {import('playwright-core').Page} page @param {() => Promise<void>} close @returns {import('./tool.js').Page} */
const adapt = (page, close) => ({
  close,
  goto: (url) => page.goto(url),
  title: () => page.title(),
  snapshot: () => page.ariaSnapshot({ mode: 'ai' }),
  async step({ x, y }) {
    await page.mouse.click(x, y);
    // By default it runs extra scripts to hide the caret, which no other tool does.
    return page.screenshot({ caret: 'initial' });
  },
  async submitForm(fields, submit, receipt) {
    for (const { selector, kind, value } of fields) {
      const field = page.locator(selector);
      await (kind === 'text' ? field.fill(value) : kind === 'select' ? field.selectOption(value) : field.check());
    }
    await page.locator(submit).click();
    await page.locator(receipt).waitFor();
  },
});

/** Its Firefox is a patched build, so it has no place beside the others there. @type {import('./tool.js').Tool} */
export const playwright = {
  name: 'Playwright library',
  browsers: ['chrome'],
  async start(scope) {
    const browser = await chromium.launch({ executablePath: program('chrome'), handleSIGINT: false, handleSIGTERM: false });
    scope.defer(() => browser.close());
    const newContext = () => browser.newContext({ viewport: VIEWPORT });
    const shared = await newContext();
    return {
      async open({ isolated }) {
        const context = isolated ? await newContext() : shared;
        const page = await context.newPage();
        return adapt(page, () => (isolated ? context : page).close());
      },
    };
  },
};
