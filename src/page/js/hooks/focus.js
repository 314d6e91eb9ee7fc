// Firefox has one focused window, so another task's input blurs this page. These listeners hide that: the page sees
// the focus events that it would see alone. The `change` that is replayed here is the one untrusted input event.

import { focusedElement } from '../shared/elements.js';
import { composedPath, dispatch, getRootNode, hasFocus, listen } from '../shared/natives.js';
import { isTextField } from './aim.js';

/** @type {EventTarget | null} A field whose `change` the browser fired early. */
let deferredChange = null;
/** @type {Set<string>} The events to hide when the window gets the focus back. */
const awaitedReturns = new Set();

/** @param {Event} event @returns {boolean} whether the window, and not the element, is losing the focus */
function isWindowLoss(event) {
  const target = composedPath(event)[0];
  const keepsFocus = target instanceof Element ? target === focusedElement() : window === top;
  return event.isTrusted && keepsFocus && !hasFocus(document);
}

/** @param {Event} event @param {string} type */
function returnKey(event, type) {
  const target = composedPath(event)[0];
  return `${type} ${target instanceof Element ? 'element' : target === window ? 'window' : 'document'}`;
}

function fireDeferredChange() {
  const field = deferredChange;
  deferredChange = null;
  if (field) dispatch(field, new Event('change', { bubbles: true }));
}

/** @param {Event} event */
function onChange(event) {
  const field = composedPath(event)[0];
  if (field === deferredChange) deferredChange = null;
  // Dates and times fire it with each key, and so never because the focus has gone.
  if (!isWindowLoss(event) || !isTextField(field) || /date|time/.test(Reflect.get(field, 'type'))) return;
  deferredChange = field;
  event.stopImmediatePropagation();
}

/** @param {Event} event */
function onFocusLoss(event) {
  if (isWindowLoss(event)) {
    awaitedReturns.add(returnKey(event, event.type === 'blur' ? 'focus' : 'focusin'));
    event.stopImmediatePropagation();
  } else if (event.isTrusted) fireDeferredChange();
}

/** @param {Event} event */
function onFocusGain(event) {
  const target = composedPath(event)[0];
  // `change` does not leave a shadow root.
  if (target instanceof Node && getRootNode(target) !== document) listen(getRootNode(target), 'change', onChange);
  if (event.isTrusted && awaitedReturns.delete(returnKey(event, event.type))) event.stopImmediatePropagation();
}

/** @param {KeyboardEvent} event */
function onEnter(event) {
  if (event.key === 'Enter' && deferredChange instanceof HTMLInputElement) fireDeferredChange();
}

export function listenForFocus() {
  listen(window, 'change', onChange);
  listen(window, 'keypress', onEnter);
  for (const type of ['blur', 'focusout']) listen(window, type, onFocusLoss);
  for (const type of ['focus', 'focusin']) listen(window, type, onFocusGain);
}
