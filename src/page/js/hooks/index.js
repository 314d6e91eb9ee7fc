// Puts the hooks in place, and serves the service's calls and those of the isolated world.

import { answer } from '../shared/answer.js';
import { builtins } from '../shared/builtins.js';
import { CONNECT_EVENT, openChannel } from '../shared/channel.js';
import { dispatchEdits, pageTitle, selectIn, valueProperty } from '../shared/elements.js';
import { composedPath, listen, matchesCss, native, queryDescendants, querySelectorAll, shadowRootOf, unlisten } from '../shared/natives.js';
import { scriptsDisabled } from '../shared/timers.js';
import { aimedElement, describeFocus, scrollPane } from './aim.js';
import { action } from './causes.js';
import { hookClipboard, offerClipboard } from './clipboard.js';
import { cspViolations, documentId, hookConsole, hookDialogs, takeLines } from './console.js';
import { hookDepartures } from './departures.js';
import { awaitDocument, hookRedirects, navigation, pageUrl } from './document.js';
import { aimAtFocus, closeOtherGates, copiedFrom, countTurnedAway, listenAtGate, resetGate, rule, setGuarded, takeAimedFocus } from './gate.js';
import { clickHandlerTest, hookListeners, positionsOf } from './listeners.js';
import { hookPrompts } from './prompts.js';
import { hookRendering, stopObserving } from './rendering.js';
import { beginAction, listenToWindow, openLoad, settleAction } from './settle.js';
import { leaveTrace } from './trace.js';
import { requestState, traffic } from './traffic.js';
import { hookMessages, hookRequests, hookStorageAndMedia, hookTimers } from './work.js';

/** @type {Record<string, any>} */
const libraries = {
  hooks: {
    begin: beginAction,
    settle: settleAction,
    awaitDocument,
    requestState,
    historyPlace: () => ({ document: documentId, url: location.href, entry: navigation?.currentEntry?.key }),
    describeFocus,
    scrollPane,
    takeLines,
    countTurnedAway,
    offerClipboard,
    aimedElement: (/** @type {{point: Point | null}} */ { point }) => aimedElement(point),
    describePage: () => ({ url: pageUrl(), title: pageTitle() }),
  },
};

let hookedDocument = document;
/** @type {ReturnType<typeof openChannel> | undefined} */
let askIsolated;

/** A popup or frame keeps the window of its first, blank document for the next one. */
function renew() {
  // `document.open()` erases the window's listeners.
  listen(window, CONNECT_EVENT, onConnect);
  if (hookedDocument !== document) {
    hookedDocument = document;
    resetGate();
    stopObserving();
    listenToWindow();
    if (!action) openLoad();
  }
  return true;
}

/** What a library may call in either world. */
const services = {
  renew,
  begin: beginAction,
  settle: settleAction,
  setGuarded,
  rule,
  aimAtFocus,
  takeAimedFocus,
  copiedFrom,
  closeOtherGates,
  leaveTrace,
  valueProperty,
  hasShadowHosts: () => selectIn(document, '*').some(shadowRootOf),
  cspViolations: () => cspViolations,
};

/** @param {{submitter: HTMLElement}} event */
function onConnect({ submitter }) {
  askIsolated = openChannel(submitter, 'page', { ...services, clickHandlerPositions: () => positionsOf(document, clickHandlerTest()) });
}

export const installedHooks = {
  ...services,
  libraries,
  builtins,
  native,
  scriptsDisabled,
  listen,
  /** For the libraries that come into this world after the page's scripts. */
  dom: { composedPath, dispatchEdits, matchesCss, queryDescendants, querySelectorAll, unlisten },
  traffic,
  clickHandlerTest,
  parse: JSON.parse,
  /** @type {(handle: number) => Element | null | undefined} The DOM library's element, in whichever world that runs. */
  node: (handle) => (libraries.dom ? libraries.dom.node(handle) : askIsolated?.('node', handle)),
  /** @type {typeof answer} */
  run(call, maxChars) {
    renew();
    return answer(call, maxChars);
  },
};

Object.defineProperty(window, 'tabwire.hooks', { value: installedHooks });
resetGate();
listenAtGate();
hookListeners();
hookTimers();
hookRequests();
hookMessages();
hookStorageAndMedia();
hookRendering();
hookDepartures();
hookRedirects();
hookClipboard();
hookConsole();
hookDialogs();
hookPrompts();
listenToWindow();
openLoad();
renew();
