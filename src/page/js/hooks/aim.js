// Finds what input will reach, and scrolls.

import { elementAt, focusedElement, hasEditContext, holdsDocument, parentOf, placementOf } from '../shared/elements.js';
import { getAttribute, getBoundingClientRect, hasAttribute, querySelectorAll, scrollElementBy, shadowRootOf } from '../shared/natives.js';
import { attachedRoots, roots } from './rendering.js';

const NOT_TEXT = new Set(['button', 'checkbox', 'color', 'file', 'hidden', 'image', 'radio', 'range', 'reset', 'submit']);

/** @param {unknown} element */
export function isTextField(element) {
  return element instanceof HTMLTextAreaElement || (element instanceof HTMLInputElement && !NOT_TEXT.has(element.type));
}

/** @param {Point | null} point @returns {Element | null} the element there, or without a point the focused one */
export const aimedElement = (point) => (point ? elementAt(point) : focusedElement());

/** @param {Point | null} point @returns {Point & {scale: Point, foreign: boolean} | null} where the aimed frame's content starts, if it is a frame */
export function aimedFrameOrigin(point) {
  const frame = aimedElement(point);
  if (!frame || !holdsDocument(frame)) return null;
  const { left, top, right, bottom } = getBoundingClientRect(frame);
  const { x, y, scaleX, scaleY } = placementOf(frame);
  const inside = !point || (point.x >= x && point.y >= y && point.x < right - (x - left) && point.y < bottom - (y - top));
  return inside ? { x, y, scale: { x: scaleX, y: scaleY }, foreign: frame.localName !== 'embed' && !Reflect.get(frame, 'contentDocument') } : null;
}

/**
 * An element that has the focus though it cannot take it is the host of a closed shadow root that came with the markup.
 * @param {HTMLElement} element
 */
function hidesFocus(element) {
  const takesFocus = element.tabIndex >= 0 || hasAttribute(element, 'tabindex') || element.isContentEditable || scrollsAtAll(element);
  return !takesFocus && /-|^(article|aside|div|footer|header|main|nav|p|section|span)$/.test(element.localName);
}

export function describeFocus() {
  const element = /** @type {HTMLInputElement | null} */ (focusedElement((host) => shadowRootOf(host) ?? attachedRoots.get(host)));
  const hidden = element !== null && hidesFocus(element);
  const takesText = isTextField(element) ? !element?.readOnly : element?.isContentEditable || element?.localName === 'select';
  const attribute = (/** @type {string} */ name) => (element && getAttribute(element, name)) ?? '';
  return {
    tag: element?.tagName ?? '',
    id: attribute('id'),
    className: attribute('class'),
    placeholder: attribute('placeholder'),
    label: element?.labels?.[0]?.textContent?.slice(0, 120) ?? attribute('aria-label'),
    isBody: !element || element === document.body,
    editable: Boolean(takesText || hidden || (element && hasEditContext(element))),
    password: hidden || element?.type === 'password',
  };
}

/** @param {Element} element @param {number} direction @returns {number} how far a person could scroll it that way */
function scrollRoom(element, direction) {
  const { documentElement: root, body } = document;
  const isPage = element === document.scrollingElement;
  // The body's overflow passes to the viewport when the root sets none.
  const pageStyleOwner = getComputedStyle(root).overflowY === 'visible' && body ? body : root;
  if (!isPage && (element === root || element === pageStyleOwner)) return 0;
  const { overflowY, flexDirection } = getComputedStyle(isPage ? pageStyleOwner : element);
  if (!['auto', 'scroll', isPage && 'visible'].includes(overflowY)) return 0;
  const range = element.scrollHeight - element.clientHeight;
  // A reversed column starts at its bottom, and counts down from zero.
  const above = element.scrollTop + (flexDirection === 'column-reverse' && !isPage ? range : 0);
  return Math.floor(direction > 0 ? range - above : above);
}

/** @param {Element} element */
function scrollsAtAll(element) {
  return element.scrollHeight > element.clientHeight && scrollRoom(element, 1) + scrollRoom(element, -1) > 0;
}

/** @param {Element} element */
function visibleArea(element) {
  const { left, top, right, bottom } = getBoundingClientRect(element);
  return Math.max(0, Math.min(right, innerWidth) - Math.max(left, 0)) * Math.max(0, Math.min(bottom, innerHeight) - Math.max(top, 0));
}

/** @returns {Element | undefined} the page if it scrolls, else the pane that fills most of the viewport */
function mainScroller() {
  if (document.scrollingElement && scrollsAtAll(document.scrollingElement)) return document.scrollingElement;
  const panes = roots().flatMap((root) => [...querySelectorAll(root, '*')].filter(scrollsAtAll));
  return panes.toSorted((first, second) => visibleArea(second) - visibleArea(first))[0];
}

/**
 * Scrolls the pane under the point if it can move, else the main scroller if `orMain`.
 * @param {{point: Point | null, distance: number, orMain: boolean}} request
 */
export function scrollPane({ point, distance, orMain }) {
  /** @type {Element | null | undefined} */
  let pane = point && aimedElement(point);
  while (pane && scrollRoom(pane, distance) < 1) pane = pane.assignedSlot ?? parentOf(pane);
  pane ??= orMain ? mainScroller() : null;
  if (!pane) return null;
  const before = pane.scrollTop;
  scrollElementBy(pane, { top: distance, behavior: 'instant' });
  return { distance: Math.round(Math.abs(pane.scrollTop - before)), atEnd: scrollRoom(pane, distance) < 1 };
}
