// What counts as a control, and the values of fields, with passwords kept back.

import { valueProperty } from '../shared/elements.js';
import { hooks } from '../shared/hooks.js';
import { getAttribute, getBoundingClientRect, hasAttribute, tagOf } from '../shared/natives.js';
import { memoized } from './cache.js';
import { editableText, takesText } from './editors.js';
import { isTiny } from './geometry.js';
import { checkedState, isEditingHost, isToggleInput, roleOf, WIDGET_ROLES } from './roles.js';
import { isSecret } from './secrets.js';
import { setOf, tidy } from './strings.js';
import { closestDrawn, drawnParent, isCustom, isField, isInput, isLabel, isOption, isTextArea, labelsOf } from './tree.js';
import { isLaidOut, styleOf } from './visibility.js';

export const REDACTED = '[redacted]';

const VALUELESS_INPUT_TYPES = setOf('button submit reset image checkbox radio');

/** @param {Element} element @returns {element is (HTMLInputElement | HTMLTextAreaElement) & {value: string}} */
export const holdsTypedValue = (element) => isTextArea(element) || (isInput(element) && !VALUELESS_INPUT_TYPES.has(element.type));

/** @type {(select: HTMLSelectElement) => string} */
export const selectedText = (select) => [...select.selectedOptions].map((option) => tidy(option.label)).join(', ');

/**
 * The live value, passwords included: for comparing inside the page only.
 * @param {Element} element
 * @returns {string | null} Null if it has none.
 */
export function rawValue(element) {
  if (element instanceof HTMLElement && element.isContentEditable && !isField(element)) {
    return editableText(element);
  }
  if (tagOf(element) === 'li') return ariaValue(element);
  return (isCustom(element) ? hooks.valueProperty(element) : valueProperty(element)) ?? ariaValue(element);
}

/** @param {Element} element */
function ariaValue(element) {
  return getAttribute(element, 'aria-valuetext') ?? getAttribute(element, 'aria-valuenow');
}

/** @param {Element} element */
export function shownValue(element) {
  const value = rawValue(element);
  return value && (isSecret(element) || isSecret(fieldOf(element))) ? REDACTED : value;
}

/**
 * A control by its tag or role.
 * @param {Element} element
 */
export function isWidget(element) {
  switch (tagOf(element)) {
    case 'button':
    case 'input':
    case 'select':
    case 'textarea':
    case 'summary':
    case 'option':
      return true;
    case 'a':
      if (hasAttribute(element, 'href')) return true;
      break;
    case 'video':
    case 'audio':
      return hasAttribute(element, 'controls');
    case 'body':
      return isEditingHost(element);
    default:
  }
  if (hasAttribute(element, 'role') && WIDGET_ROLES.has(roleOf(element))) return true;
  return hasAttribute(element, 'contenteditable') && isEditingHost(element);
}

const clickHandlerTest = memoized(() => hooks.clickHandlerTest());

/** @type {(element: Element) => boolean} */
export const hasClickHandler = (element) => clickHandlerTest(null)(element);

export const POINTING_CURSORS = setOf('pointer grab move');

/** A control by tag, role, cursor or handler. */
export function isClickable(/** @type {Element} */ element) {
  if (isWidget(element) || (isLabel(element) && element.control)) return true;
  const parent = drawnParent(element);
  if (!parent || element === document.body) return false;
  const { cursor } = styleOf(element);
  if (POINTING_CURSORS.has(cursor) && styleOf(parent).cursor !== cursor) return true;
  return hasClickHandler(element) && !fillsViewport(getBoundingClientRect(element), 0.5);
}

/** @type {(box: DOMRect, share: number) => boolean} */
export const fillsViewport = (box, share) => box.width * box.height >= innerWidth * innerHeight * share;

/**
 * The field that a label, a line of an editor or a wrapper around one field stands for; otherwise the element.
 * @param {Element} element
 * @returns {Element}
 */
export function fieldOf(element) {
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
export function faceOf(element) {
  if (!isInput(element) || !(isToggleInput(element) || element.type === 'file')) return element;
  const usable = isLaidOut(element) && !isTiny(getBoundingClientRect(element)) && styleOf(element).clip === 'auto';
  return usable ? element : (labelsOf(element).find(isLaidOut) ?? element);
}

const STEPPED_INPUT_TYPES = setOf('date time datetime-local month week range');

/**
 * How a field takes a value: typed, stepped to with arrow keys, or only from a script.
 * @param {Element} element
 * @returns {'type' | 'step' | 'script' | null}
 */
export function fillMethod(element) {
  if (isInput(element)) {
    if (STEPPED_INPUT_TYPES.has(element.type)) return 'step';
    if (element.type === 'color' || element.type === 'hidden') return 'script';
    return holdsTypedValue(element) && element.type !== 'file' ? 'type' : null;
  }
  return takesText(element) ? 'type' : null;
}
