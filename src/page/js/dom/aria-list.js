// Reads a list that a page draws itself: which options are its own, and what it shows as chosen.

import { focusedElement } from '../shared/elements.js';
import { faceOf, fillMethod } from './controls.js';
import { nameOf } from './names.js';
import { alludesTo, namedBy } from './option-text.js';
import { optionText } from './options.js';
import { roleOf } from './roles.js';
import { tidy } from './strings.js';
import { Trail } from './successor.js';
import { attr, closestDrawn, drawnParent, eachDrawnChild, encloses, isElement, isInput, isLabel, isTextArea, labelsOf, referencedBy, selectAll, shadowHosts } from './tree.js';
import { boxOf, isLaidOut, isRendered, isVisible, styleOf } from './visibility.js';

const OPTIONS = '[role=option], [role=menuitemradio], [role=menuitemcheckbox], [role=menuitem], [role=treeitem]';
const LISTS = '[role=listbox], [role=menu], [role=tree]';
const FIELDS = 'input:not([type=hidden], [aria-hidden=true]), select, textarea, [role=combobox]';
/** What may stand inside or beside a control without being its value. */
const NO_VALUE = `${OPTIONS}, ${LISTS}, label, legend, script, style, [aria-hidden=true], [aria-live], [role=alert], [role=status], [role=log], output`;
/** The height of a field with a few lines of chips, in pixels. */
const MAX_FIELD_HEIGHT = 160;
/** "+2" stands for chips that are folded away. */
const FOLDED = /^\+\s*(\d+)\s*(?:\.{3}|…|more)?$/;

/** @typedef {{text: string, holder: Element}} Piece A run of shown text. */

/** @type {(element: Element) => Element[]} */
const tiedTo = (element) => [...referencedBy(element, 'aria-controls'), ...referencedBy(element, 'aria-owns')];

/** With shadow trees, options may be slotted into their list. @type {(list: Element, css: string) => Element[]} */
const drawnIn = (list, css) => (shadowHosts(document).length > 0 ? selectAll(css).filter((each) => encloses(list, each)) : [...list.querySelectorAll(css)]);

/** @param {Element | null} element @returns {element is HTMLInputElement | HTMLTextAreaElement} */
const isTextBox = (element) => element !== null && (isInput(element) || isTextArea(element)) && fillMethod(element) === 'type';

/**
 * @param {Element} root
 * @param {(element: Element) => boolean} skips
 * @returns {Piece[]}
 */
function piecesIn(root, skips) {
  /** @type {Piece[]} */
  const pieces = [];
  let text = '';
  eachDrawnChild(root, (child) => {
    if (child.nodeType === Node.TEXT_NODE) text += child.nodeValue;
    else if (isElement(child) && !skips(child) && isRendered(child)) pieces.push(...piecesIn(child, skips));
  });
  return tidy(text) ? [{ text: tidy(text), holder: root }, ...pieces] : pieces;
}

/** @param {Element} option @returns {boolean | undefined} */
function markOf(option) {
  const marks = [attr(option, 'aria-checked'), attr(option, 'aria-selected')].filter(Boolean);
  const box = option.querySelector('input[type=checkbox]');
  if (box && isInput(box)) return box.checked;
  return marks.length > 0 ? marks[0] === 'true' : undefined;
}

export class AriaList {
  #trail;
  /** What surrounded the control, for when it leaves the page. @type {Element[]} */
  #ancestors = [];
  /** The options that were on the page before this list was asked to show its own. @type {Set<Element>} */
  #foreign = new Set();
  /** Lists that are not tied to the control, but answered it. @type {Set<Element>} */
  #adopted = new Set();
  #asked = false;
  #textsBefore;
  /** Each option seen so far, and whether it was marked as selected. @type {Map<string, boolean | undefined>} */
  marks = new Map();
  /** Whether the list has shown that it takes several options. */
  multiple = false;
  /** What was typed to filter it, which is no evidence of a choice. @type {string | null} */
  typed = null;

  /** @param {Element} control */
  constructor(control) {
    this.control = control;
    this.#trail = new Trail(control);
    for (let ancestor = drawnParent(control); ancestor; ancestor = drawnParent(ancestor)) this.#ancestors.push(ancestor);
    /** A list box that is always there, and no popup. */
    this.standing = control.matches(LISTS);
    this.#textsBefore = new Set([...this.#piecesNearby().map(({ text }) => text), this.input?.value]);
  }

  /** Follows the control to the element that the page has drawn in its place, and says whether there is one. */
  refresh() {
    if (!this.control.isConnected) this.control = this.#trail.find() ?? this.control;
    return this.control.isConnected;
  }

  /** The text box that is the control or a part of it. */
  get input() {
    return [this.control, ...this.control.querySelectorAll('input')].find(isTextBox) ?? null;
  }

