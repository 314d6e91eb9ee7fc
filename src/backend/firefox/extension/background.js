// Keeps each tab's events until the service asks through that tab's relay. Pages can ask too, so events carry no URLs.

/** @typedef {{opener?: number, events: {seq: number}[]}} TabRecord */

const KEPT_EVENTS = 2000;
/** @type {Map<number, TabRecord>} */
const records = new Map();
let eventCount = 0;
const KEPT_TRACES = 64;
/** @type {number[]} The guards whose input has arrived. */
let traces = [];

/** @param {number} tabId */
function recordOf(tabId) {
  const record = records.get(tabId) ?? { events: [] };
  records.set(tabId, record);
  return record;
}

/** @param {number} tabId @param {object} event */
function note(tabId, event) {
  const { events } = recordOf(tabId);
  if (events.push({ ...event, seq: ++eventCount }) > KEPT_EVENTS) events.shift();
}

/** @type {browser.webRequest.RequestFilter} */
const watched = { urls: ['<all_urls>'], types: ['main_frame', 'sub_frame', 'script', 'stylesheet', 'image', 'imageset', 'font'] };

// Blocking, since other listeners hear late: after the commit or the download that ends the navigation.
browser.webRequest.onBeforeRequest.addListener(
  ({ tabId, requestId, type, url }) => {
    if (type.endsWith('_frame')) expectDownload(tabId, url);
    if (type !== 'sub_frame') note(tabId, { kind: type === 'main_frame' ? 'navigationStarted' : 'loadStarted', requestId, type });
    return {};
  },
  watched,
  ['blocking'],
);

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
  if (message.trace) return void (traces = [...traces, message.trace].slice(-KEPT_TRACES));
  if (message.cookies === 'traces') return traces;
  if (message.cookies) return answerCookies(JSON.parse(message.cookies));
  if (message.download) return expectDownload(tab.id, message.download);
  if (frameId !== 0) return null;
  const record = recordOf(tab.id);
  // An answer is lost when a dialog or a navigation interrupts the poll, so events stay until the next one confirms them.
  record.events = record.events.filter(({ seq }) => seq > message.lastSeen);
  return { tab: tab.id, opener: record.opener ?? tab.openerTabId, events: record.events, traces };
});
