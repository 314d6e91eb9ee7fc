// Arithmetic on points and rectangles.

/** @type {(a: Area, b: Area) => Area} */
export const intersection = (a, b) => ({
  left: Math.max(a.left, b.left),
  top: Math.max(a.top, b.top),
  right: Math.min(a.right, b.right),
  bottom: Math.min(a.bottom, b.bottom),
});

/** @type {(area: Area, margin: number) => Area} */
export const grown = (area, margin) => ({
  left: area.left - margin,
  top: area.top - margin,
  right: area.right + margin,
  bottom: area.bottom + margin,
});

/** @type {(area: Area) => boolean} */
export const hasSize = (area) => area.right > area.left && area.bottom > area.top;

/** @type {(a: Area, b: Area) => boolean} */
export const overlaps = (a, b) => a.left < b.right && a.right > b.left && a.top < b.bottom && a.bottom > b.top;

/** @type {(outer: Area, inner: Area) => boolean} */
export const surrounds = (outer, inner) =>
  outer.left <= inner.left && outer.right >= inner.right && outer.top <= inner.top && outer.bottom >= inner.bottom;

/** @type {(area: Area) => Point} */
export const centreOf = (area) => ({ x: (area.left + area.right) / 2, y: (area.top + area.bottom) / 2 });

/** One pixel or less: how pages keep content for screen readers only. */
export const isTiny = (/** @type {Area} */ area) => area.right - area.left <= 1 || area.bottom - area.top <= 1;

/** @type {(point: Point, placement: Placement) => Point} */
export const placedPoint = (point, { x, y, scaleX, scaleY }) => ({ x: x + point.x * scaleX, y: y + point.y * scaleY });

/** @type {(box: Box, placement: Placement) => Box} */
export const placedBox = (box, placement) => ({
  ...placedPoint(box, placement),
  width: box.width * placement.scaleX,
  height: box.height * placement.scaleY,
});
