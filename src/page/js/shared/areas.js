// The areas of an image map, which have no box of their own and are drawn by an image elsewhere.

import { checkVisibility, getAttribute, getBoundingClientRect, getRootNode, querySelectorAll, tagOf } from './natives.js';

/** @type {(image: Element) => Element | undefined} */
function mapOf(image) {
  const name = /#(.+)/.exec(getAttribute(image, 'usemap') ?? '')?.[1];
  const isNamed = (/** @type {Element} */ map) => getAttribute(map, 'name') === name || map.id === name;
  return name ? [...querySelectorAll(getRootNode(image), 'map')].find(isNamed) : undefined;
}

/** @type {(image: Element) => Element[]} */
export const areasOf = (image) => [...(mapOf(image)?.querySelectorAll('area') ?? [])];

/**
 * The image that draws this area, if it is one.
 * @param {Element} element
 */
export function imageOf(element) {
  const map = tagOf(element) === 'area' && element.closest('map');
  if (!map) return null;
  return [...querySelectorAll(getRootNode(map), 'img[usemap]')].find((image) => mapOf(image) === map && checkVisibility(image)) ?? null;
}

/** How many corners stand in for a circle. */
const CIRCLE_CORNERS = 32;

/**
 * An area's shape as a polygon in the viewport.
 * @param {Element} area
 * @param {Element} image
 * @returns {Point[]}
 */
function cornersOf(area, image) {
  const shape = getAttribute(area, 'shape')?.toLowerCase() ?? 'rect';
  const { offsetWidth, offsetHeight } = /** @type {HTMLElement} */ (image);
  let coords = shape === 'default' ? [0, 0, offsetWidth, offsetHeight] : (getAttribute(area, 'coords')?.match(/-?[\d.]+/g) ?? []).map(Number);
  if (shape.startsWith('circ')) {
    const [x, y, radius] = coords;
    const angles = Array.from({ length: CIRCLE_CORNERS }, (_, i) => (2 * Math.PI * i) / CIRCLE_CORNERS);
    coords = angles.flatMap((angle) => [x + radius * Math.cos(angle), y + radius * Math.sin(angle)]);
  } else if (!shape.startsWith('poly')) {
    const [left, top, right, bottom] = coords;
    coords = [left, top, right, top, right, bottom, left, bottom];
  }
  const box = getBoundingClientRect(image);
  const corners = coords.flatMap((x, i) => (i % 2 ? [] : { x: box.left + (x * box.width) / offsetWidth, y: box.top + (coords[i + 1] * box.height) / offsetHeight }));
  return corners.filter(({ x, y }) => Number.isFinite(x + y));
}

/**
 * The box around an area's shape.
 * @param {Element} area
 * @param {Element} image
 */
export function areaBox(area, image) {
  const corners = cornersOf(area, image);
  if (corners.length < 3) return new DOMRect();
  const [xs, ys, box] = [corners.map(({ x }) => x), corners.map(({ y }) => y), getBoundingClientRect(image)];
  const [left, top] = [Math.max(box.left, Math.min(...xs)), Math.max(box.top, Math.min(...ys))];
  const [right, bottom] = [Math.min(box.right, Math.max(...xs)), Math.min(box.bottom, Math.max(...ys))];
  return new DOMRect(left, top, Math.max(0, right - left), Math.max(0, bottom - top));
}

/**
 * A ray from inside a polygon crosses an odd number of its edges.
 * @param {Point} point
 * @param {Point[]} corners
 */
function isInside({ x, y }, corners) {
  const crossed = corners.filter((from, i) => {
    const to = corners[(i + 1) % corners.length];
    return from.y > y !== to.y > y && x < from.x + ((y - from.y) * (to.x - from.x)) / (to.y - from.y);
  });
  return crossed.length % 2 === 1;
}

/**
 * The area that takes a click at a point of an image. On an edge, where browsers round differently, there is none.
 * @param {Element} image
 * @param {Point} point
 */
export function areaAt(image, { x, y }) {
  const shapes = areasOf(image).map((area) => ({ area, corners: cornersOf(area, image) }));
  const around = [-1, 1].flatMap((across) => [-1, 1].map((down) => shapes.find(({ corners }) => isInside({ x: x + across, y: y + down }, corners))));
  return around.every((shape) => shape === around[0]) ? around[0]?.area : undefined;
}
