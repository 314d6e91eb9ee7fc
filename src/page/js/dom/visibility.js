// An element's box, and whether a person could see an element, at most by scrolling.

import { areaBox, imageOf } from '../shared/areas.js';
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

/** @type {(node: Node) => DOMRect} */
const nodeBox = (node) => (isElement(node) ? getBoundingClientRect(node) : textBox(node));

/** @type {(element: Element) => Node | null} The first node with a size in an element that has none. */
const firstSizedContent = memoized((element) => {
  const { display, overflow } = styleOf(element);
  /** @type {Node | null} */
  let found = null;
  if (display === 'none' || overflow !== 'visible') return found;
  eachDrawnChild(element, (child) => {
    found ??= hasSize(nodeBox(child)) ? child : isElement(child) ? firstSizedContent(child) : null;
  });
  return found;
});

/**
 * The element's box or, if it has none (`display:contents`, a link around a float), the first box of its content.
 * @param {Element} element
 * @returns {DOMRect}
 */
export function boxOf(element) {
  const image = imageOf(element);
  if (image) return areaBox(element, image);
  const box = getBoundingClientRect(element);
  return hasSize(box) ? box : nodeBox(firstSizedContent(element) ?? element);
}

/** @type {(element: Element) => DOMRect[]} A box for each of its lines. Firefox would give an area its image's. */
export const lineBoxes = (element) => (imageOf(element) ? [] : [...element.getClientRects()]);

/** Firefox lays out nothing much deeper than this. */
const LAID_OUT_DEPTH = 1000;

/** @type {(element: Element) => number} */
const depthOf = memoized((element) => {
  const parent = drawnParent(element);
  return parent ? depthOf(parent) + 1 : 0;
});

/** @type {(element: Element) => boolean} The page means to show it, but it is nested too deeply for the browser. */
export const isBeyondLayout = (element) => depthOf(element) > LAID_OUT_DEPTH && styleOf(element).display !== 'none' && !hasSize(boxOf(element));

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
  const image = imageOf(element);
  if (image) return clipperOf(image);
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
  let clipper = clipperOf(element);
  for (; typeof clipper !== 'string'; clipper = clipperOf(clipper)) {
    box = getBoundingClientRect(clipper);
    if (isTiny(box)) return false;
  }
  return overlaps(box, clipper === 'page' ? pageArea() : viewportArea());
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
  for (let drawn = /** @type {Element | null} */ (imageOf(element) ?? element); drawn; ) {
    if (checkVisibility(drawn, { visibilityProperty: true })) return true;
    const { display, visibility } = styleOf(drawn);
    if (display === 'none' || visibility !== 'visible') return false;
    drawn = display === 'contents' ? drawnParent(drawn) : dropdownOf(drawn);
  }
  return false;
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
