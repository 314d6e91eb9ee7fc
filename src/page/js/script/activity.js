// Counts changes to the DOM for as long as the service keeps asking.

import { hooks, pageHooks } from '../shared/hooks.js';

/** The watch ends this many ms after the last question. */
const WATCH_TIME = 10_000;

let mutations = 0;
let watchTimer = 0;
/** @type {number | undefined} The count when shadow roots were last looked for. */
let searchedAt;
const observer = new MutationObserver((records) => (mutations += records.length));

/** @param {Document | ShadowRoot} root */
function observeDeep(root) {
  observer.observe(root, { subtree: true, childList: true, attributes: true, characterData: true });
  for (const { shadowRoot } of pageHooks.dom.querySelectorAll(root, '*')) if (shadowRoot) observeDeep(shadowRoot);
}

function endWatch() {
  observer.disconnect();
  searchedAt = undefined;
}

export function activity() {
  mutations += observer.takeRecords().length;
  if (searchedAt !== mutations) observeDeep(document);
  searchedAt = mutations;
  hooks.native.clearTimeout(watchTimer);
  watchTimer = hooks.native.setTimeout(endWatch, WATCH_TIME);
  const loading = document.readyState !== 'complete';
  return { url: location.href, document: performance.timeOrigin, loading, mutations, ...pageHooks.traffic() };
}
