// Choosing in a `select` element.

import { dispatchEdits } from '../shared/elements.js';
import { clearCaches } from './cache.js';
import { endKeyRelay, relayKeys, takeFocus } from './fields.js';
import { notReady } from './not-ready.js';
import { findOption, optionText } from './options.js';
import { commandKey, click, press, reach, SETTLE } from './procedures.js';
import { judgeOf, Trail } from './successor.js';
import { isDropdown, styleOf } from './visibility.js';
/** @import {Moves, Procedure} from './procedures.js' */

const isOpen = (/** @type {HTMLSelectElement} */ select) => CSS.supports('selector(:open)') && select.matches(':open');

/**
 * @param {HTMLSelectElement} original
 * @param {(string | HTMLOptionElement)[]} wanted Labels, values or the options themselves.
 * @param {boolean} byScript
 * @returns {Procedure}
 */
export function chooseInSelect(original, wanted, byScript) {
  const trail = new Trail(original);
  let select = original;
  /** @type {string[]} */
  let chosen = [];
  let undoPreset = () => {};
  /** If the key did not arrive, the page has heard of no change, and so there must be none. */
  const endPreset = () => {
    endKeyRelay();
    undoPreset();
  };

  /** Options may still be on their way, and may come in a new `select`. @returns {Moves<HTMLOptionElement[]>} */
  async function* awaitOptions() {
    for (;;) {
      select = /** @type {HTMLSelectElement} */ (trail.find() ?? select);
      const found = wanted.map((each) => (typeof each === 'string' ? findOption([...select.options], each) : each));
      const missing = found.find((each) => 'outcome' in each);
      if (!missing) return [...select.options].filter((option) => found.includes(option));
      yield missing;
    }
  }

  /**
   * A customised list is drawn in the page, and its options take the focus.
   * @param {HTMLOptionElement} option
   * @returns {Moves}
   */
  async function* pickInPage(option) {
    if (!isOpen(select)) yield click(select);
    yield takeFocus(option) ?? { ...press('Enter'), outcome: chosen, last: true };
  }

  /**
   * Presets a closed list so that one key press chooses the option.
   * @param {HTMLOptionElement} option
   * @returns {Moves}
   */
  async function* stepTo(option) {
    while (styleOf(option).display === 'none') yield notReady('hidden', `the option "${optionText(option)}"`);
    if (styleOf(select).appearance === 'base-select') return yield* pickInPage(option);
    if (isOpen(select)) {
      // An open list would take the key for itself. Escape might close a dialog too.
      select.blur();
      yield SETTLE;
    }
    const refused = takeFocus(select);
    if (refused) yield refused;
    if (option.selected) return;
    const [{ index }, before] = [option, select.selectedIndex];
    select.selectedIndex = index > 0 ? index - 1 : 1;
    undoPreset = () => (select.selectedIndex = before);
    const commit = () => {
      undoPreset = () => {};
      if (!option.selected) select.selectedIndex = index;
    };
    // On macOS the arrows open the list, but a letter moves to the next option that starts with it.
    const arrow = index > 0 ? 'ArrowDown' : 'ArrowUp';
    const key = navigator.platform.startsWith('Mac') ? ([...optionText(option)][0] ?? arrow) : arrow;
    try {
      yield { kind: 'press', keys: relayKeys(select, [key], commit), outcome: chosen, last: true };
    } finally {
      endPreset();
    }
  }

  /** @returns {Moves} */
  async function* moves() {
    if (!select.multiple && wanted.length !== 1) yield notReady('badValue', 'this list takes exactly one option');
    if (!byScript && !isOpen(select)) yield reach(select);
    const picks = yield* awaitOptions();
    chosen = picks.map(optionText);
    if (byScript) {
      for (const option of select.options) option.selected = picks.includes(option);
      dispatchEdits(select);
      clearCaches();
      yield { ...SETTLE, outcome: chosen, last: true };
    } else if (isDropdown(select)) {
      yield* stepTo(picks[0]);
    } else {
      const differing = (/** @type {HTMLOptionElement[]} */ all) => [...select.options].filter((option) => all.includes(option) !== option.selected);
      // Each click may redraw the list.
      for (let left = select.multiple ? differing(picks).length : 1; left > 0; left--) {
        const now = yield* awaitOptions();
        const [option] = select.multiple ? differing(now) : now;
        if (option) yield { ...click(option, select.multiple ? commandKey() : undefined), ...(left === 1 && { outcome: chosen, last: true }) };
      }
    }
  }

  const judge = judgeOf(original, (list) => {
    const selected = [...list.selectedOptions].map(optionText);
    const held = selected.length === chosen.length && selected.every((label) => chosen.includes(label));
    return held ? { value: selected } : { failure: `did not keep the choice; it has ${JSON.stringify(selected)}`, data: { selected } };
  });
  return {
    moves: moves(),
    judge(again) {
      endPreset();
      return judge(again);
    },
  };
}
