// The second half of a snapshot: deciding which guesses are controls, numbering them and writing the lines.

import { pageTitle } from '../shared/elements.js';
import { getAttribute, getBoundingClientRect, hasAttribute, hasAttributes, matchesCss, tagOf } from '../shared/natives.js';
import { fillsViewport, holdsTypedValue, selectedText, shownValue } from './controls.js';
import { elementRecord } from './describe.js';
import { unreadDocumentLine } from './documents.js';
import { frameListing, frameView } from './frames.js';
import { boxesInView } from './highlight.js';
import { contentName, hintOf, nameOf } from './names.js';
import { optionText } from './options.js';
import { EVERYWHERE, Outline } from './outline.js';
import { handleOf, indices } from './registry.js';
import { isRecycled, rememberRows } from './rows.js';
import { ariaState, checkedState, isTextHost, isReadOnly, isToggleInput } from './roles.js';
import { outOfView, pageScroller } from './scroll.js';
import { attribute, inertText } from './snapshot-syntax.js';
import { tidy } from './strings.js';
import { attr, isField, isOption, isSelect } from './tree.js';
import { isDropdown } from './visibility.js';
/** @import {Entry, Reason} from './outline.js' */

const MAX_INDENT = 6;
const MAX_VALUE = 2000;

/** A wrapper narrower than this around one icon is a button with an icon, not a row with an action. */
const BUTTON_WIDTH = 240;

/** A handler above more than this is there for its descendants. */
const MAX_HANDLER_CONTENT = 12;

/**
 * Leaves one index per control: no wrapper around a lone control, no container that only delegates.
 * @param {Entry[]} entries
 */
function pruneGuesses(entries) {
  // Backwards, so that the inner guesses are settled first.
  for (let at = entries.length - 1; at >= 0; at--) {
    const entry = entries[at];
    const { element, reason, end } = entry;
    if (!element || (reason !== 'pointer' && reason !== 'handler')) continue;
    if (end - at > MAX_HANDLER_CONTENT) {
      if (reason === 'handler') entry.element = null;
      continue;
    }
    const content = entries.slice(at + 1, end);
    const controls = content.filter((each) => each.element && each.reason !== 'image');
    if (controls.length === 0) continue;
    const box = getBoundingClientRect(element);
    const hasOwnText = content.some((each) => each.text && each.owner === entry);
    if (controls.length === 1 && controls[0].reason === 'icon' && box.width < BUTTON_WIDTH) controls[0].element = null;
    else if (controls.length === 1 && !hasOwnText) entry.element = null;
    else if (reason === 'handler' && (!hasOwnText || fillsViewport(box, 0.5))) entry.element = null;
  }
}

/**
 * @param {Element} element
 * @param {string} text What the line shows as its text, which no attribute need repeat.
 */
function attributesOf(element, text) {
  if (!hasAttributes(element) && !isField(element) && !isOption(element) && tagOf(element) !== 'summary' && !isTextHost(element)) return '';
  const given = (/** @type {string} */ name) => attribute(name, getAttribute(element, name));
  const unlessShown = (/** @type {string} */ name) => (getAttribute(element, name) === text ? '' : given(name));
  const flag = (/** @type {string} */ name, /** @type {boolean} */ set) => (set ? ` ${name}='true'` : '');
  const valued = holdsTypedValue(element) || isSelect(element) || hasAttribute(element, 'aria-valuenow') || (isToggleInput(element) && !text);
  return (
    unlessShown('title') +
    given('type') +
    (isToggleInput(element) ? ` checked='${checkedState(element)}'` : '') +
    given('name') +
    given('role') +
    (valued ? attribute('value', shownValue(element), MAX_VALUE) : '') +
    unlessShown('placeholder') +
    given('data-date-format') +
    unlessShown('alt') +
    unlessShown('aria-label') +
    (tagOf(element) === 'summary' ? attribute('aria-expanded', ariaState(element, 'expanded')) : given('aria-expanded')) +
    given('data-state') +
    given('aria-checked') +
    given('aria-pressed') +
    flag('readonly', isField(element) && isReadOnly(element)) +
    flag('disabled', isSwitchedOff(element)) +
    flag('editable', isTextHost(element)) +
    flag('selected', ariaState(element, 'selected') === 'true') +
    (isSelect(element) && isDropdown(element) ? attribute('selected-text', selectedText(element)) : '')
  );
}

/** @type {(element: Element) => boolean} */
const isSwitchedOff = (element) => matchesCss(element, ':disabled') || getAttribute(element, 'aria-disabled') === 'true';

/**
 * @param {Element} element
 * @param {Reason | null} reason
 * @param {string} content The text drawn inside it.
 */
