// The focus, the caret, and the values that are set by script or committed with arrow keys.

import { dispatchEdits, focusedElement } from '../shared/elements.js';
import { hooks } from '../shared/hooks.js';
import { clearCaches } from './cache.js';
import { faceOf, fillMethod, holdsTypedValue } from './controls.js';
import { mention } from './describe.js';
import { notReady } from './not-ready.js';
import { isEditingHost } from './roles.js';
import { mapOf } from './strings.js';
import { attr, encloses, isField, isInput, rootOf } from './tree.js';

const VALUE_FORMATS = mapOf('date:2031-12-25 time:13:45 datetime-local:2031-12-25T13:45 month:2031-12 week:2031-W52 color:#ff8800');

/**
 * Sets the value past any setter on the element itself, by which frameworks tell their own writes from a person's.
 * @param {Element} element
 * @param {string} value
 */
function setValueSilently(element, value) {
  Reflect.set(Object.getPrototypeOf(element), 'value', value, element);
}

/**
 * The value as this input would hold it, or `NotReady` if it would drop or change it.
 * @param {HTMLInputElement} input
 * @param {string} text
 * @returns {string | NotReady}
 */
export function acceptedValue(input, text) {
  const probe = document.createElement('input');
  for (const name of ['type', 'min', 'max', 'step']) if (input.hasAttribute(name)) probe.setAttribute(name, attr(input, name));
  const wanted = text.trim();
  probe.value = wanted;
  if (input.type === 'range') {
    if (wanted !== '' && Number(probe.value) === Number(wanted)) return probe.value;
    return notReady('badValue', `the slider takes ${input.min || 0} to ${input.max || 100} in steps of ${input.step || 1}`);
  }
  const kept = input.type === 'color' ? probe.value === wanted.toLowerCase() : probe.value !== '' || wanted === '';
  return kept ? probe.value : notReady('badValue', `a ${input.type} field takes a value such as ${VALUE_FORMATS.get(input.type) ?? 12.5}`);
}

/** @type {AbortController | undefined} */
let keyRelay;

export const endKeyRelay = () => keyRelay?.abort();

/**
 * Lets arrow keys commit a value that they could not reach in one press. The field is preset and stepped away and
 * back; the page sees only the browser's own `input` and `change` for the last press.
 * @param {Element} field
 * @param {string[]} keys
 * @param {() => void} correct Runs before the page hears of the change.
 */
export function relayKeys(field, keys, correct) {
  endKeyRelay();
  const relay = new AbortController();
  keyRelay = relay;
  let pressed = 0;
  const filter = (/** @type {Event} */ event) => {
    if (!event.isTrusted || event.composedPath()[0] !== field) return;
    if (event.type === 'keydown') pressed++;
    if (event.type.startsWith('key') || pressed < keys.length) event.stopImmediatePropagation();
    else if (event.type === 'input') correct();
    if (event.type === 'keyup' && pressed >= keys.length) relay.abort();
  };
  // `change` does not leave a shadow root.
  for (const source of new Set([window, rootOf(field)])) {
    for (const type of ['keydown', 'keypress', 'keyup', 'input', 'change']) {
      if (source === window || (type === 'change' && source !== document)) hooks.listen(source, type, filter, { capture: true, signal: relay.signal });
    }
  }
  return keys;
}

/**
 * @param {Element} element
 * @returns {NotReady | null}
 */
export function takeFocus(element) {
  // Firefox gives the focus of a document in design mode only to its window.
  if (element === document.body && document.designMode === 'on') window.focus();
  if (element instanceof HTMLElement || element instanceof SVGElement) element.focus({ preventScroll: true });
  clearCaches();
  hooks.aimAtFocus();
  return encloses(element, focusedElement()) ? null : notReady('refused', `${mention(element)} did not take the focus`);
}

/** @param {Element} field */
export function caretToEnd(field) {
  if (isEditingHost(field)) {
    getSelection()?.selectAllChildren(field);
    getSelection()?.collapseToEnd();
  } else if (holdsTypedValue(field) && field.selectionStart !== null) field.setSelectionRange(field.value.length, field.value.length);
  else if (isInput(field) && field.value && fillMethod(field) === 'type') {
    // Email and number fields have no selection API, but a new value moves the caret to the end.
    const { value } = field;
    setValueSilently(field, '');
    setValueSilently(field, value);
  }
}

/**
 * Focuses a field with the caret at its end, unless it has the focus and so a caret already.
 * @param {Element} element
 */
export function focusForTyping(element) {
  const hadFocus = focusedElement() === element;
  const refused = takeFocus(element);
  if (!refused && !hadFocus) caretToEnd(element);
  return refused;
}

/**
 * @param {HTMLInputElement} input
 * @param {string} value
 */
export function stepTo(input, value) {
  const correct = () => input.value !== value && setValueSilently(input, value);
  if (value === '') return relayKeys(input, ['Backspace'], () => setValueSilently(input, ''));
  let upFirst = true;
  if (input.type === 'range') {
    setValueSilently(input, input.max || '100');
    upFirst = input.value !== value;
  }
  setValueSilently(input, value);
  const keys = relayKeys(input, upFirst ? ['ArrowUp', 'ArrowDown'] : ['ArrowDown', 'ArrowUp'], correct);
  // A slider that the page draws may commit its value only after keys that it has heard itself.
  return faceOf(input) === input ? keys : [...keys, ...keys];
}

/**
 * @param {Element} field
 * @param {string} text
 */
export function fillByScript(field, text) {
  const value = isInput(field) && (VALUE_FORMATS.has(field.type) || field.type === 'range') ? acceptedValue(field, text) : text;
  if (typeof value !== 'string') return value;
  if (isField(field)) setValueSilently(field, value);
  else field.textContent = value;
  dispatchEdits(field);
  return null;
}