  /** The text box that filters the options, which may be in the popup. */
  get filter() {
    const [lists, focused] = [this.#lists(), focusedElement()];
    const inPopup = lists.flatMap((list) => [...list.querySelectorAll('input')]);
    const steersPopup = focused && tiedTo(focused).some((tied) => lists.some((list) => encloses(list, tied)));
    return [steersPopup ? focused : null, ...inPopup, this.input].filter(isTextBox).find((box) => !box.readOnly && isRendered(box)) ?? null;
  }

  get expanded() {
    return [this.control, this.input].some((element) => element && attr(element, 'aria-expanded') === 'true');
  }

  /** To be called before input that may bring options: those that appear are this list's, if it names none. */
  expectOptions() {
    this.#asked = true;
    this.#foreign = new Set(selectAll(OPTIONS).filter(isVisible));
  }

  #lists() {
    this.refresh();
    const { control, input } = this;
    const tied = [...tiedTo(control), ...(input ? tiedTo(input) : []), ...(this.standing || control.querySelector(OPTIONS) ? [control] : [])];
    if (tied.some((list) => list.matches(LISTS) || list.querySelector(OPTIONS))) return tied;
    const focused = focusedElement();
    const answered = (/** @type {Element} */ option) =>
      this.#asked ? !this.#foreign.has(option) : this.expanded && encloses(option.closest(LISTS) ?? option, focused);
    const claimed = selectAll('[aria-controls], [aria-owns]').filter((other) => other !== focused && !encloses(control, other) && other.matches('[role=combobox], [aria-haspopup]')).flatMap(tiedTo);
    for (const option of selectAll(OPTIONS).filter((each) => answered(each) && isVisible(each))) {
      if (!claimed.some((list) => list.contains(option))) this.#adopted.add(option.closest(LISTS) ?? option.parentElement ?? option);
    }
    return [...tied, ...this.#adopted].filter((list) => list.isConnected);
  }

  /** The options that are drawn now. Looking at them also notes their marks. */
  options() {
    const lists = this.#lists();
    const css = attr(this.control, 'aria-haspopup') === 'grid' ? '[role=gridcell]' : OPTIONS;
    const all = [...new Set(lists.flatMap((list) => drawnIn(list, css)))];
    let drawn = all.filter(isVisible);
    const marked = drawn.length > 0 ? drawn : all.filter(isRendered);
    for (const option of marked) this.marks.set(optionText(option), markOf(option));
    const saysMultiple = (/** @type {Element} */ list) => list.matches('[aria-multiselectable=true]') || list.querySelector('[aria-multiselectable=true], [role=menuitemcheckbox]');
    this.multiple ||= [this.control, ...lists].some(saysMultiple) || marked.filter(markOf).length > 1;
    if (drawn.length === 0) drawn = lists.filter(isRendered).flatMap((list) => this.#rowsFor(list));
    for (const name of drawn.map(optionText)) if (!this.marks.has(name)) this.marks.set(name, undefined);
    return drawn;
  }

  /**
   * The rows of a popup that has no roles, or that keeps them in a list without a size, for screen readers.
   * @param {Element} list
   */
  #rowsFor(list) {
    const standsIn = list.querySelector(OPTIONS) !== null;
    if (!standsIn && list.matches(LISTS)) return [];
    const popup = standsIn ? [list.parentElement].find((parent) => parent && isLaidOut(parent) && !isLaidOut(list)) : list;
    if (!popup || encloses(popup, this.control) || !closestDrawn(popup, (each) => /absolute|fixed/.test(styleOf(each).position) && !encloses(each, this.control))) return [];
    return piecesIn(popup, (element) => element.matches(`${LISTS}, [aria-hidden=true], [aria-live], [role=status]`)).map(({ holder }) => holder).filter(isVisible);
  }

  /** What a person sees as the field. Around a text box, that includes its chips and its shown value. */
  get box() {
    let box = this.control;
    if (!isTextBox(box)) return box;
    /** @type {Element[]} */
    const parts = [box, ...labelsOf(box)];
    for (let parent = drawnParent(box); parent && !parent.matches('body, form, fieldset, td, li'); parent = drawnParent(parent)) {
      const holdsMore = [...parent.querySelectorAll(`${FIELDS}, label, h1, h2, h3, h4`)].some((each) => !parts.includes(each) && !each.closest(LISTS));
      if (holdsMore || parent.getBoundingClientRect().height > MAX_FIELD_HEIGHT) break;
      box = parent;
    }
    return box;
  }

  /** @param {Element} root */
  #piecesOf(root) {
    const { control } = this;
    const captions = ['aria-labelledby', 'aria-describedby', 'aria-errormessage'].flatMap((name) => referencedBy(control, name)).filter((caption) => !control.contains(caption));
    const popups = [...tiedTo(control), ...this.#adopted];
    const skips = (/** @type {Element} */ element) =>
      !element.contains(control) && (element.matches(`${NO_VALUE}, ${FIELDS}`) || captions.includes(element) || popups.includes(element));
    return root === control && this.standing ? [] : piecesIn(root, skips).filter(({ holder }) => !isLabel(holder));
  }

  #piecesNearby() {
    const around = this.control.isConnected ? drawnParent(this.box) : this.#ancestors.find((ancestor) => ancestor.isConnected);
    return around ? this.#piecesOf(around) : [];
  }

