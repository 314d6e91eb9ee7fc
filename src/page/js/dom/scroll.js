// Scrolling panes and the page.

import { imageOf } from '../shared/areas.js';
import { hooks } from '../shared/hooks.js';
import { centreOf } from './geometry.js';
import { closestDrawn } from './tree.js';
import { boxOf, clipperOf, clipsContent, styleOf, viewportArea } from './visibility.js';

export const pageScroller = () => document.scrollingElement ?? document.documentElement;

/** @type {(overflow: string) => boolean} */
const allowsScrolling = (overflow) => overflow === 'auto' || overflow === 'scroll';

/**
 * How many pixels of a pane's content are out of view on each side.
 * @param {Element} pane
 */
export function outOfView(pane) {
  const { overflowX, overflowY, direction, flexDirection } = styleOf(pane);
  const isPage = pane === pageScroller();
  const height = isPage || allowsScrolling(overflowY) ? pane.scrollHeight - pane.clientHeight : 0;
  const width = isPage || allowsScrolling(overflowX) ? pane.scrollWidth - pane.clientWidth : 0;
  // Offsets run negative from the far edge in reversed layouts.
  const fromBottom = pane.scrollTop < 0 || (!isPage && flexDirection === 'column-reverse');
  const above = Math.round(height && (fromBottom ? height + pane.scrollTop : pane.scrollTop));
  const left = Math.round(width && (direction === 'rtl' ? width + pane.scrollLeft : pane.scrollLeft));
  return { above, below: Math.max(0, height - above), left, right: Math.max(0, width - left) };
}

/** @param {Element} element */
function scrollsVertically(element) {
  return element.scrollHeight - element.clientHeight > 1 && allowsScrolling(styleOf(element).overflowY) && clipsContent(element, styleOf(element));
}

/**
 * Scrolls the panes around an element, innermost first, until a point that moves with it is in their middle.
 * @param {Element} element
 * @param {() => Point} locate
 * @returns {boolean} Whether anything moved.
 */
export function centrePoint(element, locate) {
  const start = locate();
  for (let pane = clipperOf(element); pane !== 'viewport'; pane = clipperOf(pane)) {
    const area = pane === 'page' ? viewportArea() : pane.getBoundingClientRect();
    const [point, middle] = [locate(), centreOf(area)];
    const left = point.x > area.left && point.x < area.right - 20 ? 0 : point.x - middle.x;
    (pane === 'page' ? window : pane).scrollBy({ left, top: point.y - middle.y, behavior: 'instant' });
    if (pane === 'page') break;
  }
  const end = locate();
  return Math.abs(end.x - start.x) >= 1 || Math.abs(end.y - start.y) >= 1;
}

/**
 * @param {Element} element
 * @param {ScrollLogicalPosition} block
 * @returns {boolean} Whether it moved.
 */
export function reveal(element, block) {
  if (imageOf(element)) return centrePoint(element, () => centreOf(boxOf(element)));
  const before = boxOf(element);
  const boxed = closestDrawn(element, (ancestor) => styleOf(ancestor).display !== 'contents') ?? element;
  boxed.scrollIntoView({ block, inline: block === 'center' || block === 'nearest' ? 'nearest' : 'center', behavior: 'instant' });
  const after = boxOf(element);
  return before.top !== after.top || before.left !== after.left;
}

/**
 * Scrolls the pane that is or holds the element, by its own height for each page.
 * @param {Element} element
 * @param {number} pages Negative to go up.
 */
export function scrollPages(element, pages) {
  const pane = closestDrawn(element, scrollsVertically) ?? pageScroller();
  const start = pane.scrollTop;
  pane.scrollBy({ top: pages * pane.clientHeight, behavior: 'instant' });
  return { distance: Math.round(Math.abs(pane.scrollTop - start)), atEnd: outOfView(pane)[pages > 0 ? 'below' : 'above'] <= 1 };
}

/** The viewport's place in the page, and the page's size. */
export function pageLayout() {
  const { scrollWidth, scrollHeight } = pageScroller();
  return {
    viewport: { x: scrollX, y: scrollY, width: innerWidth, height: innerHeight },
    page: { x: 0, y: 0, width: Math.max(scrollWidth, innerWidth), height: Math.max(scrollHeight, innerHeight) },
  };
}

/** How long a turn of the wheel may take to move anything. */
const WHEEL_LATENCY_MS = 250;

/** @type {Promise<unknown> | undefined} */
let scrollStart;

export function expectScroll() {
  scrollStart = new Promise((resolve) => hooks.listen(window, 'scroll', resolve, { capture: true, once: true }));
}

/** Browsers scroll for the wheel outside the page's thread, and tell the page later. */
export async function awaitScroll() {
  await Promise.race([scrollStart, new Promise((resolve) => hooks.native.setTimeout(resolve, WHEEL_LATENCY_MS))]);
}
