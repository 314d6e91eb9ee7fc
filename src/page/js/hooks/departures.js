// Notices that the action has asked for a navigation, a window or a download, before the browser reports it.

import { composedPath, getAttribute, hasAttribute, listen, matchesCss, querySelectorAll } from '../shared/natives.js';
import { action, currentCause, wake } from './causes.js';
import { pushLines } from './console.js';
import { navigation } from './document.js';
import { onPromptingClick } from './prompts.js';
import { wrap } from './wrap.js';
/** @import {Action} from './causes.js' */

/** @param {Event} event */
export function onUnload(event) {
  action?.departures.push({ event });
  pushLines();
  wake();
}

/** @param {Event} event a click or a submit */
export function onActivation(event) {
  const selector = event.type === 'submit' ? 'form' : 'a[href], area[href]';
  const source = composedPath(event).find((node) => node instanceof Element && matchesCss(node, selector));
  if (source) action?.departures.push({ event, source: /** @type {Element} */ (source) });
}

/** @param {Action['departures'][number]} departure @returns {'navigation' | 'window' | 'download' | undefined} */
function outcomeOf({ event, source }) {
  if (!source) return 'navigation';
  const isLink = source instanceof HTMLAnchorElement || source instanceof HTMLAreaElement;
  if (event.defaultPrevented || (isLink && !/^(https?|blob|data|about|file):/.test(source.href))) return undefined;
  if (isLink && hasAttribute(source, 'download')) return 'download';
  const [base] = querySelectorAll(document, 'base[target]');
  const target = getAttribute(source, 'target') ?? (base ? getAttribute(base, 'target') : null);
  if (event instanceof MouseEvent && (event.ctrlKey || event.metaKey || event.shiftKey)) return 'window';
  if (target?.toLowerCase() === '_blank') return 'window';
  const staysPut = isLink ? source.hash && source.href.split('#')[0] === location.href.split('#')[0] : getAttribute(source, 'method') === 'dialog';
  const inThisWindow = !target || ['_self', '_top', '_parent'].includes(target);
  return inThisWindow && !staysPut && !action?.routed ? 'navigation' : undefined;
}

/** @param {Action} current */
export function takeDepartures(current) {
  const outcomes = current.departures.splice(0).map(outcomeOf);
  const count = (/** @type {string} */ kind) => outcomes.filter((outcome) => outcome === kind).length;
  const popups = current.popups.splice(0).filter((popup) => !popup?.closed);
  return { leaving: count('navigation') > 0, newWindows: count('window') + popups.length, newDownloads: count('download') };
}

export function hookDepartures() {
  /** @type {WeakSet<Window>} */
  const opened = new WeakSet();
  wrap(window, 'open', (call, args) => {
    const popup = call(...args);
    const isNew = !popup || (!opened.has(popup) && popup.top !== top);
    if (popup) opened.add(popup);
    if (isNew) currentCause()?.action.popups.push(popup);
    return popup;
  });
  // A link that is not in the document, the usual way to save a file, sends no click to the window.
  wrap(HTMLElement.prototype, 'click', (call, args, element) => {
    if (action && !element.isConnected) for (const listener of [onActivation, onPromptingClick]) listen(element, 'click', listener, { capture: true, once: true });
    return call(...args);
  });
  if (navigation) listen(navigation, 'currententrychange', () => action && (action.routed = true));
}
