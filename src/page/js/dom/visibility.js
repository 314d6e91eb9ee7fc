// An element's box, and whether a person could see an element, at most by scrolling.

import { checkVisibility, getBoundingClientRect, getPropertyValue, matchesCss } from '../shared/natives.js';
import { memoized } from './cache.js';
import { hasSize, isTiny, overlaps } from './geometry.js';
import { closestDrawn, drawnParent, eachDrawnChild, isElement, isField, isOption, pageBody } from './tree.js';

export const styleOf = memoized((/** @type {Element} */ element) => getComputedStyle(element));

/** @type {() => Area} */
export const viewportArea = () => ({ left: 0, top: 0, right: innerWidth, bottom: innerHeight });

/** What scrolling the document can bring into view. */
export function pageArea() {
  const leftToRight = styleOf(pageBody()).direction !== 'rtl';
  return { left: leftToRight ? -scrollX : -Infinity, top: -scrollY, right: Infinity, bottom: Infinity };
}

/**
 * The element's own box as plain numbers, which are faster to read many times than a `DOMRect`'s getters.
 * @param {Element} element
 * @returns {Box & Area}
 */
export function ownBox(element) {
  const { x, y, width, height } = getBoundingClientRect(element);
  return { x, y, width, height, left: x, top: y, right: x + width, bottom: y + height };
}

/** @param {Node} node */
export function textBox(node) {
  const range = document.createRange();
  range.selectNodeContents(node);
  return range.getBoundingClientRect();
}

/**
 * The element's box or, if it has none (`display:contents`, a link around a float), the first box of its content.
 * @param {Element} element
 * @returns {DOMRect}
 */
export function boxOf(element) {
  let box = getBoundingClientRect(element);
  if (hasSize(box)) return box;
  const { display, overflow } = styleOf(element);
  if (display === 'none' || overflow !== 'visible') return box;
  eachDrawnChild(element, (child) => {
    if (hasSize(box)) return;
    const inner = isElement(child) ? boxOf(child) : textBox(child);
    if (hasSize(inner)) box = inner;
  });
  return box;
}

/**
 * Whether the element cuts off what overflows it. The root's overflow, and usually the body's, is the viewport's.
 * @param {Element} element
 * @param {CSSStyleDeclaration} style
 */
export function clipsContent(element, style) {
  if (getPropertyValue(style, 'overflow') === 'visible' || element === document.documentElement) return false;
  if (style.display === 'inline' || style.display === 'contents') return false;
  return element !== document.body || styleOf(document.documentElement).overflow !== 'visible';
}

/** @type {(style: CSSStyleDeclaration) => boolean} */
const anchorsFixed = (style) => style.transform !== 'none' || style.filter !== 'none' || style.contain !== 'none';

/** @type {(element: Element) => boolean} */
const isInTopLayer = (element) => matchesCss(element, ':modal, :popover-open');

/**
 * The nearest ancestor that clips the element, or else what it scrolls with.
 * @type {(element: Element) => Element | 'page' | 'viewport'}
 */
export const clipperOf = memoized((element) => {
  const { position } = styleOf(element);
  let block = drawnParent(element);
  if (position === 'fixed' || position === 'absolute') {
    block = closestDrawn(isInTopLayer(element) ? null : block, (ancestor) => {
      const style = styleOf(ancestor);
      return anchorsFixed(style) || (position === 'absolute' && style.position !== 'static');
    });
  }
  if (!block) return position === 'fixed' ? 'viewport' : 'page';
  return clipsContent(block, styleOf(block)) ? block : clipperOf(block);
});

/**
 * False inside a collapsed container, in a closed drawer, and when parked off the page.
 * @param {Element} element
 * @param {Area} box
 * @returns {boolean}
 */
function isReachable(element, box) {
  const clipper = clipperOf(element);
  if (clipper === 'page') return overlaps(box, pageArea());
  if (clipper === 'viewport') return overlaps(box, viewportArea());
  const outer = getBoundingClientRect(clipper);
  return !isTiny(outer) && isReachable(clipper, outer);
}

/** @type {(select: HTMLSelectElement) => boolean} */
export const isDropdown = (select) => !select.multiple && select.size <= 1;

/**
 * The closed list that holds this option, if it is one.
 * @param {Element} element
 */
export function dropdownOf(element) {
  const select = isOption(element) ? element.closest('select') : null;
  return select && isDropdown(select) ? select : null;
}

/**
 * Not switched off by `display`, `visibility` or a closed `details`.
 * @param {Element} element
 * @returns {boolean}
 */
export function isRendered(element) {
  if (checkVisibility(element, { visibilityProperty: true })) return true;
  const { display, visibility } = styleOf(element);
  if (display === 'none' || visibility !== 'visible') return false;
  const parent = display === 'contents' ? drawnParent(element) : dropdownOf(element);
  return parent !== null && isRendered(parent);
}

/**
 * Takes up room that can be scrolled to, though it may be transparent.
 * @param {Element} element
 */
export function isLaidOut(element) {
  const drawn = dropdownOf(element) ?? element;
  if (!isRendered(element)) return false;
  const box = boxOf(drawn);
  return hasSize(box) && isReachable(drawn, box);
}

/** @type {(element: Element) => boolean} */
export const isTransparent = memoized((element) => {
  const parent = drawnParent(element);
  // A transparent field usually lies over its own styled picture.
  return (!isField(element) && styleOf(element).opacity === '0') || (parent !== null && isTransparent(parent));
});

/** @type {(element: Element) => boolean} */
export const isVisible = (element) => isLaidOut(element) && !isTransparent(element);
