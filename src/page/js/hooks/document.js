// Describes the document and its load.

import { listen, native } from '../shared/natives.js';
import { nextTask } from './schedule.js';

export const ERROR_PAGE = /^(chrome-error:|about:(neterror|certerror|httpsonlyerror|blocked))/;

/** @type {Navigation | undefined} A page may have a global of this name. */
export const navigation = window.navigation;

/** @type {Event | undefined} The navigation that the document asked for while it was being parsed. */
let redirect;

export function hookRedirects() {
  if (!navigation) return;
  listen(navigation, 'navigate', (event) => {
    const leaves = /^https?:/.test(event.destination.url) && !event.destination.sameDocument && event.downloadRequest === null;
    if (leaves && document.readyState === 'loading') redirect = event;
  });
  listen(navigation, 'currententrychange', () => (redirect = undefined));
}

function navigationTiming() {
  return /** @type {PerformanceNavigationTiming | undefined} */ (performance.getEntriesByType('navigation')[0]);
}

export function pageUrl() {
  return location.protocol === 'chrome-error:' ? (navigationTiming()?.name ?? location.href) : location.href;
}

/** @returns {string} the network error that the browser's error page shows */
function errorPageCause() {
  const shown = /ERR_[A-Z_0-9]+/.exec(document.body?.innerText ?? '')?.[0];
  return shown ?? new URLSearchParams(document.documentURI.split('?')[1]).get('e') ?? 'unknown';
}

/**
 * Waits up to `slice` ms for the document to reach a state, and describes it.
 * @param {{state: 'commit' | 'domcontentloaded' | 'load', slice: number}} request
 */
export async function awaitDocument({ state, slice }) {
  const onErrorPage = ERROR_PAGE.test(document.documentURI);
  const reached = () => {
    if (document.readyState === 'complete') return true;
    if (onErrorPage) return document.readyState !== 'loading';
    return state === 'commit' || (state === 'domcontentloaded' && (navigationTiming()?.domContentLoadedEventStart ?? 0) > 0);
  };
  if (!reached()) {
    await new Promise((done) => {
      listen(window, state === 'load' && !onErrorPage ? 'load' : 'DOMContentLoaded', done, { once: true });
      native.setTimeout(done, slice);
    });
    await nextTask();
  }
  const status = navigationTiming()?.responseStatus ?? 0;
  const cutShort = document.readyState === 'complete' && status > 0 && !onErrorPage && !navigationTiming()?.domContentLoadedEventStart;
  // Firefox may still fire DOMContentLoaded in a document that is leaving.
  const aborted = cutShort || redirect?.defaultPrevented === false;
  redirect = undefined;
  // Chrome shows an empty error page behind its password prompt.
  const asksPassword = onErrorPage && status === 401 && !document.body?.firstElementChild;
  return { reached: reached(), aborted, asksPassword, url: pageUrl(), status, error: onErrorPage && status < 400 ? errorPageCause() : null };
}
