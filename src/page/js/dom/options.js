// The options of `select` elements and of ARIA lists.

import { dispatchEdits } from '../shared/elements.js';
import { keepBest, MAX_CANDIDATES } from './choose.js';
import { mention } from './describe.js';
import { endKeyRelay, relayKeys, takeFocus } from './fields.js';
import { nameOf } from './names.js';
import { notReady } from './not-ready.js';
import { elementsWithRole } from './query.js';
import { handleOf } from './registry.js';
import { ariaState, isDisabled, roleOf } from './roles.js';
import { shortened, textMatcher, tidy } from './strings.js';
import { attr, isInput, isOption, isSelect, referencedBy } from './tree.js';
import { isDropdown, isLaidOut, styleOf } from './visibility.js';

/**
 * @param {Element} element
 * @returns {Element[] | null} Null if it is no kind of list.
 */
export function optionsOf(element) {
  if (isSelect(element)) return [...element.options];
  if (isInput(element) && element.list) return [...element.list.options];
  const lists = [...referencedBy(element, 'aria-controls'), ...referencedBy(element, 'aria-owns'), element];
  const options = [...new Set(lists.flatMap((list) => [...list.querySelectorAll('[role=option]')]))];
  return options.length > 0 || /^(combobox|listbox)$/.test(roleOf(element)) || element.hasAttribute('aria-haspopup') ? options : null;
}

/** @type {(option: Element) => string} */
export const optionText = (option) => (isOption(option) ? tidy(option.label || option.value) : nameOf(option));

/** @param {Element} option */
export function optionRecord(option) {
  return {
    text: optionText(option),
    value: isOption(option) ? option.value : undefined,
    selected: ariaState(option, 'selected') === 'true',
    disabled: isDisabled(option),
  };
}

/**
 * The option with this label or, failing that, this value.
 * @param {Element[]} options
 * @param {string} wanted
 * @returns {Element | NotReady}
 */
function findOption(options, wanted) {
  const fitOf = textMatcher({ mode: 'equals', value: wanted });
  const byLabel = options.filter((option) => fitOf(optionText(option)));
  const named = byLabel.length > 0 ? byLabel : options.filter((option) => isOption(option) && option.value === wanted);
  const usable = keepBest(keepBest(named, (option) => fitOf(optionText(option))), (option) => !isDisabled(option));
  if (usable.length === 0) {
    return notReady('noOption', JSON.stringify(shortened(wanted, 80)), { options: options.slice(0, 50).map(optionText) });
  }
  if (new Set(usable.map((option) => optionRecord(option).value)).size > 1) {
    return notReady('ambiguous', `${usable.length} options`, { candidates: usable.slice(0, MAX_CANDIDATES).map(optionRecord) });
  }
  return isDisabled(usable[0]) ? notReady('disabled', `the option "${optionText(usable[0])}"`) : usable[0];
}

/**
 * Readies a closed list so that one key press chooses the option.
 * @param {HTMLSelectElement} select
 * @param {HTMLOptionElement} option
 * @returns {NotReady | {keys: string[]}}
 */
function stepToOption(select, option) {
  if (styleOf(option).display === 'none') return notReady('hidden', `the option "${optionText(option)}"`);
  const refused = takeFocus(select);
  if (refused || option.selected) return refused ?? { keys: [] };
  const { index } = option;
  select.selectedIndex = index > 0 ? index - 1 : 1;
  // On macOS the arrows open the list, but a letter moves to the next option that starts with it.
  const arrow = index > 0 ? 'ArrowDown' : 'ArrowUp';
  const key = navigator.platform.startsWith('Mac') ? ([...optionText(option)][0] ?? arrow) : arrow;
  return { keys: relayKeys(select, [key], () => option.selected || (select.selectedIndex = index)) };
}

/** An ARIA list whose options appear when it is clicked. */
export function isClosedPopup(/** @type {Element} */ element) {
  const options = optionsOf(element);
  if (!options) return notReady('notList', mention(element));
  if (isInput(element) && element.list) return notReady('badValue', 'the field only suggests values; fill it with input_text');
  return !isSelect(element) && attr(element, 'aria-expanded') !== 'true' && !options.some(isLaidOut);
}

/**
 * @param {Element} list
 * @returns {Element[]}
 */
function offeredOptions(list) {
  const options = optionsOf(list) ?? [];
  if (isSelect(list)) return options;
  // Not every popup is tied to its button.
  return (options.length > 0 ? options : elementsWithRole('option').filter((option) => !isOption(option))).filter(isLaidOut);
}

/**
 * @param {Element} list
 * @param {string[]} wanted
 */
export function hasOptions(list, wanted) {
  return wanted.map((text) => findOption(offeredOptions(list), text)).find((found) => !(found instanceof Element)) ?? null;
}

/**
 * Says how to make exactly the wanted options of a list the chosen ones.
 * @param {Element} element A list, or with no `wanted` the option itself.
 * @param {{wanted?: string[], byScript?: boolean}} choice
 * @returns {NotReady | {chosen: string[], keys?: string[], clicks?: number[], modifier?: string}}
 */
export function planChoice(element, { wanted, byScript }) {
  const list = (isOption(element) && element.closest('select')) || element;
  const options = offeredOptions(list);
  /** @type {Element[]} */
  const picks = [];
  for (const found of wanted?.map((text) => findOption(options, text)) ?? [element]) {
    if (!(found instanceof Element)) return found;
    picks.push(found);
  }
  const chosen = options.filter((option) => picks.includes(option)).map(optionText);
  const multiple = isSelect(list) ? list.multiple : attr(list, 'aria-multiselectable') === 'true';
  if (!multiple && picks.length !== 1) return notReady('badValue', 'this list takes exactly one option');
  const differing = options.filter((option) => picks.includes(option) !== optionRecord(option).selected);
  if (isSelect(list) && byScript) {
    for (const option of list.options) option.selected = picks.includes(option);
    dispatchEdits(list);
    return { chosen };
  }
  if (isSelect(list) && isDropdown(list) && isOption(picks[0])) {
    const step = stepToOption(list, picks[0]);
    return 'keys' in step ? { chosen, ...step } : step;
  }
  const modifier = multiple && isSelect(list) ? (navigator.platform.startsWith('Mac') ? 'Meta' : 'Control') : undefined;
  return { chosen, clicks: (multiple ? differing : picks).map(handleOf), modifier };
}

/**
 * The labels of the chosen options, or null where a list does not say.
 * @param {Element} element A list or one of its options.
 */
export function chosenOptions(element) {
  endKeyRelay();
  const select = element.closest('select');
  return select && [...select.selectedOptions].map(optionText);
}
