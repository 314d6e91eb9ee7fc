// Frames as their parent sees them: where their pixels land, and whether a point in them can be clicked.

/**
 * Maps a frame's viewport into an outer one: `outer = origin + inner * scale`.
 * @typedef {{x: number, y: number, scaleX: number, scaleY: number}} Placement
 */

/**
 * @param {Element} frame
 * @returns {Placement}
 */
function placementOf(frame) {
  const box = frame.getBoundingClientRect();
  const { offsetWidth, offsetHeight, clientLeft, clientTop } = /** @type {HTMLElement} */ (frame);
  const { paddingLeft, paddingTop } = styleOf(frame);
  const [scaleX, scaleY] = [box.width / offsetWidth || 1, box.height / offsetHeight || 1];
  return {
    x: box.left + (clientLeft + parseFloat(paddingLeft)) * scaleX,
    y: box.top + (clientTop + parseFloat(paddingTop)) * scaleY,
    scaleX,
    scaleY,
  };
}

/** @type {(point: Point, placement: Placement) => Point} */
const placedPoint = (point, { x, y, scaleX, scaleY }) => ({ x: x + point.x * scaleX, y: y + point.y * scaleY });

/** @typedef {{x: number, y: number, width: number, height: number}} Box */

/** @type {(box: Box, placement: Placement) => Box} */
const placedBox = (box, placement) => ({
  ...placedPoint(box, placement),
  width: box.width * placement.scaleX,
  height: box.height * placement.scaleY,
});

/**
 * What a snapshot of a frame needs from its parent.
 * @param {Element} frame
 * @param {Area} clip The part of the parent that is being read.
 * @param {Placement} outer The parent's own placement in the tab.
 */
function frameView(frame, clip, outer) {
  const { x, y, scaleX, scaleY } = placementOf(frame);
  // JSON has no infinity.
  const finite = (/** @type {number} */ value) => Math.max(-1e9, Math.min(1e9, value));
  return {
    placement: { ...placedPoint({ x, y }, outer), scaleX: scaleX * outer.scaleX, scaleY: scaleY * outer.scaleY },
    clip: {
      left: finite((clip.left - x) / scaleX),
      top: finite((clip.top - y) / scaleY),
      right: finite((clip.right - x) / scaleX),
      bottom: finite((clip.bottom - y) / scaleY),
    },
  };
}

/** The document's address and its frames, in document order. */
function frameListing() {
  const frames = census(document).hosts.length === 0 && window.length === 0 ? [] : selectAll('iframe, frame');
  return {
    url: location.href.slice(0, 100_000),
    frames: frames.map((frame) => ({ handle: handleOf(frame), name: attr(frame, 'name') || attr(frame, 'id'), src: attr(frame, 'src').slice(0, 2000) })),
  };
}

/**
 * Carries a click point from a frame out into this document, scrolling it into view.
 * @param {Element} frame
 * @param {Point} inner
 * @param {Needs} needs
 */
async function pointThroughFrame(frame, inner, needs) {
  const locate = () => placedPoint(inner, placementOf(frame));
  let scrolled = false;
  if (elementAt(locate()) !== frame) {
    scrolled = centrePoint(frame, locate);
    if (scrolled) await framesDrawn();
  }
  if (needs.still && (await isMoving(frame))) return miss('moving', 'its frame is moving');
  const point = locate();
  const top = elementAt(point);
  if (!top) return miss('outside');
  return top !== frame && needs.uncovered ? covered(top) : { point, scrolled };
}

/** Input finds its way to a frame in another process by what was last drawn. */
async function framesDrawn() {
  await nextFrame();
  await nextFrame();
}
