// Notices that the action has asked for a navigation, a window or a download, before the browser reports it.

/** @param {Event} event */
function onUnload(event) {
  action?.departures.push({ event });
  pushLines();
  wake();
}

/** @param {Event} event a click or a submit */
function onActivation(event) {
  const selector = event.type === 'submit' ? 'form' : 'a[href], area[href]';
  const source = event.composedPath().find((node) => node instanceof Element && node.matches(selector));
  if (source) action?.departures.push({ event, source: /** @type {Element} */ (source) });
}

/** @param {Action['departures'][number]} departure @returns {'navigation' | 'window' | 'download' | undefined} */
function outcomeOf({ event, source }) {
  if (!source) return 'navigation';
  const isLink = source instanceof HTMLAnchorElement || source instanceof HTMLAreaElement;
  if (event.defaultPrevented || (isLink && !/^(https?|blob|data|about|file):/.test(source.href))) return undefined;
  if (isLink && source.hasAttribute('download')) return 'download';
  const target = source.getAttribute('target') ?? document.querySelector('base[target]')?.getAttribute('target');
  if (target?.toLowerCase() === '_blank') return 'window';
  const staysPut = isLink ? source.hash && source.href.split('#')[0] === location.href.split('#')[0] : source.getAttribute('method') === 'dialog';
  const inThisWindow = !target || ['_self', '_top', '_parent'].includes(target);
  return inThisWindow && !staysPut && !action?.routed ? 'navigation' : undefined;
}

/** @param {Action} current */
function takeDepartures(current) {
  const outcomes = current.departures.splice(0).map(outcomeOf);
  const count = (/** @type {string} */ kind) => outcomes.filter((outcome) => outcome === kind).length;
  const popups = current.popups.splice(0).filter((popup) => !popup?.closed);
  return { leaving: count('navigation') > 0, newWindows: count('window') + popups.length, newDownloads: count('download') };
}

function hookDepartures() {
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
    if (action && !element.isConnected) listen(element, 'click', onActivation, { once: true });
    return call(...args);
  });
  if (globals.navigation) listen(globals.navigation, 'currententrychange', () => action && (action.routed = true));
}
