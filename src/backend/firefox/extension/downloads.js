// A download does not name its tab, but it has the URL of a navigation or of a link that was followed.

const KEPT_EXPECTATIONS = 500;
/** Oldest first. A popup that only downloads is closed, so its opener is told. @type {{url: string, tabs: (number | undefined)[]}[]} */
const expected = [];
/** The tabs to tell of each download in progress. @type {Map<number, (number | undefined)[]>} */
const audiences = new Map();

/** @param {number} tabId @param {string} url */
function expectDownload(tabId, url) {
  if (expected.push({ url, tabs: [tabId, recordOf(tabId).opener] }) > KEPT_EXPECTATIONS) expected.shift();
}

/** @param {number} id @param {string} kind @param {string} [path] */
function tellOfDownload(id, kind, path) {
  const [own, opener] = audiences.get(id) ?? [];
  const tabId = opener !== undefined && records.has(opener) && !shown.has(own ?? -1) ? opener : own;
  if (tabId !== undefined) note(tabId, { kind, requestId: `download ${id}`, filename: path?.split(/[\\/]/).pop() });
}

/** Tabs that have had a document of their own. @type {Set<number>} */
const shown = new Set();
browser.webNavigation.onCommitted.addListener(({ tabId, url }) => {
  if (url === 'about:blank') return;
  shown.add(tabId);
  const arrived = expected.findLastIndex((entry) => entry.url === url && entry.tabs[0] === tabId);
  if (arrived >= 0) expected.splice(arrived, 1);
});
browser.tabs.onRemoved.addListener((tabId) => shown.delete(tabId));

browser.downloads.onCreated.addListener(({ id, url, filename }) => {
  const position = expected.findLastIndex((entry) => entry.url === url);
  if (position < 0) return;
  audiences.set(id, expected.splice(position, 1)[0].tabs);
  tellOfDownload(id, 'download', filename);
  noteDownloadEnd(id);
});

/** @param {number} id */
async function noteDownloadEnd(id) {
  const [{ state, filename, error }] = await browser.downloads.search({ id });
  if (state !== 'complete' && !error) return;
  tellOfDownload(id, 'downloadEnded', error ? undefined : filename);
  audiences.delete(id);
}

browser.downloads.onChanged.addListener(({ id }) => noteDownloadEnd(id));