function elementLine(element, reason, content) {
  const selfNamed = hasAttribute(element, 'aria-label') || reason === 'image' || reason === 'pane' || reason === 'frame';
  let text = content;
  if (isOption(element)) text = optionText(element);
  else if (!text && !selfNamed) {
    text = reason === 'widget' ? nameOf(element) : tidy(contentName(element, { seen: new Set(), referenced: false, withHidden: false }));
    if (text === attr(element, 'placeholder') || text === attr(element, 'title')) text = '';
  }
  let attributes = attributesOf(element, text);
  const named = /[\p{L}\p{N}]/u.test(text) || / (title|name|placeholder|alt|aria-label)='/.test(attributes);
  if (!named) attributes += attribute('hint', hintOf(element));
  if (reason === 'unread') attributes += attribute('unread', 'true');
  if (reason === 'pane') {
    const sides = Object.entries(outOfView(element));
    const shown = sides.filter((_, i) => sides[i][1] + sides[i ^ 1][1] > 1);
    attributes += attribute('scroll', shown.map(([side, pixels]) => `${pixels}px ${side}`).join(', '));
  }
  const tag = reason === 'frame' ? 'iframe' : tagOf(element);
  return text ? `<${tag}${attributes || ' '}>${inertText(text)}/>` : `<${tag}${attributes || ' '}/>`;
}

/**
 * @typedef {object} SnapshotOptions
 * @property {number} nextIndex
 * @property {number} expansion Negative for the whole page.
 * @property {number} maxChars Lines beyond this are counted, but not sent.
 * @property {number} maxElements How many controls get a full record.
 * @property {boolean} boxes Whether to list the boxes of the controls in view.
 * @property {{clip: Area, placement: Placement} | null} view Null in the top frame.
 */

/**
 * @param {Element} root
 * @param {SnapshotOptions} options
 */
export function takeSnapshot(root, options) {
  const { expansion, maxChars, maxElements, view } = options;
  const placement = view?.placement ?? { x: 0, y: 0, scaleX: 1, scaleY: 1 };
  const { entries } = new Outline(root, expansion < 0 ? Infinity : expansion, (expansion >= 0 && view?.clip) || EVERYWHERE);
  pruneGuesses(entries);
  let { nextIndex } = options;
  /** @type {Element[]} */
  const controls = [];
  const frameViews = [];
  const lines = [];
  let [length, lineCount] = [0, 0];
  for (let at = 0; at < entries.length; at++) {
    const entry = entries[at];
    const { element, reason } = entry;
    if (!element && !entry.text) continue;
    let prefix = '';
    let { text } = entry;
    if (element && reason === 'frame') frameViews.push({ handle: handleOf(element), view: frameView(element, entry.clip, placement) });
    else if (element && reason !== 'image') {
      if (indices.numberOf(element) !== undefined && isRecycled(element)) indices.forget(element);
      let index = indices.numberOf(element);
      if (index === undefined && !(isField(element) || tagOf(element) === 'button' ? matchesCss(element, ':disabled') : false)) {
        index = indices.assign(element, nextIndex++);
      }
      if (index !== undefined) {
        prefix = `[${index}]`;
        controls.push(element);
      }
      while (reason !== 'pane' && at + 1 < entry.end && (!entries[at + 1].element || entries[at + 1].reason === 'image')) {
        const piece = entries[++at];
        const words = piece.element ? nameOf(piece.element) : piece.text;
        if (words) text += text ? ` ${words}` : words;
      }
    }
    lineCount++;
    if (length > maxChars + 1) continue;
    let { depth } = entry;
    for (let { owner } = entry; owner && depth < MAX_INDENT; owner = owner.owner) if (owner.element) depth++;
    const line = '\t'.repeat(Math.min(depth, MAX_INDENT)) + prefix + (element ? elementLine(element, reason, text) : inertText(text));
    lines.push(line);
    length += (/[\ud800-\udbff]/.test(line) ? [...line] : line).length + 1;
  }
  rememberRows(controls);
  const unread = lineCount === 0 && unreadDocumentLine();
  if (unread) lineCount = lines.push(unread);
  const numbers = controls.map((element) => indices.numberOf(element) ?? 0);
  const { above, below } = outOfView(pageScroller());
  return {
    listing: frameListing(),
    title: pageTitle(),
    // The service counts characters, which may be two units each, and needs one too many to see that the text goes on.
    text: lines.join('\n').slice(0, 2 * maxChars + 2),
    lineCount,
    nextIndex,
    elementCount: controls.length,
    indexRange: controls.length > 0 ? [numbers.reduce((a, b) => Math.min(a, b)), numbers.reduce((a, b) => Math.max(a, b))] : null,
    elements: controls.slice(0, maxElements).map((element) => elementRecord(element, placement)),
    boxes: options.boxes ? boxesInView(controls, placement) : [],
    frameViews,
    scroll: { above, below, viewportHeight: innerHeight, pageHeight: pageScroller().scrollHeight },
  };
}
