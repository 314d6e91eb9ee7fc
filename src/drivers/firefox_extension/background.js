// Keeps each tab's events until the service asks through that tab's relay. Pages can ask too, so events carry no URLs.

/** @typedef {{opener?: number, events: object[]}} TabRecord */

const KEPT_EVENTS = 2000;
/** @type {Map<number, TabRecord>} */
const records = new Map();

/** @param {number} tabId */
function recordOf(tabId) {
  const record = records.get(tabId) ?? { events: [] };
  records.set(tabId, record);
  return record;
}

/** @param {number} tabId @param {object} event */
function note(tabId, event) {
  const { events } = recordOf(tabId);
  if (events.push(event) > KEPT_EVENTS) events.shift();
}

/** @type {browser.webRequest.RequestFilter} */
const watched = { urls: ['<all_urls>'], types: ['main_frame', 'sub_frame', 'script', 'stylesheet', 'image', 'imageset', 'font'] };

browser.webRequest.onBeforeRequest.addListener(({ tabId, requestId, type, url }) => {
  if (type === 'sub_frame') return expectDownload(tabId, url);
  if (type !== 'main_frame') return note(tabId, { kind: 'loadStarted', requestId, type });
  expectDownload(tabId, url);
  note(tabId, { kind: 'navigationStarted', requestId });
}, watched);

/** @param {{tabId: number, requestId: string, type: string, error?: string}} details */
function ended({ tabId, requestId, type, error }) {
  if (type !== 'main_frame') note(tabId, { kind: 'loadEnded', requestId });
  else if (error === 'NS_BINDING_ABORTED') note(tabId, { kind: 'navigationAborted', requestId });
}

browser.webRequest.onCompleted.addListener(ended, watched);
browser.webRequest.onErrorOccurred.addListener(ended, watched);

browser.webNavigation.onCommitted.addListener(({ tabId, frameId }) => {
  if (frameId === 0) note(tabId, { kind: 'navigationCommitted' });
});
browser.webNavigation.onCreatedNavigationTarget.addListener(({ tabId, sourceTabId }) => {
  recordOf(tabId).opener = sourceTabId;
});
browser.tabs.onRemoved.addListener((tabId) => records.delete(tabId));

browser.runtime.onMessage.addListener(async (message, { tab, frameId }) => {
  if (tab?.id === undefined) return null;
  if (message?.cookies) return answerCookies(JSON.parse(message.cookies));
  if (message?.download) return expectDownload(tab.id, message.download);
  if (frameId !== 0) return null;
  const { opener, events } = recordOf(tab.id);
  return { tab: tab.id, opener: opener ?? tab.openerTabId, events: events.splice(0) };
});