  /** The texts that the field shows, but for what was typed into it. */
  shownTexts() {
    return [...this.#inputText(), ...this.#ownPieces().map(({ text }) => text)];
  }

  #ownPieces() {
    return this.refresh() ? this.#piecesOf(this.box) : [];
  }

  #inputText() {
    const value = this.input?.value;
    return value && value !== this.typed ? [tidy(value)] : [];
  }

  /**
   * The options that the field shows as chosen, in itself or in text that has appeared beside it.
   * @param {string[]} expected These may also be shown in other words, and their chips tell what other chips look like.
   * @param {boolean} [withInput] Whether the text box's content counts, which may be a filter from earlier.
   */
  shown(expected, withInput = true) {
    const names = [...this.marks.keys()];
    const [own, nearby] = [this.#ownPieces(), this.#piecesNearby()];
    const pieces = [...own, ...nearby.filter(({ text }) => !this.#textsBefore.has(text))];
    const inInput = this.#inputText();
    const found = [...(withInput ? inInput : []), ...pieces.map(({ text }) => text)].flatMap((text) => namedBy(text, names));
    // A line above or below the field may be a hint or an error that mentions an option.
    const line = boxOf(faceOf(this.control));
    const onLine = own.filter(({ holder }) => boxOf(holder).top < line.bottom && boxOf(holder).bottom > line.top);
    const loose = [...(withInput ? inInput : []), ...onLine.map(({ text }) => text)].filter((text) => namedBy(text, names).length === 0);
    for (const name of expected) {
      const others = names.filter((other) => other !== name);
      if (loose.some((text) => alludesTo(text, name, others, !this.#textsBefore.has(text)))) found.push(name);
    }
    const chip = this.input && inInput.length === 0 && pieces.find(({ text, holder }) => !holder.contains(this.control) && namedBy(text, expected).length === 1);
    const others = chip ? this.#chipsLike(chip, own, nearby).filter((text) => !found.some((name) => alludesTo(text, name, [], true))) : [];
    return [...new Set([...found, ...others.map((text) => namedBy(text, names)[0] ?? text)])];
  }

  /**
   * The texts of a chip's fellows, whose options the list may not offer any more.
   * @param {Piece} chip
   * @param {Piece[]} own
   * @param {Piece[]} nearby
   */
  #chipsLike(chip, own, nearby) {
    const look = (/** @type {Element} */ holder) => [holder, holder.parentElement].map((each) => each && `${each.localName}.${attr(each, 'class')}`).join();
    const tray = [chip.holder.parentElement?.parentElement, chip.holder.parentElement].find((each) => each && !each.contains(this.control));
    const pieces = [...own, ...nearby.filter(({ holder }) => tray?.contains(holder))];
    return pieces.filter(({ text, holder }) => look(holder) === look(chip.holder) && /[\p{L}\p{N}]/u.test(text) && !FOLDED.test(text)).map(({ text }) => text);
  }

  /** How many chosen options the field counts instead of showing them. */
  get folded() {
    const texts = this.#ownPieces().map(({ text }) => text);
    return this.input && texts.length > 1 ? Number(FOLDED.exec(texts.at(-1) ?? '')?.[1] ?? 0) : 0;
  }

  /** The options that are marked as selected. */
  marked() {
    return [...this.marks].filter(([, mark]) => mark).map(([name]) => name);
  }

  /** In a popup with one choice, the mark often just follows the pointer and the arrow keys. */
  get marksAreChoices() {
    return this.standing || this.multiple;
  }

  /**
   * The options that are chosen, by the best evidence there is for each.
   * @param {string[]} expected
   * @param {boolean} [withInput]
   */
  chosen(expected, withInput) {
    this.options();
    this.multiple ||= this.folded > 0;
    const shown = this.shown(expected, withInput);
    return this.marksAreChoices ? [...new Set([...this.marked(), ...shown.filter((name) => this.marks.get(name) === undefined || !this.standing)])] : shown;
  }

  /** Whether the text itself is the value, as in a search box, and the options are only suggestions. */
  get takesAnyText() {
    const { input } = this;
    if (!input || input.readOnly || this.multiple || drawnParent(this.box)?.querySelector('input[type=hidden], select')) return false;
    const searches = roleOf(input) === 'searchbox' || input.type === 'search' || input.closest('search, [role=search]') || /^search\b/i.test(nameOf(input));
    return Boolean(input.name || searches);
  }
}
