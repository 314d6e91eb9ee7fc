// Firefox has one focused window, so another task's input blurs this page. These listeners hide that: the page sees
// the focus events that it would see alone. The `change` that is replayed here is the one untrusted input event.

/** @type {EventTarget | null} A field whose `change` the browser fired early. */
let owedChange = null;
/** @type {Set<string>} The events to hide when the window gets the focus back. */
const awaitedReturns = new Set();

/** @param {Event} event @returns {boolean} whether the window, and not the element, is losing the focus */
function isWindowLoss(event) {
  const target = event.composedPath()[0];
  const keepsFocus = target instanceof Element ? target === focusedElement() : window === top;
  return event.isTrusted && keepsFocus && !document.hasFocus();
}

/** @param {Event} event @param {string} type */
function returnKey(event, type) {
  const target = event.composedPath()[0];
  return `${type} ${target instanceof Element ? 'element' : target === window ? 'window' : 'document'}`;
}

function payChange() {
  const field = owedChange;
  owedChange = null;
  field?.dispatchEvent(new Event('change', { bubbles: true }));
}

/** @param {Event} event */
function onChange(event) {
  const field = event.composedPath()[0];
  if (field === owedChange) owedChange = null;
  if (!isWindowLoss(event) || !isTextField(field)) return;
  owedChange = field;
  event.stopImmediatePropagation();
}

/** @param {Event} event */
function onFocusLoss(event) {
  if (isWindowLoss(event)) {
    awaitedReturns.add(returnKey(event, event.type === 'blur' ? 'focus' : 'focusin'));
    event.stopImmediatePropagation();
  } else if (event.isTrusted) payChange();
}

/** @param {Event} event */
function onFocusGain(event) {
  const target = event.composedPath()[0];
  // `change` does not leave a shadow root.
  if (target instanceof Node && target.getRootNode() !== document) listen(target.getRootNode(), 'change', onChange);
  if (event.isTrusted && awaitedReturns.delete(returnKey(event, event.type))) event.stopImmediatePropagation();
}

/** @param {KeyboardEvent} event */
function onEnter(event) {
  if (event.key === 'Enter' && owedChange instanceof HTMLInputElement) payChange();
}

function listenForFocus() {
  listen(window, 'change', onChange);
  listen(window, 'keypress', onEnter);
  for (const type of ['blur', 'focusout']) listen(window, type, onFocusLoss);
  for (const type of ['focus', 'focusin']) listen(window, type, onFocusGain);
}
