// Choosing in a combobox or list box that a page draws itself.

import { elementAt, focusedElement } from '../shared/elements.js';
import { AriaList } from './aria-list.js';
import { clearCaches, framesDrawn } from './cache.js';
import { faceOf } from './controls.js';
import { takeFocus } from './fields.js';
import { centreOf } from './geometry.js';
import { notReady } from './not-ready.js';
import { findOption, optionText } from './options.js';
import { addingKey, click, press, reach, SETTLE } from './procedures.js';
import { reveal } from './scroll.js';
import { shortened, tidy } from './strings.js';
import { LOST } from './successor.js';
import { closestDrawn, drawnParent, encloses } from './tree.js';
import { boxOf, styleOf } from './visibility.js';
/** @import {Moves, Procedure, Verdict} from './procedures.js' */

/** The longest that one call scrolls through a list, in ms. */
const SCROLL_SLICE = 250;
/** How often an option is looked up again when the page redraws it before the click. */
const MAX_TRIES = 4;

/**
 * What to type to bring up an option. None is its very name, so that the name in the text box shows that it was chosen.
 * @param {string} name
 */
function filtersFor(name) {
  const otherCase = name === name.toLowerCase() ? name.toUpperCase() : name.toLowerCase();
  const shorter = [[...name].slice(0, -1).join(''), name.split(/[\s,(]/)[0]].filter((text) => text && text !== name);
  return [...new Set([...shorter, otherCase])];
}

class Choice {
  #list;
  #wanted;
  /** The text as it was given, if the field may keep it without an option. */
  #text;
  #byScript;
  /** The names of the options that were found for `wanted`. @type {string[]} */
  #names = [];
  #opened = false;
  /** Whether the control has been seen to keep `aria-expanded` up to date. */
  #tellsExpanded = false;
  /** The key to hold, in a list where a plain click replaces the selection. @type {string | undefined} */
  #modifier;
  /** @type {Verdict} */
  #verdict = LOST;
  #shownAtVerdict = '';

  /**
   * @param {Element} control
   * @param {{wanted: string[], byScript: boolean, orText: boolean}} request `orText` lets a search box keep text that is no option.
   */
  constructor(control, { wanted, byScript, orText }) {
    this.#list = new AriaList(control);
    this.#wanted = wanted.map(tidy).filter(Boolean);
    this.#text = orText && !/\p{Cc}/u.test(wanted[0]) ? wanted[0] : null;
    this.#byScript = byScript;
  }

  /** @returns {Moves} */
  async *moves() {
    const list = this.#list;
    list.options();
    if (list.standing && !list.multiple && this.#wanted.length !== 1) yield notReady('badValue', 'this list takes exactly one option');
    if (!this.#byScript && list.options().length === 0) yield reach(list.control);
    try {
      yield* this.#open();
      if (this.#wanted.length === 0) yield* this.#type('');
      if (yield* this.#addAll()) {
        yield* this.#removeOthers();
        yield* this.#close();
        yield* this.#confirm();
      } else yield* this.#keepText();
    } finally {
      yield* this.#close();
    }
    this.#shownAtVerdict = list.shownTexts().join('\n');
    // Enter may follow, to send the form.
    if (list.input && list.takesAnyText && !takeFocus(list.input)) yield { ...SETTLE, last: true };
  }

  /** @type {import('./procedures.js').Judge} */
  judge = (again) => {
    const list = this.#list;
    if ('failure' in this.#verdict || (again && !list.refresh())) return this.#verdict;
    if (list.standing) return this.#compare(list.chosen(this.#names));
    return list.shownTexts().join('\n') === this.#shownAtVerdict ? this.#verdict : this.#compare(list.shown(this.#names));
  };

  /**
   * @param {string[]} selected
   * @returns {Verdict}
   */
  #compare(selected) {
    const [list, names] = [this.#list, this.#names];
    if (selected.length === names.length && names.every((name) => selected.includes(name))) return { value: names };
    if (selected.length > 0) return { failure: `did not keep the choice; it has ${JSON.stringify(selected)}`, data: { selected } };
    if (!list.refresh()) return LOST;
    const saysNothing = list.shownTexts().length === 0 && !list.input && [...list.marks.values()].every((mark) => mark === undefined);
    return { failure: `does not show ${JSON.stringify(names)} as chosen`, uncertain: saysNothing, data: { selected } };
  }

  /** @returns {Moves} */
  async *#open() {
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
  async *#close() {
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
    if (!isOpen()) return;
    if (list.input && focusedElement() === document.body) takeFocus(list.input);
    // With no popup that says it is open, Escape would go on to close the dialog around the field.
    if (list.expanded) yield press('Escape');
    if (leave()) yield SETTLE;
    if (isOpen() && !list.input && encloses(list.control, elementAt(centreOf(boxOf(list.control))))) yield click(list.control);
    this.#opened = false;
  }

  /**
   * @param {string} text
   * @returns {Moves}
   */
  async *#type(text) {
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
  #pane() {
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
  async *#scan(found, sought) {
    const pane = this.#pane();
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
   * @returns {Moves<Element | null>}
   */
  async *#seek(text, patient) {
    const list = this.#list;
    const look = () => findOption(list.options(), text);
    const found = () => {
      const option = look();
      return !('outcome' in option) || option.state !== 'noOption';
    };
    const sought = JSON.stringify(shortened(text, 80));
    yield* this.#open();
    const scrolls = this.#pane() !== null;
    const asText = list.takesAnyText ? this.#text : null;
    let filters = list.filter && patient ? filtersFor(text) : [];
    if (asText !== null) filters = [filters[0], asText];
    // Some lists filter by something other than the names. The last filter stays while slow options are awaited.
    for (const filter of [...filters.slice(0, -1), ...(scrolls || !patient ? [''] : []), ...filters.slice(-1)]) {
      if (found()) break;
      yield* this.#type(filter);
      if (!found()) yield* this.#scan(found, sought);
    }
    for (;;) {
      const option = look();
      if (!('outcome' in option)) return option;
      if (!patient || asText !== null) return null;
      const advice = this.#text !== null && list.filter && option.state === 'noOption' ? ' (input_text types text that is no option)' : '';
      yield option.state === 'noOption' ? notReady('noOption', sought + advice, { options: [...list.marks.keys()].slice(0, 50) }) : option;
    }
  }

  /**
   * Clicks an option unless it is as wanted already.
   * @param {string} text
   * @param {boolean} wanted
   * @param {boolean} [completes] No other option is to be added.
   * @returns {Moves<string | null>} The option's name, or null if the list does not offer it.
   */
  async *#set(text, wanted, completes) {
    const list = this.#list;
    for (let tries = 1; ; tries++) {
      const option = yield* this.#seek(text, wanted);
      if (!option) return null;
      const name = optionText(option);
      if (list.chosen(wanted ? [] : this.#names, false).includes(name) === wanted) return name;
      if (this.#pane() && reveal(option, 'nearest')) await framesDrawn();
      clearCaches();
      const intact = option.isConnected && optionText(option) === name;
      const { folded } = list;
      const outcome = completes ? [...this.#names, name] : undefined;
      const clicked = intact && (yield { ...click(option, this.#modifier), outcome });
      // A name without letter case may have been typed in full. Then only the list's closing tells.
      if (clicked && list.typed === name && list.options().length === 0) list.typed = null;
      // A chip that is folded away may have been there, and then the click has removed it.
      const undone = clicked && tries === 1 && list.folded < folded && wanted;
      if ((clicked && !undone) || tries === MAX_TRIES) return name;
    }
  }

  /** @returns {Moves<boolean>} False if the text is no option. */
  async *#addAll() {
    const list = this.#list;
    for (const [position, text] of this.#wanted.entries()) {
      // A list may leave out what is chosen already.
      const hidden = !list.marks.has(text) && list.input && list.shownTexts().includes(text) && list.input.value !== text;
      if (hidden) list.marks.set(text, undefined);
      const name = hidden ? text : yield* this.#set(text, true, position === this.#wanted.length - 1);
      if (name === null) return false;
      if (!this.#names.includes(name)) this.#names.push(name);
    }
    if (list.multiple && list.standing && this.#names.some((name) => list.chosen(this.#names).includes(name))) {
      if (this.#missing().length > 0) this.#modifier = addingKey();
      for (const name of this.#missing()) yield* this.#set(name, true);
    }
    return true;
  }

  #missing() {
    const chosen = this.#list.chosen(this.#names);
    return this.#names.filter((name) => !chosen.includes(name));
  }

  /** @returns {Moves} */
  async *#removeOthers() {
    const list = this.#list;
    const others = () => list.chosen(this.#names, false).filter((name) => !this.#names.includes(name));
    if (this.#missing().length > 0) return;
    if (list.multiple) {
      // Options that are filtered out or not drawn may be chosen too.
      if (list.options().length > 0) yield* this.#type('');
      yield* this.#scan(() => list.options().length === 0, 'to unselect');
    }
    let restores = false;
    for (const name of others()) {
      if ((yield* this.#set(name, false)) !== null) {
        if (!list.standing || !list.multiple || (this.#missing().length === 0 && !others().includes(name))) continue;
        // The click replaced the selection.
        this.#modifier = addingKey();
        for (const lost of this.#missing()) yield* this.#set(lost, true);
        yield* this.#set(name, false);
      } else {
        restores = true;
        yield* this.#eraseChip(name);
      }
    }
    if (restores) for (const name of this.#missing()) yield* this.#set(name, true);
  }

  /**
   * Backspace in an empty filter removes the last chip, so the ones after this one go too.
   * @param {string} name
   * @returns {Moves}
   */
  async *#eraseChip(name) {
    const list = this.#list;
    yield* this.#type('');
    const texts = () => new Set([...list.shownTexts(), ...list.shown(this.#names, false)]);
    for (let before = Infinity; texts().has(name) && texts().size < before; ) {
      before = texts().size;
      if (!list.input || takeFocus(list.input)) return;
      yield press('Backspace');
      for (const [each, mark] of list.marks) if (mark) list.marks.set(each, undefined);
    }
  }

  /** @returns {Moves} */
  async *#confirm() {
    const [list, names] = [this.#list, this.#names];
    const shown = list.standing ? list.chosen(names) : list.shown(names);
    this.#verdict = this.#compare(shown);
    const contradicted = shown.some((name) => !names.includes(name));
    const mayHoldMore = list.multiple && (names.length === 0 || list.folded > 0 || list.marked().some((name) => !names.includes(name)));
    const settled = 'value' in this.#verdict && !mayHoldMore;
    if (settled || contradicted || list.standing || (list.input && !list.multiple)) return;
    // The field shows a summary, or nothing: the marks of the reopened list tell.
    const count = list.folded && list.folded + shown.length;
    for (const name of list.marks.keys()) list.marks.set(name, undefined);
    yield* this.#open();
    if (list.multiple) yield* this.#scan(() => list.options().length === 0, 'to read back');
    list.options();
    this.#verdict = this.#compare(list.multiple ? list.chosen(names) : list.marked());
    if (count > names.length) this.#verdict = { failure: `has ${count} options chosen, and does not say which`, uncertain: true };
  }

  /** @returns {Moves} */
  async *#keepText() {
    const [list, text] = [this.#list, this.#text ?? ''];
    yield* this.#type(text);
    yield* this.#close();
    list.typed = null;
    const value = list.input?.value;
    this.#verdict = value === text ? { value: [text] } : { failure: `has no option ${JSON.stringify(text)}, and did not keep it as text`, data: { value } };
  }
}

/**
 * @param {Element} control
 * @param {{wanted: string[], byScript: boolean, orText: boolean}} request
 * @returns {Procedure}
 */
export function chooseInAriaList(control, request) {
  const choice = new Choice(control, request);
  return { moves: choice.moves(), judge: choice.judge };
}
