// Puts a whole text into a field as one edit. Neither WebDriver nor DevTools has a paste that works on every engine and
// spares the clipboard, so a real key carries the text: its `beforeinput` or `paste` gets the text in place of its own.
// The text stays in this document, wherever the key may stray.

import { focusedElement } from '../shared/elements.js';
import { BLOCK, HIDE, PASS } from '../shared/gate.js';
import { execCommand } from '../shared/natives.js';
import { holdsTypedValue } from './controls.js';
import { isEditor } from './editors.js';
import { KeyGuard } from './key-guard.js';
import { isTextArea } from './tree.js';
/** @import {Typing} from './key-guard.js' */

/** @param {Element} field */
export function selectContent(field) {
  if (holdsTypedValue(field)) field.select();
  else if (field instanceof HTMLElement && field.isContentEditable) getSelection()?.selectAllChildren(field);
}

/**
 * Replaces the focused field's content by the browser's own editing, so that `input` and `change` are trusted.
 * @param {Element} field
 * @param {string} text
 */
export function replaceContent(field, text) {
  selectContent(field);
  let rest = text;
  // Chrome would make an edit of each line, in time that grows with the square of their number.
  if (isTextArea(field) && text.includes('\n') && !(field.maxLength >= 0 && text.length > field.maxLength)) {
    rest = /.$/su.exec(text.slice(-2))?.[0] ?? '';
    field.setRangeText(text.slice(0, -rest.length), 0, field.value.length, 'end');
  }
  return execCommand(document, rest === '' ? 'delete' : 'insertText', false, rest);
}

export class EditGuard extends KeyGuard {
  /** The page got the text. */
  made = false;

  /**
   * @param {Typing} typing
   * @param {number} count of keys, of which the last carries the text
   * @param {'beforeinput' | 'paste'} carrier
   * @param {{text: string, html?: string}} content
   */
  constructor(typing, count, carrier, content) {
    super(typing, { count, text: true });
    this.carrier = carrier;
    this.content = content;
    this.listen(window, carrier, (event) => event.isTrusted && this.#afterPage(event), false);
  }

  /** @param {InputFacts} facts @param {Element} target @returns {Ruling} */
  judge(facts, target) {
    const ruling = super.judge(facts, target);
    if (ruling !== PASS) return ruling;
    // The real clipboard stays out, whatever the page did with the `paste`.
    if (facts.inputType === 'insertFromPaste') return BLOCK;
    if (facts.type === 'keyup' && this.made) this.deliver();
    // An editor might type the key itself.
    const isCarrier = this.arrived === this.keys.count && ['keydown', 'keypress'].includes(facts.type);
    if (isCarrier && this.carrier === 'beforeinput' && isEditor(this.typing.field)) return HIDE;
    if (facts.type !== this.carrier) return PASS;
    if (this.carrier === 'beforeinput') selectContent(this.typing.field);
    this.made = true;
    return { content: this.content };
  }

  /** @param {Event} event */
  #afterPage(event) {
    const isTaken = event.defaultPrevented;
    event.preventDefault();
    if (focusedElement() !== this.typing.field && this.typing.field.isConnected) this.made = false;
    else if (!isTaken) this.made = this.carrier === 'beforeinput' && replaceContent(this.typing.field, this.content.text);
    if (this.made) this.deliver();
  }

  /** The key alone delivers nothing. */
  finish() {}
}
