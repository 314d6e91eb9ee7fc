// What counts as a control, and the values of fields, with passwords kept back.

import { hasEditContext, valueProperty } from '../shared/elements.js';
import { hooks } from '../shared/hooks.js';
import { getAttribute, getBoundingClientRect, hasAttribute, matchesCss, tagOf } from '../shared/natives.js';
import { memoized } from './cache.js';
import { editableText, surfaceOf, takesText } from './editors.js';
import { isTiny } from './geometry.js';
import { checkedState, isEditingHost, isLink, isTextHost, isToggleInput, roleOf, WIDGET_ROLES } from './roles.js';
import { isSecret } from './secrets.js';
import { setOf, tidy } from './strings.js';
import { closestDrawn, drawnParent, isCustom, isField, isInput, isLabel, isOption, isTextArea, labelsOf, selectAll } from './tree.js';
import { isLaidOut, isRendered, styleOf } from './visibility.js';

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
  // An unseen input's buffer holds only the text around the caret.
  if (hasEditContext(element) && !surfaceOf(element)) return Reflect.get(element, 'editContext').text;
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
    case 'area':
      if (isLink(element)) return true;
      break;
    case 'video':
    case 'audio':
      return hasAttribute(element, 'controls');
    case 'body':
      return isEditingHost(element);
    default:
  }
  if (hasAttribute(element, 'role') && WIDGET_ROLES.has(roleOf(element))) return true;
  return isTextHost(element);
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
  if (element === document.body || /^(listbox|slider)$/.test(roleOf(element))) return element;
  const content = element.shadowRoot ?? element;
  const inner = [...content.querySelectorAll('input:not([type=hidden]), select, textarea')];
  const drawn = inner.some(isRendered) || isWidget(element) ? [] : content.querySelectorAll(ARIA_FIELDS);
  if (drawn.length === 1) return drawn[0];
  return inner.length === 1 ? inner[0] : element;
}

const ARIA_FIELDS = '[role=combobox], [role=listbox], [role=slider], [role=switch], [role=checkbox]';

/** Inputs that pages keep for the keyboard, inside a control that they draw themselves. */
const DRAWN_OVER = 'input:is([type=range], [role=combobox], [role=switch]), [role=combobox] input';

/**
 * The drawn control around an input that is there for the keyboard and for screen readers only.
 * @param {HTMLInputElement} input
 */
function wrapperOf(input) {
  const isClipped = (/** @type {Element | null | undefined} */ element) => {
    const box = element && getBoundingClientRect(element);
    return box && styleOf(element).display !== 'contents' && ((box.width <= 1 && box.height <= 1) || styleOf(element).clip !== 'auto' || styleOf(element).clipPath === 'inset(50%)');
  };
  if (!isRendered(input)) return null;
  const parent = drawnParent(input);
  const unseen = isTiny(getBoundingClientRect(input)) || (parent && styleOf(parent).opacity === '0') || [input, parent, parent && drawnParent(parent)].some(isClipped);
  const wrapper = unseen && closestDrawn(parent, (each) => !isTiny(getBoundingClientRect(each)) && !isClipped(each) && styleOf(each).opacity !== '0');
  if (!wrapper || wrapper === document.body || !isLaidOut(wrapper)) return null;
  const others = [...wrapper.querySelectorAll('input:not([type=hidden]), select, textarea')].filter((field) => field !== input && !field.matches('[type=range]'));
  return others.some(isLaidOut) ? null : wrapper;
}

/**
 * Where a person would click: the label or the drawn control that stands in for a hidden input.
 * @param {Element} element
 * @returns {Element}
 */
export function faceOf(element) {
  if (!isInput(element)) return element;
  if (isToggleInput(element) || element.type === 'file') {
    const usable = isLaidOut(element) && !isTiny(getBoundingClientRect(element)) && styleOf(element).clip === 'auto';
    const face = usable ? element : labelsOf(element).find(isLaidOut);
    if (face) return face;
  }
  return (matchesCss(element, DRAWN_OVER) && wrapperOf(element)) || element;
}

/** The hidden inputs that each wrapper stands in for, but for labels and controls, which are listed anyway. */
const inputsByWrapper = memoized(() => {
  /** @type {Map<Element, Element[]>} */
  const inputs = new Map();
  for (const input of selectAll(DRAWN_OVER)) {
    const face = faceOf(input);
    if (!isWidget(face) && !(isLabel(face) && face.control === input)) inputs.set(face, [...(inputs.get(face) ?? []), input]);
  }
  return inputs;
});

/** @type {(wrapper: Element) => Element[] | undefined} */
export const inputsBehind = (wrapper) => inputsByWrapper(null).get(wrapper);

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
