// Brings up the options of a list that a page draws itself, by opening, filtering and scrolling it, and closes it again.

import { elementAt, focusedElement } from '../shared/elements.js';
import { framesDrawn } from './cache.js';
import { faceOf } from './controls.js';
import { takeFocus } from './fields.js';
import { centreOf } from './geometry.js';
import { notReady } from './not-ready.js';
import { findOption } from './options.js';
import { click, press, reach, SETTLE } from './procedures.js';
import { shortened } from './strings.js';
import { closestDrawn, drawnParent, encloses } from './tree.js';
import { boxOf, styleOf } from './visibility.js';
/** @import {AriaList} from './aria-list.js' */
/** @import {Moves} from './procedures.js' */

/** The longest that one call scrolls through a list, in ms. */
const SCROLL_SLICE = 250;

/**
 * What to type to bring up an option. None is its very name, so that the name in the text box shows that it was chosen.
 * @param {string} name
 */
function filtersFor(name) {
  const otherCase = name === name.toLowerCase() ? name.toUpperCase() : name.toLowerCase();
  const shorter = [[...name].slice(0, -1).join(''), name.split(/[\s,(]/)[0]].filter((text) => text && text !== name);
  return [...new Set([...shorter, otherCase])];
}

export class Popup {
  #list;
  #byScript;
  #opened = false;
  /** Whether the control has been seen to keep `aria-expanded` up to date. */
  #tellsExpanded = false;

  /**
   * @param {AriaList} list
   * @param {boolean} byScript
   */
  constructor(list, byScript) {
    this.#list = list;
    this.#byScript = byScript;
  }

  /** Waits until the control could be used. An open list may cover it. @returns {Moves} */
  async *reach() {
    if (!this.#byScript && this.#list.options().length === 0) yield reach(this.#list.control);
  }

  /** @returns {Moves} */
  async *open() {
    const list = this.#list;
    const wasShown = list.options().length > 0;
    // Several fields may share one popup, which is then open for another.
    const saysClosed = !this.#opened && !list.expanded && list.control.hasAttribute('aria-expanded');
    if ((wasShown && !saysClosed) || list.standing || !list.refresh()) return;
    const isOpen = () => {
      this.#tellsExpanded ||= list.expanded;
      return list.options().length > 0 || (list.expanded && list.filter !== null);
    };
    const face = faceOf(list.control);
    this.#opened = true;
    const wasExpanded = list.expanded;
    list.expectOptions();
    // A click beside a text box might land on the cross of a chip.
    const { input } = list;
    const byKey = input === list.control && !this.#byScript && (face !== input || elementAt(centreOf(boxOf(input))) !== input);
    if (!byKey) yield click(list.control);
    if (!isOpen() && list.input && !takeFocus(list.input)) yield press('ArrowDown');
    // The first click may have closed a popup that was open, and could not be told from other lists.
    if (!isOpen() && list.refresh() && (byKey || wasShown || (wasExpanded && !list.expanded))) {
      list.expectOptions();
      yield click(list.control);
    }
  }

  /** Leaves the field, since that is when many show what they really hold. @returns {Moves} */
  async *close() {
    const list = this.#list;
    if (list.standing || !list.refresh()) return;
    const isOpen = () => list.options().length > 0 && (list.expanded || (this.#opened && !this.#tellsExpanded));
    const leave = () => {
      const { input } = list;
      const focused = input !== null && focusedElement() === input;
      if (focused) input.blur();
      return focused;
    };
    if (leave()) yield SETTLE;
    if (isOpen() && !list.input && encloses(list.control, elementAt(centreOf(boxOf(list.control))))) yield click(list.control);
    if (!isOpen()) return void (this.#opened = false);
    if (list.input && focusedElement() === document.body) takeFocus(list.input);
    // With no popup that says it is open, Escape would go on to close the dialog around the field.
    if (list.expanded) yield press('Escape');
    if (leave()) yield SETTLE;
    this.#opened = false;
  }

  /**
   * @param {string} text
   * @returns {Moves}
   */
  async *type(text) {
    const { filter } = this.#list;
    if (!filter || filter.value === text) return;
    const refused = takeFocus(filter);
    if (refused) yield refused;
    this.#list.expectOptions();
    this.#list.typed = text;
    filter.select();
    yield text ? { kind: 'type', text } : press('Backspace');
    // The field may have completed the text by itself.
    this.#list.typed = filter.value;
  }

  /** The pane in which the options scroll. */
  pane() {
    const list = this.#list;
    const [option] = list.options();
    const scrolls = (/** @type {Element} */ each) => styleOf(each).overflowY !== 'visible' && each.scrollHeight - each.clientHeight > boxOf(option).height;
    const pane = option && closestDrawn(drawnParent(option), scrolls);
    return pane && (pane === list.control || !encloses(pane, list.control)) ? pane : null;
  }

  /**
   * Scrolls through a list that may draw only a part of its options, until `found`.
   * @param {() => boolean} found
   * @param {string} sought
   * @returns {Moves}
   */
  async *scan(found, sought) {
    const pane = this.pane();
    if (!pane) return;
    const drawnHeight = this.#list.options().reduce((sum, option) => sum + boxOf(option).height, 0);
    // With all options drawn, only the end can bring more.
    let top = drawnHeight > pane.scrollHeight * 0.8 ? pane.scrollHeight : 0;
    for (let sliceEnd = performance.now() + SCROLL_SLICE; !found(); top += Math.max(pane.clientHeight, 20)) {
      const height = pane.scrollHeight;
      pane.scrollTo({ top, behavior: 'instant' });
      await framesDrawn();
      if (top + pane.clientHeight >= height) {
        if (!found()) yield SETTLE;
        if (found() || pane.scrollHeight <= height) return;
        top = pane.scrollTop;
      }
      if (performance.now() < sliceEnd) continue;
      yield notReady('noOption', `${sought} in the part of the list that there was time to scroll through`, { options: [...this.#list.marks.keys()].slice(0, 50) });
      sliceEnd = performance.now() + SCROLL_SLICE;
    }
  }

  /**
   * Brings an option up, by opening, filtering or scrolling the list.
   * @param {string} text
   * @param {boolean} patient Whether to wait for it, and fail if it does not come.
   * @param {string | null} given The text as it was given, if a field that takes any text may keep it.
   * @returns {Moves<Element | null>}
   */
  async *seek(text, patient, given) {
    const list = this.#list;
    const look = () => findOption(list.options(), text);
    const found = () => {
      const option = look();
      return !('outcome' in option) || option.state !== 'noOption';
    };
    const sought = JSON.stringify(shortened(text, 80));
    yield* this.open();
    const scrolls = this.pane() !== null;
    const asText = list.takesAnyText ? given : null;
    let filters = list.filter && patient ? filtersFor(text) : [];
    if (asText !== null) filters = [filters[0], asText];
    // Some lists filter by something other than the names. The last filter stays while slow options are awaited.
    for (const filter of [...filters.slice(0, -1), ...(scrolls || !patient ? [''] : []), ...filters.slice(-1)]) {
      if (found()) break;
      yield* this.type(filter);
      if (!found()) yield* this.scan(found, sought);
    }
    for (;;) {
      const option = look();
      if (!('outcome' in option)) return option;
      if (!patient || asText !== null) return null;
      const advice = given !== null && list.filter && option.state === 'noOption' ? ' (input_text types text that is no option)' : '';
      yield option.state === 'noOption' ? notReady('noOption', sought + advice, { options: [...list.marks.keys()].slice(0, 50) }) : option;
    }
  }
}
