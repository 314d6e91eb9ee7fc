// Judges whether a field holds what was filled in.

import { fillMethod, holdsTypedValue, rawValue, REDACTED, shownValue } from './controls.js';
import { isEditor, surfaceOf } from './editors.js';
import { acceptedValue, endKeyRelay } from './fields.js';
import { locatorOf } from './locator.js';
import { roleOf } from './roles.js';
import { isSecret } from './secrets.js';
import { attr, isInput } from './tree.js';
import { holdsText } from './verbatim.js';
import { isVisible } from './visibility.js';
/** @import {Typing} from './key-guard.js' */

const TAG_SEPARATORS = /\s*[,;]\s*/;
const MAX_TEXTS_NEARBY = 300;

/** @type {WeakMap<Element, Fill>} Kept here, since the texts may be passwords. */
const fills = new WeakMap();

/** The pieces of text around a field, among which it would show its tags. @param {Element} field */
function textsNear(field) {
  let box = field;
  for (let depth = 0; depth < 3 && box.parentElement && box !== document.body; depth++) box = box.parentElement;
  const walker = document.createTreeWalker(box, NodeFilter.SHOW_TEXT);
  const texts = [];
  while (texts.length < MAX_TEXTS_NEARBY && walker.nextNode()) {
    texts.push({ text: (walker.currentNode.nodeValue ?? '').replace(/[×✕✖]/g, '').trim().toLowerCase(), element: walker.currentNode.parentElement });
  }
  return texts;
}

export class Fill {
  /** @type {Typing | undefined} Where its keys went. */
  typing;
  /** @type {string | undefined} What an editor said that it holds. */
  copied;

  /**
   * @param {Element} field
   * @param {{text: string, append: boolean, sensitive?: boolean}} request
   * @param {boolean} [hadFocus]
   */
  constructor(field, { text, append, sensitive }, hadFocus) {
    this.field = field;
    this.text = text;
    this.append = append;
    this.sensitive = sensitive;
    this.before = rawValue(field) ?? '';
    /** Where appended text goes, if not at the end. */
    this.caret = append && hadFocus ? { start: Reflect.get(field, 'selectionStart'), end: Reflect.get(field, 'selectionEnd') } : undefined;
    this.textsBefore = isInput(field) && TAG_SEPARATORS.test(text) ? textsNear(field).map((each) => each.text) : undefined;
    fills.set(field, this);
  }

  /** @param {Element} successor what the page drew in the field's place */
  moveTo(successor) {
    fills.set((this.field = successor), this);
  }

  value() {
    return this.copied ?? (surfaceOf(this.field) ? '' : (rawValue(this.typing?.fields[0] ?? this.field) ?? ''));
  }

  /** @param {string} value @param {string} text */
  #matches(value, text) {
    const { field } = this;
    if (isSecret(field)) return value === text;
    if (isEditor(field)) return value.replaceAll('\r\n', '\n').replaceAll('\u00a0', ' ') === text.replaceAll('\u00a0', ' ');
    if (isInput(field) && fillMethod(field) === 'step') return value === acceptedValue(field, text);
    // The browser itself trims these.
    const isTrimmed = isInput(field) && ['email', 'url', 'number'].includes(field.type);
    const isNumeric = roleOf(field) === 'spinbutton' || attr(field, 'inputmode') === 'decimal';
    return holdsText(value, isTrimmed ? text.trim() : text, isNumeric);
  }

  /** @param {string} value */
  #holdsAppended(value) {
    const { before, text, caret, field } = this;
    const squeezed = (/** @type {string} */ each) => each.replace(/\s+/g, '');
    // Editors indent typed lines, and not every field says where its caret is.
    if (isEditor(field) || (caret && typeof caret.start !== 'number')) return text === '' || (value !== before && squeezed(value).includes(squeezed(text)));
    const [head, tail] = caret ? [before.slice(0, caret.start), before.slice(caret.end)] : [before, ''];
    // A mask sets its own characters anew.
    const unmasked = (/** @type {string} */ each) => each.replace(before.includes('_') ? /[^\p{L}\p{N}]/gu : /[,\s]/g, '');
    const isMasked = before.includes('_') || !/\p{L}/u.test(before);
    return this.#matches(value, head + text + tail) || (isMasked && this.#matches(value, unmasked(head) + text + unmasked(tail)));
  }

  /** @returns {Element[] | null} the boxes that share the text, or the tags that were made of it */
  spread() {
    const boxes = this.typing?.fields ?? [];
    if (boxes.length > 1) {
      const joined = boxes.map(rawValue).join('');
      return (this.append ? this.#holdsAppended(joined) : this.#matches(joined, this.text)) ? boxes : null;
    }
    const { textsBefore } = this;
    if (!textsBefore) return null;
    const tags = this.text.toLowerCase().split(TAG_SEPARATORS);
    if (this.value().trim().toLowerCase() !== tags.pop()?.trim()) return null;
    const texts = textsNear(this.field);
    const found = tags.filter(Boolean).flatMap((tag) => {
      const shown = texts.filter(({ text }) => text === tag.trim());
      const element = shown.length > textsBefore.filter((text) => text === tag.trim()).length ? shown.at(-1)?.element : null;
      return element && isVisible(element) ? element : [];
    });
    return found.length > 0 && found.length === tags.filter(Boolean).length ? found : null;
  }

  holdsInPlace() {
    if (surfaceOf(this.field) && this.copied === undefined) return false;
    const drawn = isEditor(this.field) && !surfaceOf(this.field) ? [rawValue(this.field) ?? ''] : [];
    return [this.value(), ...drawn].some((value) => (this.append ? this.#holdsAppended(value) : this.#matches(value, this.text)));
  }

  holds() {
    return this.holdsInPlace() || this.spread() !== null;
  }
}

/**
 * @param {Element} field
 * @param {{text: string, append: boolean}} request
 */
export function endFill(field, request) {
  endKeyRelay();
  const known = fills.get(field);
  // A field that was drawn anew has no past.
  const fill = known?.text === request.text ? known : Object.assign(new Fill(field, request), { before: '', caret: { start: null, end: null } });
  const spread = fill.holdsInPlace() ? null : fill.spread();
  const held = spread !== null || fill.holdsInPlace();
  const isDrawn = isEditor(field) && (surfaceOf(field) !== null || fill.copied === fill.text);
  const value = isDrawn ? (isSecret(field) ? REDACTED : fill.value()) : (shownValue(field) ?? '');
  const limit = holdsTypedValue(field) && field.maxLength >= 0 && field.value.length >= field.maxLength ? field.maxLength : undefined;
  return { value, held, limit, wentTo: spread?.map(locatorOf) };
}
