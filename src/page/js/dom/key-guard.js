// Guards keys. They go wherever the focus is when they arrive, so each is checked against where the typing began.

import { focusedElement } from '../shared/elements.js';
import { BLOCK, HIDE, KEY_EVENTS, PASS } from '../shared/gate.js';
import { hooks } from '../shared/hooks.js';
import { execCommand } from '../shared/natives.js';
import { holdsTypedValue } from './controls.js';
import { mention } from './describe.js';
import { takesText } from './editors.js';
import { Guard } from './guard.js';
import { isDisabled, isReadOnly, roleOf } from './roles.js';
import { attr, isFrame, isInput, isSelect, pageBody, selectAll } from './tree.js';
import { boxOf, isLaidOut } from './visibility.js';
/** @import {Verdict} from './guard.js' */

/**
 * @typedef {object} Keys
 * @property {number} count Without modifiers.
 * @property {boolean} [text] They are text for one field, and not keys that may move the focus.
 * @property {boolean} [content] A line break is content, for which no key handler runs.
 * @property {boolean} [sensitive]
 * @property {boolean} [resumed] They go on from the last keys.
 * @property {boolean} [awaitsMove] Hold them back from a full field, which may be about to pass the focus on.
 */

const MODIFIERS = ['Shift', 'Control', 'Alt', 'Meta'];
/** The widest box of a code that takes one character in each. */
const MAX_BOX_WIDTH = 80;

/** @type {(first: Element, second: Element) => boolean} */
const isSameKind = (first, second) => first.localName === second.localName && attr(first, 'type') === attr(second, 'type');

/** @type {(first: Element, second: Element) => boolean} */
const precedes = (first, second) => {
  const fields = selectAll('input, textarea');
  return fields.indexOf(first) < fields.indexOf(second);
};

/** One of a row of small fields, such as those of a one-time code. @param {Element} field */
export function isCodeBox(field) {
  const isNarrow = (/** @type {Element} */ each) => isLaidOut(each) && boxOf(each).width <= MAX_BOX_WIDTH;
  if (!isInput(field) || field.maxLength > 2 || !isNarrow(field)) return false;
  const row = field.parentElement?.parentElement ?? field.parentElement;
  return [...(row?.querySelectorAll('input') ?? [])].filter((each) => isSameKind(each, field) && isNarrow(each)).length >= 4;
}

/** @param {Element} field */
function isFull(field) {
  return holdsTypedValue(field) && field.value !== '' && (field.value.length === field.maxLength || (field.value.length === 1 && isCodeBox(field)));
}

/** Where a text is going, from one piece of it to the next. */
export class Typing {
  /** The last key was one that moves the focus. */
  mayMove = false;
  /** The field has had a key. */
  begun = false;
  /** @type {(() => boolean) | undefined} Whether the fill that it belongs to is complete. */
  holds;

  /**
   * @param {Element} field
   * @param {(field: Element) => void} [prepare] Runs just before a field's first key, after the page has had its say.
   */
  constructor(field, prepare) {
    this.field = field;
    this.prepare = prepare;
    /** The fields that it has gone into. */
    this.fields = [field];
  }

  begin() {
    if (!this.begun) this.prepare?.(this.field);
    this.begun = true;
  }

  /** Whether the text may go on in the element that has the focus now. @param {Element} next */
  follows(next) {
    const { field } = this;
    if (next === field) return true;
    const redrawn = !isLaidOut(field) && takesText(next) && isSameKind(field, next) && ['id', 'name'].every((name) => attr(field, name) === attr(next, name));
    const isSegment = roleOf(field) === 'spinbutton' && roleOf(next) === 'spinbutton' && !isInput(field);
    const movedOn = this.begun && (isSegment || (isFull(field) && isSameKind(field, next) && precedes(field, next)));
    // Outside a field, keys are shortcuts, and may open one.
    if (!(this.mayMove || redrawn || movedOn || (this.begun && !takesText(field) && !isSelect(field)))) return false;
    if (redrawn) this.fields.pop();
    this.fields.push(next);
    this.field = next;
    this.begun &&= redrawn;
    return true;
  }
}

/** @type {Typing | undefined} */
let typing;

/** @type {(field: Element, prepare?: (field: Element) => void) => Typing} */
export const beginTyping = (field, prepare) => (typing = new Typing(field, prepare));

export class KeyGuard extends Guard {
  arrived = 0;
  /** @type {Verdict | undefined} */
  refusal;

