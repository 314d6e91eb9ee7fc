// What a document remembers of its own troubles, with no listener attached beforehand.

/** @type {Record<string, string>} */
const RESOURCE_TYPES = { navigation: 'document', iframe: 'document', xmlhttprequest: 'xhr', fetch: 'fetch', script: 'script', img: 'image' };

function httpErrors() {
  const entries = [...performance.getEntriesByType('navigation'), ...performance.getEntriesByType('resource')];
  return /** @type {PerformanceResourceTiming[]} */ (entries)
    .filter((entry) => entry.responseStatus >= 400)
    .map((entry) => ({ url: entry.name, resourceType: RESOURCE_TYPES[entry.initiatorType] ?? 'other', status: entry.responseStatus }));
}

/** @returns {Promise<{directive: string, blockedUrl: string}[]>} */
async function cspViolations() {
  if (typeof ReportingObserver !== 'function') return [];
  /** @type {any[]} */
  const reports = [];
  const observer = new ReportingObserver((batch) => reports.push(...batch), { types: ['csp-violation'], buffered: true });
  observer.observe();
  // Earlier reports are handed over in a task of their own.
  await new Promise((done) => setTimeout(done));
  reports.push(...observer.takeRecords());
  observer.disconnect();
  return reports.map(({ body }) => ({ directive: body.effectiveDirective, blockedUrl: String(body.blockedURL).split('?')[0] }));
}

const api = {
  async inspect() {
    const main = /** @type {HTMLElement | null} */ (document.querySelector('main, [role=main]'));
    const page = {
      readyState: document.readyState,
      title: String(document.title).slice(0, 2000),
      hasMain: main !== null,
      mainTextLength: main?.innerText?.trim().length ?? 0,
      bodyTextLength: document.body?.innerText.trim().length ?? 0,
    };
    return { url: location.href, page, httpErrors: httpErrors(), cspViolations: await cspViolations() };
  },
};
