// Choosing in a combobox or list box that a page draws itself.

import { AriaList } from './aria-list.js';
import { clearCaches, framesDrawn } from './cache.js';
import { takeFocus } from './fields.js';
import { notReady } from './not-ready.js';
import { optionText } from './options.js';
import { Popup } from './popup.js';
import { commandKey, click, press, SETTLE } from './procedures.js';
import { reveal } from './scroll.js';
import { tidy } from './strings.js';
import { LOST } from './successor.js';
/** @import {Moves, Procedure, Verdict} from './procedures.js' */

/** How often an option is looked up again when the page redraws it before the click. */
const MAX_TRIES = 4;

class Choice {
  #list;
  #wanted;
  /** The text as it was given, if the field may keep it without an option. */
  #text;
  #popup;
  /** The names of the options that were found for `wanted`. @type {string[]} */
  #names = [];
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
    this.#popup = new Popup(this.#list, byScript);
  }

  /** @returns {Moves} */
  async *moves() {
    const list = this.#list;
    list.options();
    if (list.standing && !list.multiple && this.#wanted.length !== 1) yield notReady('badValue', 'this list takes exactly one option');
    yield* this.#popup.reach();
    try {
      yield* this.#popup.open();
      if (this.#wanted.length === 0) yield* this.#popup.type('');
      if (yield* this.#addAll()) {
        yield* this.#removeOthers();
        yield* this.#popup.close();
        yield* this.#confirm();
      } else yield* this.#keepText();
    } finally {
      yield* this.#popup.close();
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
      const option = yield* this.#popup.seek(text, wanted, this.#text);
      if (!option) return null;
      const name = optionText(option);
      if (list.chosen(wanted ? [] : this.#names, false).includes(name) === wanted) return name;
      if (this.#popup.pane() && reveal(option, 'nearest')) await framesDrawn();
      clearCaches();
      const intact = option.isConnected && optionText(option) === name;
      if (list.filter?.value === name) list.typed = name;
      const { folded } = list;
      const outcome = completes ? [...this.#names, name] : undefined;
      const clicked = intact && (yield { ...click(option, this.#modifier), outcome });
      // The name may have been in the text box already. Then only the list's closing tells.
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
      if (this.#missing().length > 0) this.#modifier = commandKey();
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
      if (list.options().length > 0) yield* this.#popup.type('');
      yield* this.#popup.scan(() => list.options().length === 0, 'to unselect');
    }
    let restores = false;
    for (const name of others()) {
      if ((yield* this.#set(name, false)) !== null) {
        if (!list.standing || !list.multiple || (this.#missing().length === 0 && !others().includes(name))) continue;
        // The click replaced the selection.
        this.#modifier = commandKey();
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
    yield* this.#popup.type('');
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
    yield* this.#popup.open();
    if (list.multiple) yield* this.#popup.scan(() => list.options().length === 0, 'to read back');
    list.options();
    this.#verdict = this.#compare(list.multiple ? list.chosen(names) : list.marked());
    if (count > names.length) this.#verdict = { failure: `has ${count} options chosen, and does not say which`, uncertain: true };
  }

  /** @returns {Moves} */
  async *#keepText() {
    const [list, text] = [this.#list, this.#text ?? ''];
    yield* this.#popup.type(text);
    yield* this.#popup.close();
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