  /** @param {Typing} destination @param {Keys} keys */
  constructor(destination, keys) {
    super();
    this.typing = destination;
    this.keys = keys;
    const { field } = destination;
    // A native list or picker takes keys itself while it is open.
    this.goBlindIf(isFrame(field) || field.matches('object, embed, :is(select, input):is(:open)') || mayHideFrame(field));
    if (keys.count === 0) this.deliver();
    // A listener may move the focus at the last moment.
    this.listen(window, 'beforeinput', (event) => this.keys.text && !this.#follows(focusedElement()) && event.preventDefault(), false);
    if (keys.sensitive) hooks.closeOtherGates();
  }

  /** @param {Element | null} target */
  #follows(target) {
    return this.typing.follows(target ?? pageBody());
  }

  /** @param {Verdict['verdict']} verdict @param {string} [detail] */
  refuse(verdict, detail) {
    this.refusal ??= { verdict, detail };
    return BLOCK;
  }

  /** @param {InputFacts} facts @param {Element} target @returns {Ruling} */
  judge({ type, key = '' }, target) {
    if (!KEY_EVENTS.includes(type)) return PASS;
    if (this.refusal) return BLOCK;
    const isStroke = type === 'keydown' && !MODIFIERS.includes(key);
    if (isStroke && this.arrived >= this.keys.count) return this.end();
    // A `paste` goes to the element at the caret.
    const focused = type === 'paste' ? (focusedElement() ?? target) : target;
    const staysPut = this.keys.text || this.arrived === 0 || (type === 'keyup' && isSelect(this.typing.field));
    if (staysPut && !this.#follows(focused)) {
      return type === 'keyup' ? BLOCK : this.refuse('strayed', `the focus moved to ${mention(focused)}`);
    }
    if (isStroke && this.keys.text && this.#refusesText(key)) return BLOCK;
    if (isStroke) this.#count(key);
    return this.keys.content && key === 'Enter' ? HIDE : PASS;
  }

  /** @param {string} key */
  #refusesText(key) {
    const { field, begun } = this.typing;
    if (['Tab', 'Enter'].includes(key) || !holdsTypedValue(field)) return false;
    if (isDisabled(field) || isReadOnly(field)) this.refuse('strayed', `${mention(field)} takes no text now`);
    else if (this.keys.awaitsMove && begun && isFull(field) && field.selectionStart === field.selectionEnd) this.refuse('full');
    return this.refusal !== undefined;
  }

  /** @param {string} key */
  #count(key) {
    const { typing: destination } = this;
    destination.begin();
    destination.mayMove = key === 'Tab' || (key === 'Enter' && !this.keys.content);
    if (++this.arrived === this.keys.count) this.finish();
  }

  finish() {
    this.deliver();
  }

  /** @returns {Verdict} */
  verdict() {
    const focused = focusedElement();
    const left = (focused !== null && isFrame(focused)) || (window !== top && !document.hasFocus());
    const facts = { keys: this.arrived, left, held: this.typing.holds?.() };
    if (this.refusal) return { ...this.refusal, ...facts };
    if (this.arrived >= this.keys.count) return { verdict: 'delivered', ...facts };
    return left && !this.blind ? { verdict: 'strayed', detail: 'the focus moved to another frame', ...facts } : { verdict: 'unseen', ...facts };
  }
}

/** A host with a closed shadow tree has the focus, though it cannot take it itself. @param {Element} element */
export function mayHideFrame(element) {
  return element instanceof HTMLElement && element !== document.body && element.tabIndex < 0 && !element.hasAttribute('tabindex') && !takesText(element);
}

/**
 * Text goes to the element that had the focus when the step began.
 * @param {boolean | undefined} resumed
 * @returns {Typing | undefined} None in a document where no step began.
 */
function destinationOf(resumed) {
  const aimed = hooks.takeAimedFocus();
  if (aimed === null) return undefined;
  return resumed ? typing : beginTyping(aimed === true ? (focusedElement() ?? pageBody()) : aimed);
}

/** @param {Keys} keys */
export function guardKeys(keys) {
  const destination = destinationOf(keys.resumed);
  return destination ? new KeyGuard(destination, keys).id : null;
}

/**
 * Puts text that no key types at the caret.
 * @param {{text: string, resumed: boolean}} request
 * @returns {Verdict}
 */
export function insertAtCaret({ text, resumed }) {
  const [destination, focused] = [destinationOf(resumed), focusedElement() ?? pageBody()];
  if (!destination) return { verdict: 'gone' };
  if (!destination.follows(focused)) return { verdict: 'strayed', detail: `the focus moved to ${mention(focused)}` };
  destination.begin();
  if (!execCommand(document, 'insertText', false, text)) return { verdict: 'strayed', detail: `${mention(focused)} takes no text` };
  return { verdict: 'delivered', held: destination.holds?.() };
}
