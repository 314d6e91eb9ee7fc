// Keeps the browser's own prompts from opening. No driver can answer them, and an open one swallows input or stops the
// page. Each ends as if a person had dismissed it, and is reported.

import { composedPath, dispatch, listen, matchesCss, whenSettled } from '../shared/natives.js';
import { action } from './causes.js';
import { recordPrompt } from './console.js';
import { navigation } from './document.js';
import { nextTask } from './schedule.js';
import { wrap } from './wrap.js';

const globals = /** @type {any} */ (window);

/** A URL for another program. */
const EXTERNAL_URL = /^(?!(https?|about|blob|data|file|filesystem|javascript|view-source|chrome[\w-]*|moz-extension):)[a-z][\w+.-]*:/i;

/** Calls that open a chooser: the interface that has them, their names, and the error that a dismissal gives. */
const CHOOSERS = [
  ['Window', ['showOpenFilePicker', 'showSaveFilePicker', 'showDirectoryPicker'], 'AbortError'],
  ['MediaDevices', ['getDisplayMedia'], 'NotAllowedError'],
  ['Navigator', ['share'], 'AbortError'],
  ['PaymentRequest', ['show'], 'AbortError'],
  ['Bluetooth', ['requestDevice'], 'NotFoundError'],
  ['USB', ['requestDevice'], 'NotFoundError'],
  ['Serial', ['requestPort'], 'NotFoundError'],
];

/** In a Chrome that was joined, what its owner does between commands is left alone. */
const isUnattended = () => navigator.webdriver || action !== null;

/** @param {string} kind @param {string} message @param {unknown} errorName */
async function dismissed(kind, message, errorName) {
  recordPrompt(kind, message);
  throw new DOMException('The prompt was dismissed.', String(errorName));
}

/** @param {any} node @returns {node is HTMLInputElement} */
const isFileInput = (node) => node instanceof HTMLInputElement && node.type === 'file';

/** @param {HTMLInputElement} input */
function dismissFileChooser(input) {
  recordPrompt('fileChooser', 'use upload_file to choose a file');
  whenSettled(nextTask(), () => dispatch(input, new Event('cancel', { bubbles: true })));
}

/** @param {Event} click as it begins its way to its target */
export function onPromptingClick(click) {
  const path = composedPath(click);
  const link = /** @type {HTMLAnchorElement | undefined} */ (path.find((node) => node instanceof HTMLElement && matchesCss(node, 'a[href], area[href]')));
  const input = isFileInput(path[0]) && action ? path[0] : null;
  const isExternal = () => link && EXTERNAL_URL.test(link.href) && !link.isContentEditable;
  if (!input && !(isExternal() && isUnattended())) return;
  const decide = (/** @type {Event} */ event) => {
    if (event !== click || click.defaultPrevented) return;
    if (!input && !isExternal()) return;
    if (event.currentTarget !== path.at(-1) && !event.cancelBubble && event.bubbles) return;
    click.preventDefault();
    if (input) dismissFileChooser(input);
    else recordPrompt('externalProtocol', link?.href ?? '');
  };
  // The page's handlers have their say first, and any of them may be the last to hear of the click.
  for (const node of path) listen(node, 'click', decide, { once: true });
}

function hookPermissions() {
  const denied = (/** @type {string} */ name) => recordPrompt('permission', name);
  for (const name of ['getCurrentPosition', 'watchPosition']) {
    wrap(globals.Geolocation?.prototype, name, (call, [onPosition, onError, ...rest]) => {
      const onFailure = (/** @type {GeolocationPositionError} */ error) => {
        if (error.code === error.PERMISSION_DENIED) denied('geolocation');
        onError?.(error);
      };
      return call(onPosition, onFailure, ...rest);
    });
  }
  wrap(globals.Notification, 'requestPermission', (call, args) =>
    whenSettled(call(...args), (answer) => {
      if (answer !== 'granted') denied('notifications');
      return answer;
    }),
  );
  wrap(globals.MediaDevices?.prototype, 'getUserMedia', (call, args) =>
    whenSettled(call(...args), (stream) => stream, (error) => {
      if (error?.name === 'NotAllowedError') denied(args[0]?.video ? 'camera' : 'microphone');
      throw error;
    }),
  );
}

export function hookPrompts() {
  wrap(window, 'print', (call) => {
    if (!isUnattended()) return call();
    recordPrompt('print', 'use pdf to print the page');
    for (const type of ['beforeprint', 'afterprint']) dispatch(window, new Event(type));
  });
  wrap(HTMLInputElement.prototype, 'showPicker', (call, _, input) => (isFileInput(input) && action ? dismissFileChooser(input) : call()));
  for (const [type, names, errorName] of CHOOSERS) {
    const owner = type === 'Window' ? window : globals[String(type)]?.prototype;
    for (const name of names) {
      wrap(owner, name, (call, args) => (isUnattended() ? dismissed(owner === window ? 'fileChooser' : 'permission', name, errorName) : call(...args)));
    }
  }
  for (const name of ['create', 'get']) {
    wrap(globals.CredentialsContainer?.prototype, name, (call, args) => {
      // A conditional request only waits behind a field's suggestions.
      const asks = args[0]?.publicKey && args[0].mediation !== 'conditional' && isUnattended();
      return asks ? dismissed('permission', 'passkey', 'NotAllowedError') : call(...args);
    });
  }
  wrap(window, 'open', (call, args) => {
    const url = String(args[0]);
    if (!EXTERNAL_URL.test(url) || !isUnattended()) return call(...args);
    recordPrompt('externalProtocol', url);
    return null;
  });
  hookPermissions();
  if (!navigation) return;
  listen(navigation, 'navigate', (event) => {
    if (!EXTERNAL_URL.test(event.destination.url) || !event.cancelable || !isUnattended()) return;
    event.preventDefault();
    recordPrompt('externalProtocol', event.destination.url);
  }, {});
}
