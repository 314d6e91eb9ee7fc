// What a document remembers of its own troubles, even when no requests were recorded.

import { pageTitle } from '../shared/elements.js';
import { hooks } from '../shared/hooks.js';

/** @type {Record<string, string>} */
const RESOURCE_TYPES = { navigation: 'document', iframe: 'document', xmlhttprequest: 'xhr', fetch: 'fetch', script: 'script', img: 'image' };

function httpErrors() {
  const entries = [...performance.getEntriesByType('navigation'), ...performance.getEntriesByType('resource')];
  return /** @type {PerformanceResourceTiming[]} */ (entries)
    .filter((entry) => entry.responseStatus >= 400)
    // Firefox may time one load twice.
    .filter((entry, index, failed) => failed.findIndex(({ name }) => name === entry.name) === index)
    .map((entry) => ({ url: entry.name, resourceType: RESOURCE_TYPES[entry.initiatorType] ?? 'other', status: entry.responseStatus }));
}

hooks.libraries.diagnostics = {
  inspect() {
    const main = /** @type {HTMLElement | null} */ (document.querySelector('main, [role=main]'));
    const page = {
      readyState: document.readyState,
      title: pageTitle(),
      hasMain: main !== null,
      mainTextLength: main?.innerText?.trim().length ?? 0,
      bodyTextLength: document.body?.innerText.trim().length ?? 0,
    };
    return { url: location.href, page, httpErrors: httpErrors(), cspViolations: hooks.cspViolations() };
  },
};
