// The page's half of filling fields and choosing options. The keys themselves come from the service.

import { dispatchEdits, focusedElement } from '../shared/elements.js';
import { hooks } from '../shared/hooks.js';
import { clearCaches } from './cache.js';
import { fillMethod, holdsTypedValue, isSecret, rawValue, shownValue } from './controls.js';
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
function acceptedValue(input, text) {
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
  if (element instanceof HTMLElement || element instanceof SVGElement) element.focus({ preventScroll: true });
  clearCaches();
  const focused = focusedElement();
  return encloses(element, focused) ? null : notReady('refused', `${mention(element)} did not take the focus`);
}

/**
 * Focuses a field with the caret at its end, unless it has the focus and so a caret already.
 * @param {Element} element
 */
export function focusForTyping(element) {
  if (focusedElement() === element) return null;
  const refused = takeFocus(element);
  if (refused) return refused;
  if (isEditingHost(element)) {
    getSelection()?.selectAllChildren(element);
    getSelection()?.collapseToEnd();
  } else if (holdsTypedValue(element) && element.selectionStart !== null) element.setSelectionRange(element.value.length, element.value.length);
  else if (isInput(element) && element.value && fillMethod(element) === 'type') {
    // Email and number fields have no selection API, but a new value moves the caret to the end.
    const { value } = element;
    setValueSilently(element, '');
    setValueSilently(element, value);
  }
  return null;
}

/** @type {WeakMap<Element, string>} Kept here, since it may be a password. */
const valueBeforeFill = new WeakMap();

/**
 * Focuses a field and, unless appending, selects its content so that what comes next replaces it.
 * @param {Element} field
 * @param {{text: string, append: boolean}} fill
 * @returns {NotReady | {type: boolean, keys: string[]}} Whether to type the text, and keys to press first.
 */
export function beginFill(field, { text, append }) {
  const method = fillMethod(field);
  if (method === 'script') return notReady('needsScript', mention(field));
  if (isInput(field) && /[\r\n]/.test(text)) return notReady('badValue', 'a one-line field takes no line break; press Enter with send_keys');
  const checked = isInput(field) && (method === 'step' || (field.type === 'number' && !append)) ? acceptedValue(field, text) : '';
  if (typeof checked !== 'string') return checked;
  const refused = append ? focusForTyping(field) : takeFocus(field);
  if (refused) return refused;
  const before = rawValue(field) ?? '';
  valueBeforeFill.set(field, before);
  if (method === 'step' && isInput(field)) return { type: false, keys: checked === before ? [] : stepTo(field, checked) };
  if (append) return { type: true, keys: [] };
  if (holdsTypedValue(field)) field.select();
  else getSelection()?.selectAllChildren(field);
  // Keystrokes take far longer than one trusted edit, and without a listener no script can tell them apart.
  const asOneEdit = text !== '' && holdsTypedValue(field) && !hooks.hearsTyping(field);
  if (asOneEdit && document.execCommand('insertText', false, text)) return { type: false, keys: [] };
  const clears = text === '' && (before !== '' || (isInput(field) && field.validity.badInput));
  return { type: text !== '', keys: clears ? ['Backspace'] : [] };
}

/**
 * @param {HTMLInputElement} input
 * @param {string} value
 */
function stepTo(input, value) {
  const correct = () => input.value !== value && setValueSilently(input, value);
  if (value === '') return relayKeys(input, ['Backspace'], () => setValueSilently(input, ''));
  let upFirst = true;
  if (input.type === 'range') {
    setValueSilently(input, input.max || '100');
    upFirst = input.value !== value;
  }
  setValueSilently(input, value);
  return relayKeys(input, upFirst ? ['ArrowUp', 'ArrowDown'] : ['ArrowDown', 'ArrowUp'], correct);
}

/**
 * @param {Element} field
 * @param {string} text
 */
export function fillByScript(field, text) {
  const value = isInput(field) && (VALUE_FORMATS.has(field.type) || field.type === 'range') ? acceptedValue(field, text) : text;
  if (typeof value !== 'string') return value;
  valueBeforeFill.set(field, rawValue(field) ?? '');
  if (isField(field)) setValueSilently(field, value);
  else field.textContent = value;
  dispatchEdits(field);
  return null;
}

/** Masks add punctuation and change case, which loses nothing. */
const withoutFormatting = (/** @type {string} */ text) => text.toLowerCase().replace(/[\s\p{P}\p{Sm}\p{Sc}]/gu, '');

/**
 * Reads a field back, and judges whether it holds what was filled in.
 * @param {Element} field
 * @param {{text: string, append: boolean}} fill
 */
export function endFill(field, { text, append }) {
  endKeyRelay();
  const [value, before] = [rawValue(field) ?? '', valueBeforeFill.get(field) ?? ''];
  valueBeforeFill.delete(field);
  let held;
  if (append && fillMethod(field) === 'type') held = text === '' || (value !== before && withoutFormatting(value).includes(withoutFormatting(text)));
  else if (value === text) held = true;
  else if (text === '') held = withoutFormatting(value) === '' || value !== before;
  else if (before !== '' && value === before + text) held = false;
  else if (isSecret(field)) held = false;
  else if (isInput(field) && fillMethod(field) === 'step') held = value === acceptedValue(field, text);
  else if (value !== '' && Number(value) === Number(text)) held = true;
  else held = value !== '' && withoutFormatting(value).includes(withoutFormatting(text)) && (value !== before || withoutFormatting(value) === withoutFormatting(text));
  const limit = holdsTypedValue(field) && field.maxLength >= 0 && value.length >= field.maxLength ? field.maxLength : undefined;
  return { value: shownValue(field) ?? '', held, limit };
}
