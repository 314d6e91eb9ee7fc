// Durable selectors: what a person would call an element, checked to match it alone.

import { elementAt, parentOf } from '../shared/elements.js';
import { memoized } from './cache.js';
import { isClickable, isWidget } from './controls.js';
import { captionOf } from './describe.js';
import { labelTexts, NAMED_BY_CONTENT, nameOf, STYLING_CLASS, testIdOf } from './names.js';
import { runQuery } from './query.js';
import { aim } from './ready.js';
import { isEditingHost, roleOf } from './roles.js';
import { tidy } from './strings.js';
import { textOf } from './text.js';
import { attr, closestDrawn, isField, isFrame, isLabel, isTextArea, positionOf, selectAll } from './tree.js';

/** @typedef {{text: string, parts: Part[]}} Locator */

const MAX_LOCATOR_TEXT = 80;

/** @type {(value: string) => TextPattern} */
const exactly = (value) => ({ mode: 'exact', value });

/** @type {(compounds: string[]) => Locator} */
const cssLocator = (compounds) => ({
  text: compounds.join(' > '),
  parts: [{ kind: 'css', alternatives: [compounds.map((compound, i) => ({ combinator: i === 0 ? ' ' : '>', compound }))] }],
});

/** @type {(outer: Locator, inner: Locator) => Locator} */
const chained = (outer, inner) => ({ text: `${outer.text} >> ${inner.text}`, parts: [...outer.parts, ...inner.parts] });

/** @type {(kind: 'text' | 'label' | 'placeholder' | 'hasText', value: string) => Locator} */
const textLocator = (kind, value) => ({
  text: kind === 'hasText' ? `has-text=${JSON.stringify(value)}s` : `${kind}=${JSON.stringify(value)}`,
  parts: [{ kind, pattern: exactly(value) }],
});

/** @type {(text: string) => boolean} */
const isQuotable = (text) => text !== '' && text.length <= MAX_LOCATOR_TEXT && text.isWellFormed();

/** Digits and colons mark the ids and classes that tools generate. */
const looksAuthored = (/** @type {string} */ name) => /^[a-z][a-z_-]*$/i.test(name);

/**
 * Ways to call the element without its position, most durable first.
 * @param {Element} element
 * @param {boolean} byContent Whether its text may be used.
 * @returns {Generator<Locator>}
 */
function* plainLocators(element, byContent) {
  const tag = CSS.escape(element.localName);
  const testId = testIdOf(element);
  if (isQuotable(testId)) yield { text: `testid=${JSON.stringify(testId)}`, parts: [{ kind: 'testid', value: testId }] };
  const role = roleOf(element);
  const name = role && role !== 'none' && (byContent || !NAMED_BY_CONTENT.has(role)) ? nameOf(element) : '';
  if (isQuotable(name)) {
    yield { text: `role=${role}[name=${JSON.stringify(name)}]`, parts: [{ kind: 'role', role, name: { mode: 'equals', value: name } }] };
  }
  for (const label of labelTexts(element)) if (isQuotable(label)) yield textLocator('label', label);
  const placeholder = tidy(attr(element, 'placeholder'));
  if (isQuotable(placeholder)) yield textLocator('placeholder', placeholder);
  if (looksAuthored(attr(element, 'id'))) yield cssLocator([`#${attr(element, 'id')}`]);
  for (const key of ['name', 'title']) {
    const value = attr(element, key);
    if (/^[\w .[\]-]{1,80}$/.test(value)) yield cssLocator([`${tag}[${key}="${value}"]`]);
  }
  if (!byContent) return;
  const text = name || isField(element) || isEditingHost(element) ? '' : captionOf(element);
  if (isQuotable(text)) yield textLocator('text', text);
  const classes = [...element.classList].filter((each) => looksAuthored(each) && !STYLING_CLASS.test(each));
  for (const each of classes.slice(0, 3)) yield cssLocator([`${tag}.${each}`]);
  if (isField(element) || isWidget(element) || isFrame(element)) yield cssLocator([tag]);
}

