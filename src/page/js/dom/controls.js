// What counts as a control, and the values of fields, with passwords kept back.

const REDACTED = '[redacted]';

const VALUELESS_INPUT_TYPES = setOf('button submit reset image checkbox radio');

/** @type {WeakSet<Element>} Remembered, because a "show password" button turns the field into plain text. */
const secretFields = new WeakSet();

/** @param {Element} element */
function isSecret(element) {
  if (isInput(element) && (element.type === 'password' || /-password\b/i.test(attr(element, 'autocomplete')))) {
    secretFields.add(element);
  }
  return secretFields.has(element);
}

new MutationObserver((changes) => {
  for (const { target, oldValue } of changes) if (oldValue?.toLowerCase() === 'password' && isElement(target)) secretFields.add(target);
}).observe(document, { subtree: true, attributeFilter: ['type'], attributeOldValue: true });

/** @param {Element} element @returns {element is (HTMLInputElement | HTMLTextAreaElement) & {value: string}} */
const holdsTypedValue = (element) => isTextArea(element) || (isInput(element) && !VALUELESS_INPUT_TYPES.has(element.type));

/** @type {(select: HTMLSelectElement) => string} */
const selectedText = (select) => [...select.selectedOptions].map((option) => tidy(option.label)).join(', ');

/**
 * The live value, passwords included: for comparing inside the page only.
 * @param {Element} element
 * @returns {string | null} Null if it has none.
 */
function rawValue(element) {
  if (element instanceof HTMLElement && element.isContentEditable && !isField(element)) {
    return element.innerText.replace(/\u00a0/g, ' ').replace(/\n$/, '');
  }
  const value = element.localName === 'li' ? undefined : Reflect.get(element, 'value');
  if (typeof value === 'string' || typeof value === 'number') return String(value);
  return element.getAttribute('aria-valuetext') ?? element.getAttribute('aria-valuenow');
}

/** @param {Element} element */
function shownValue(element) {
  const value = rawValue(element);
  return value && (isSecret(element) || isSecret(fieldOf(element))) ? REDACTED : value;
}

/**
 * A control by its tag or role.
 * @param {Element} element
 */
function isWidget(element) {
  switch (element.localName) {
    case 'button':
    case 'input':
    case 'select':
    case 'textarea':
    case 'summary':
    case 'option':
      return true;
    case 'a':
      if (element.hasAttribute('href')) return true;
      break;
    case 'video':
    case 'audio':
      return element.hasAttribute('controls');
    case 'body':
      return isEditingHost(element);
    default:
  }
  if (element.hasAttribute('role') && WIDGET_ROLES.has(roleOf(element))) return true;
  return element.hasAttribute('contenteditable') && isEditingHost(element);
}

/**
 * A test for click handlers. Hooks that arrive after the page's scripts miss their listeners, so the records of
 * jQuery and D3 count too.
 * @returns {(element: Element) => boolean}
 */
function clickHandlerTest() {
  const hooks = pageHooks();
  const jQueryData = Reflect.get(window, 'jQuery')?._data;
  const usesD3 = 'd3' in window;
  return (element) => {
    const { onclick, onmousedown } = /** @type {HTMLElement} */ (element);
    if (onclick || onmousedown || hooks.hasClickListener(element)) return true;
    if (usesD3 && ('__onclick' in element || Reflect.get(element, '__on')?.some((/** @type {Event} */ on) => on.type === 'click'))) return true;
    const events = jQueryData?.(element, 'events');
    return Boolean(events && (events.click ?? events.mousedown ?? events.dblclick));
  };
}

const POINTING_CURSORS = setOf('pointer grab move');

/** A control by tag, role, cursor or handler. */
function isClickable(/** @type {Element} */ element) {
  if (isWidget(element) || (isLabel(element) && element.control)) return true;
  const parent = drawnParent(element);
  if (!parent || element === document.body) return false;
  const { cursor } = styleOf(element);
  if (POINTING_CURSORS.has(cursor) && styleOf(parent).cursor !== cursor) return true;
  return clickHandlerTest()(element) && !fillsViewport(element.getBoundingClientRect(), 0.5);
}

/** @type {(box: DOMRect, share: number) => boolean} */
const fillsViewport = (box, share) => box.width * box.height >= innerWidth * innerHeight * share;

/**
 * The field that a label, a line of an editor or a wrapper around one field stands for; otherwise the element.
 * @param {Element} element
 * @returns {Element}
 */
function fieldOf(element) {
  if (isField(element) || isOption(element)) return element;
  if (element instanceof HTMLElement && element.isContentEditable) return closestDrawn(element, isEditingHost) ?? element;
  const owner = closestDrawn(element, (ancestor) => isWidget(ancestor) || isLabel(ancestor));
  if (owner && isLabel(owner) && owner.control) return owner.control;
  if (owner && checkedState(owner) !== null) return owner;
  const inner = (element.shadowRoot ?? element).querySelectorAll('input:not([type=hidden]), select, textarea');
  return inner.length === 1 && element !== document.body ? inner[0] : element;
}

/**
 * Where a person would click: the label, when it stands in for a hidden checkbox, radio button or file input.
 * @param {Element} element
 * @returns {Element}
 */
function faceOf(element) {
  if (!isInput(element) || !(isToggleInput(element) || element.type === 'file')) return element;
  const usable = isLaidOut(element) && !isSpeck(element.getBoundingClientRect()) && styleOf(element).clip === 'auto';
  return usable ? element : (labelsOf(element).find(isLaidOut) ?? element);
}
