// What kind of control an element is, and so which procedure sets it.

import { elementAt, focusedElement } from '../shared/elements.js';
import { chooseInAriaList } from './combobox.js';
import { fillMethod } from './controls.js';
import { mention } from './describe.js';
import { notReady } from './not-ready.js';
import { optionsOf } from './options.js';
import { press, start } from './procedures.js';
import { checkedState, roleOf } from './roles.js';
import { segmentsOf, setSegments } from './segments.js';
import { chooseInSelect } from './select.js';
import { setSlider } from './slider.js';
import { attr, closestDrawn, drawnParent, encloses, isField, isInput, isOption, isSelect } from './tree.js';
import { isRendered, styleOf } from './visibility.js';

const DRAWN_LISTS = '[role=combobox], [aria-haspopup=listbox]';
const MIN_CALENDAR_CELLS = 12;
const LIKE_A_DATE = /^.{0,30}(\d[-/.:]\d|\b\d{4}$)/;

/** @type {(element: Element) => boolean} */
const isSegmented = (element) => roleOf(element) === 'group' && segmentsOf(element).length > 1;

/**
 * The control that a person operates, where the element is its text box, or a hidden field that only carries its value.
 * @param {Element} element
 */
function controlOf(element) {
  if (!isField(element)) return element;
  const near = [drawnParent(element)];
  for (let depth = 1; depth < 3; depth++) near.push(near[depth - 1] && drawnParent(/** @type {Element} */ (near[depth - 1])));
  const carries = [element, ...near.slice(0, 2)].some((each) => each && attr(each, 'aria-hidden') === 'true');
  for (const ancestor of near) {
    if (!ancestor || ancestor === document.body) break;
    if (isSegmented(ancestor) && (carries || !isRendered(element))) return ancestor;
    const lists = carries ? [...ancestor.querySelectorAll(DRAWN_LISTS)].filter((list) => list !== element) : [];
    if (lists.length === 1 && ancestor.querySelectorAll(element.localName).length === 1) return lists[0];
  }
  return (fillMethod(element) === 'type' && closestDrawn(element, (each) => attr(each, 'role') === 'combobox')) || element;
}

/**
 * @param {Element} element
 * @param {string | null} text What it is to be set to, if that is no secret.
 * @returns {'text' | 'picker' | 'toggle' | 'list' | 'combobox' | 'value' | NotReady} A picker and a combobox take text too.
 */
export function fieldKind(element, text) {
  const control = controlOf(element);
  if (isSegmented(control)) return 'value';
  if (fillMethod(element) === 'type' && !(isInput(element) && element.list)) {
    const opensDialog = attr(element, 'aria-haspopup') === 'dialog';
    const readOnly = isField(element) && Reflect.get(element, 'readOnly');
    if (readOnly && optionsOf(control)) return 'list';
    const suggests = control !== element || attr(element, 'role') === 'combobox' || /^(list|both)$/.test(attr(element, 'aria-autocomplete'));
    if (suggests && isInput(element) && element.type !== 'password' && !opensDialog) return 'combobox';
    return isInput(element) && element.type === 'text' && (opensDialog || LIKE_A_DATE.test(text ?? '')) ? 'picker' : 'text';
  }
  if (fillMethod(element)) return 'text';
  if (checkedState(control) !== null) return 'toggle';
  if (/^(slider|spinbutton)$/.test(roleOf(control))) return 'value';
  return optionsOf(control) ? 'list' : notReady('notEditable', mention(element));
}

/**
 * Starts to make exactly the wanted options the chosen ones.
 * @param {Element} element A list, or with no `wanted` an option of a `select`.
 * @param {{wanted: string[] | null, byScript: boolean, orText: boolean}} request
 */
export function beginChoice(element, { wanted, byScript, orText }) {
  const select = isOption(element) && element.closest('select');
  if (select && !wanted) return start(chooseInSelect(select, [element], byScript));
  const control = select || (byScript && isSelect(element) ? element : controlOf(element));
  if (isSelect(control)) return start(chooseInSelect(control, wanted ?? [], byScript));
  if (isInput(control) && control.list) return notReady('badValue', 'the field only suggests values; fill it with input_text');
  if (!optionsOf(control) && !control.hasAttribute('aria-autocomplete')) return notReady('notList', mention(element));
  return start(chooseInAriaList(control, { wanted: wanted ?? [], byScript, orText }));
}

/**
 * Starts to set a slider, or a field of segments.
 * @param {Element} element
 * @param {string} text
 */
export function beginValue(element, text) {
  const control = controlOf(element);
  return start(isSegmented(control) ? setSegments(control, text) : setSlider(control, text));
}

/**
 * Leaves a field that has opened a calendar or a clock. Such a field takes its text only then, and its popup covers others.
 * @param {Element} field
 * @returns {import('./procedures.js').Moves}
 */
async function* leavePicker(field) {
  const { left, top, bottom } = field.getBoundingClientRect();
  const floats = (/** @type {Element} */ each) => /absolute|fixed/.test(styleOf(each).position) && !encloses(each, field);
  const cellsIn = (/** @type {Element} */ layer) => [...layer.querySelectorAll('*')].filter((each) => !each.firstElementChild && /^\s*\S{1,4}\s*$/.test(each.textContent ?? ''));
  const isCalendar = (/** @type {Element} */ each) => floats(each) && cellsIn(each).length >= MIN_CALENDAR_CELLS;
  const hasPopup = attr(field, 'aria-expanded') === 'true' || [bottom + 30, top - 30].some((y) => closestDrawn(elementAt({ x: left + 20, y }), isCalendar));
  if (!hasPopup || focusedElement() !== field) return;
  yield press('Tab');
  // The next field may have a popup too.
  const next = focusedElement();
  if (next instanceof HTMLElement) next.blur();
}

/** The field's text is read back by the caller. @type {(field: Element) => object} */
export const beginLeaving = (field) => start({ moves: leavePicker(field), judge: () => ({ value: true }) });
