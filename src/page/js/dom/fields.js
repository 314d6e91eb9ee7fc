// The page's half of filling fields and choosing options. The keys themselves come from the service.

const STEPPED_INPUT_TYPES = setOf('date time datetime-local month week range');

const VALUE_FORMATS = mapOf('date:2031-12-25 time:13:45 datetime-local:2031-12-25T13:45 month:2031-12 week:2031-W52 color:#ff8800');

/**
 * How a field takes a value: typed, stepped to with arrow keys, or only from a script.
 * @param {Element} element
 * @returns {'type' | 'step' | 'script' | null}
 */
function fillMethod(element) {
  if (isInput(element)) {
    if (STEPPED_INPUT_TYPES.has(element.type)) return 'step';
    if (element.type === 'color' || element.type === 'hidden') return 'script';
    return holdsTypedValue(element) && element.type !== 'file' ? 'type' : null;
  }
  return isTextArea(element) || (element instanceof HTMLElement && element.isContentEditable) ? 'type' : null;
}

/**
 * Sets the value past any setter on the element itself, by which frameworks tell their own writes from a person's.
 * @param {Element} element
 * @param {string} value
 */
function setValueSilently(element, value) {
  Reflect.set(Object.getPrototypeOf(element), 'value', value, element);
}

/**
 * The value as this input would hold it, or a miss if it would drop or change it.
 * @param {HTMLInputElement} input
 * @param {string} text
 * @returns {string | Miss}
 */
function acceptedValue(input, text) {
  const probe = document.createElement('input');
  for (const name of ['type', 'min', 'max', 'step']) if (input.hasAttribute(name)) probe.setAttribute(name, attr(input, name));
  const wanted = text.trim();
  probe.value = wanted;
  if (input.type === 'range') {
    if (wanted !== '' && Number(probe.value) === Number(wanted)) return probe.value;
    return miss('badValue', `the slider takes ${input.min || 0} to ${input.max || 100} in steps of ${input.step || 1}`);
  }
  const kept = input.type === 'color' ? probe.value === wanted.toLowerCase() : probe.value !== '' || wanted === '';
  return kept ? probe.value : miss('badValue', `a ${input.type} field takes a value such as ${VALUE_FORMATS.get(input.type) ?? 12.5}`);
}

/** @type {AbortController | undefined} */
let keyRelay;

/**
 * Lets arrow keys commit a value that they could not reach in one press. The field is preset and stepped away and
 * back; the page sees only the browser's own `input` and `change` for the last press.
 * @param {Element} field
 * @param {string[]} keys
 * @param {() => void} correct Runs before the page hears of the change.
 */
function relayKeys(field, keys, correct) {
  keyRelay?.abort();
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
      if (source === window || (type === 'change' && source !== document)) pageHooks().listen(source, type, filter, { capture: true, signal: relay.signal });
    }
  }
  return keys;
}

/**
 * @param {Element} element
 * @returns {Miss | null}
 */
function takeFocus(element) {
  if (element instanceof HTMLElement || element instanceof SVGElement) element.focus({ preventScroll: true });
  forgetPage();
  const focused = focusedElement();
  return encloses(element, focused) ? null : miss('refused', `${mention(element)} did not take the focus`);
}

/**
 * Focuses a field with the caret at its end, unless it has the focus and so a caret already.
 * @param {Element} element
 */
function focusForTyping(element) {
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

/**
 * Whether no script could tell one trusted edit from the keystrokes, which take far longer.
 * @param {Element} field
 */
function isUnheard(field) {
  /** @type {EventTarget[]} */
  const path = [window, document];
  closestDrawn(field, (ancestor) => !path.push(ancestor));
  return holdsTypedValue(field) && !pageHooks().hearsTyping(path);
}

/** @type {WeakMap<Element, string>} Kept here, since it may be a password. */
const valueBeforeFill = new WeakMap();

/**
 * Focuses a field and, unless appending, selects its content so that what comes next replaces it.
 * @param {Element} field
 * @param {{text: string, append: boolean}} fill
 * @returns {Miss | {type: boolean, keys: string[]}} Whether to type the text, and keys to press first.
 */
function beginFill(field, { text, append }) {
  const method = fillMethod(field);
  if (method === 'script') return miss('needsScript', mention(field));
  if (isInput(field) && /[\r\n]/.test(text)) return miss('badValue', 'a one-line field takes no line break; press Enter with send_keys');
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
  if (text !== '' && isUnheard(field) && document.execCommand('insertText', false, text)) return { type: false, keys: [] };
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
 * @param {string[]} types
 */
function announce(field, ...types) {
  for (const type of types) field.dispatchEvent(new Event(type, { bubbles: true, composed: type === 'input' }));
}

/**
 * @param {Element} field
 * @param {string} text
 */
function fillByScript(field, text) {
  const value = isInput(field) && (VALUE_FORMATS.has(field.type) || field.type === 'range') ? acceptedValue(field, text) : text;
  if (typeof value !== 'string') return value;
  valueBeforeFill.set(field, rawValue(field) ?? '');
  if (isField(field)) setValueSilently(field, value);
  else field.textContent = value;
  announce(field, 'input', 'change');
  return null;
}

/** Masks add punctuation and change case, which loses nothing. */
const essenceOf = (/** @type {string} */ text) => text.toLowerCase().replace(/[\s\p{P}\p{Sm}\p{Sc}]/gu, '');

/**
 * Reads a field back, and judges whether it holds what was filled in.
 * @param {Element} field
 * @param {{text: string, append: boolean}} fill
 */
function endFill(field, { text, append }) {
  keyRelay?.abort();
  const [value, before] = [rawValue(field) ?? '', valueBeforeFill.get(field) ?? ''];
  valueBeforeFill.delete(field);
  let held;
  if (append && fillMethod(field) === 'type') held = text === '' || (value !== before && essenceOf(value).includes(essenceOf(text)));
  else if (value === text) held = true;
  else if (text === '') held = essenceOf(value) === '' || value !== before;
  else if (before !== '' && value === before + text) held = false;
  else if (isSecret(field)) held = false;
  else if (isInput(field) && fillMethod(field) === 'step') held = value === acceptedValue(field, text);
  else if (value !== '' && Number(value) === Number(text)) held = true;
  else held = value !== '' && essenceOf(value).includes(essenceOf(text)) && (value !== before || essenceOf(value) === essenceOf(text));
  const limit = holdsTypedValue(field) && field.maxLength >= 0 && value.length >= field.maxLength ? field.maxLength : undefined;
  return { value: shownValue(field) ?? '', held, limit };
}
