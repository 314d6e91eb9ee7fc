// Puts the hooks in place, and runs the service's calls into the page libraries.

const CLICK_EVENTS = new Set(['click', 'dblclick', 'mousedown', 'mouseup', 'pointerdown', 'pointerup']);
/** @type {WeakSet<object>} */
const clickable = new WeakSet();

/** The events by which a page could tell keystrokes from one edit. */
const TYPING_EVENTS = ['keydown', 'keypress', 'keyup', 'beforeinput', 'textInput', 'input', 'selectionchange'];
let listensToTyping = !trackedFromStart;

/** @param {unknown} value @returns {string} */
function toJson(value) {
  // Old libraries give arrays a `toJSON` that encodes them twice.
  const legacy = Object.getOwnPropertyDescriptor(Array.prototype, 'toJSON');
  if (legacy) Reflect.deleteProperty(Array.prototype, 'toJSON');
  try {
    return stringifyJson(value) ?? 'null';
  } finally {
    if (legacy) Reflect.defineProperty(Array.prototype, 'toJSON', legacy);
  }
}

/** @type {{directive: string, blockedUrl: string}[]} */
const cspViolations = [];

/** @param {SecurityPolicyViolationEvent} event */
function onViolation({ effectiveDirective, blockedURI }) {
  if (cspViolations.push({ directive: String(effectiveDirective), blockedUrl: bareUrl(blockedURI) }) > 200) cspViolations.shift();
}

/** Called again before each action, since `document.open()` erases the window's listeners. */
function listenToWindow() {
  listen(window, 'error', onError);
  listen(window, 'unhandledrejection', onRejection);
  listen(window, 'pagehide', pushLines);
  listen(window, 'securitypolicyviolation', onViolation);
  listen(window, 'load', wake);
  for (const type of ['input', 'change']) listen(window, type, onEdit);
  for (const type of ['scroll', 'scrollend']) listen(window, type, onScroll);
  for (const type of ['click', 'submit']) listen(window, type, onActivation);
  if ('mozInnerScreenX' in window) listenForFocus();
}

/** @type {Record<string, Record<string, (args: any) => unknown>>} */
const libraries = {
  hooks: {
    begin: beginAction,
    settle: settleAction,
    awaitDocument,
    requestState,
    historyPlace: () => ({ document: documentId, url: location.href, entry: globals.navigation?.currentEntry?.key }),
    describeFocus,
    scrollPane,
    takeLines,
    aimedElement: ({ point }) => aimedElement(point),
    insertText: ({ text }) => document.execCommand('insertText', false, text),
    describePage: () => ({ url: pageUrl(), title: String(document.title).slice(0, 2000) }),
  },
};

let hookedDocument = document;

/** A popup or frame keeps the window of its first, blank document for the next one. */
function renew() {
  if (hookedDocument === document) return;
  hookedDocument = document;
  stopObserving();
  listenToWindow();
  if (!action) openLoad();
}

const installedHooks = {
  renew,
  native,
  libraries,
  cspViolations,
  traffic,
  hasClickListener: (/** @type {EventTarget} */ target) => clickable.has(target),
  /** @param {any[]} path the targets that a field's events pass */
  hearsTyping: (path) => listensToTyping || path.some((target) => TYPING_EVENTS.some((type) => target[`on${type}`])),
  listen,
  parse: parseJson,
  /**
   * @param {() => unknown} call
   * @param {number} longest
   * @returns {Promise<string>} `=` and the result, `!` and an exception, or `#` and the length of an oversized result
   */
  async run(call, longest) {
    try {
      renew();
      const json = toJson(await call());
      return json.length > longest ? `#${json.length}` : `=${json}`;
    } catch (error) {
      return `!${toJson(formatLine([error]))}`;
    }
  },
};

Object.defineProperty(window, Symbol.for('tabwire.hooks'), { value: installedHooks });
wrap(EventTarget.prototype, 'addEventListener', (call, args, target) => {
  if (CLICK_EVENTS.has(args[0]) && target instanceof Element) clickable.add(target);
  listensToTyping ||= TYPING_EVENTS.includes(args[0]);
  return call(...args);
});
hookTimers();
hookRequests();
hookMessages();
hookStorageAndMedia();
hookRendering();
hookDepartures();
hookRedirects();
hookConsole();
hookDialogs();
listenToWindow();
openLoad();