/**
 * The first few pieces of text in a row or card, one of which may tell it from its siblings.
 * @param {Element} container
 */
function leadingTexts(container) {
  const walker = document.createTreeWalker(container, NodeFilter.SHOW_TEXT);
  const texts = [];
  for (let node = walker.nextNode(); node && texts.length < 3; node = walker.nextNode()) {
    const text = tidy(node.nodeValue ?? '');
    if (isQuotable(text)) texts.push(text);
  }
  return texts;
}

/**
 * Ways to call the element's ancestors, nearest first.
 * @param {Element} element
 * @returns {Generator<Locator>}
 */
function* containerLocators(element) {
  let rowsLeft = 2;
  for (let ancestor = parentOf(element); ancestor && ancestor !== document.body; ancestor = parentOf(ancestor)) {
    yield* plainLocators(ancestor, false);
    const repeats = [ancestor.previousElementSibling, ancestor.nextElementSibling].some((sibling) => sibling?.localName === ancestor?.localName);
    if (!repeats || ancestor.localName === 'td' || rowsLeft-- <= 0) continue;
    const kind = [...ancestor.classList].find(looksAuthored);
    const row = cssLocator([CSS.escape(ancestor.localName) + (kind ? `.${kind}` : '')]);
    for (const text of leadingTexts(ancestor)) yield chained(row, textLocator('hasText', text));
  }
}

/** @param {Element} element */
function positionalLocator(element) {
  const compounds = [];
  for (let step = /** @type {Element | null} */ (element); step; step = parentOf(step)) {
    const id = attr(step, 'id');
    if (looksAuthored(id) && selectAll(`#${id}`).length === 1) return cssLocator([`#${id}`, ...compounds]);
    if (step === document.body) return cssLocator(['body', ...compounds]);
    compounds.unshift(`${CSS.escape(step.localName)}:nth-of-type(${positionOf(step)})`);
  }
  return cssLocator(compounds);
}

/** Cached, since look-alikes try the same locators. */
const matchesOfJson = memoized((/** @type {string} */ parts) => [...runQuery(JSON.parse(parts)).matches.keys()]);

/** Each try searches the whole document. */
const MAX_CONTAINER_TRIES = 8;

/** @param {Element} element */
export function locatorOf(element) {
  const matchesOfLocator = (/** @type {Locator} */ { parts }) => matchesOfJson(JSON.stringify(parts));
  /** @type {Locator | undefined} */
  let shared;
  for (const locator of plainLocators(element, true)) {
    const found = matchesOfLocator(locator);
    if (!found.includes(element)) continue;
    if (found.length === 1) return locator.text;
    shared ??= locator;
  }
  let triesLeft = MAX_CONTAINER_TRIES;
  for (const container of shared ? containerLocators(element) : []) {
    if (!shared || triesLeft-- === 0) break;
    const locator = chained(container, shared);
    const found = matchesOfLocator(locator);
    if (found.length === 1 && found[0] === element) return locator.text;
  }
  const path = positionalLocator(element);
  const found = matchesOfLocator(path);
  // A host's own children and those of its shadow root can share a path.
  return found.length === 1 ? path.text : `${path.text} >> nth=${found.indexOf(element)}`;
}

/**
 * A locator for the control at a point, if clicking that control does what clicking the point does.
 * @param {Point} point
 */
export function locatorAt(point) {
  const hit = elementAt(point);
  const control = closestDrawn(hit, isWidget) ?? closestDrawn(hit, isClickable);
  if (!hit || !control || isFrame(hit) || hit.matches('canvas, video, audio, [usemap], [ismap]')) return null;
  if (roleOf(control) === 'slider' || isTextArea(control) || isEditingHost(control)) return null;
  // A handler without a role may care where it is clicked, unless all of it is one short caption.
  if (!isWidget(control) && !isLabel(control) && (control.childElementCount > 2 || !isQuotable(textOf(control)))) return null;
  const aimed = aim(control, { uncovered: true });
  return aimed.point && !aimed.cover ? locatorOf(control) : null;
}
