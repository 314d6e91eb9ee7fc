// The options of `select` elements and of ARIA lists.

import { keepBest, MAX_CANDIDATES } from './choose.js';
import { nameOf } from './names.js';
import { notReady } from './not-ready.js';
import { ariaState, isDisabled, roleOf } from './roles.js';
import { shortened, textMatcher, tidy } from './strings.js';
import { isInput, isOption, isSelect, referencedBy } from './tree.js';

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
export const optionText = (option) => (isOption(option) ? tidy(option.label || option.value) : nameOf(option) || tidy(option.textContent ?? ''));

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
export function findOption(options, wanted) {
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
