// Frames as their parent sees them: where their pixels land, and whether a point in them can be clicked.

import { elementAt, placementOf } from '../shared/elements.js';
import { framesDrawn } from './cache.js';
import { placedPoint } from './geometry.js';
import { isMoving } from './motion.js';
import { notReady } from './not-ready.js';
import { covered } from './ready.js';
import { handleOf } from './registry.js';
import { centrePoint } from './scroll.js';
import { attr, isFrame, selectAll, shadowHosts } from './tree.js';

/**
 * What a snapshot of a frame needs from its parent.
 * @param {Element} frame
 * @param {Area} clip The part of the parent that is being read.
 * @param {Placement} outer The parent's own placement in the tab.
 */
export function frameView(frame, clip, outer) {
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

/**
 * A lazy frame, or one whose response has not come, has only its first, blank document. Chrome runs no script there.
 * @param {HTMLIFrameElement} frame
 */
function isUnloaded({ src, contentDocument: content }) {
  return /^https?:/.test(src) && content?.URL === 'about:blank' && !content.body?.firstChild;
}

/** The document's address and its frames, in document order. */
export function frameListing() {
  const frames = shadowHosts(document).length === 0 && window.length === 0 ? [] : selectAll('iframe, frame, object, embed').filter(isFrame);
  return {
    url: location.href.slice(0, 100_000),
    frames: frames.map((frame) => ({
      handle: handleOf(frame),
      name: attr(frame, 'name') || attr(frame, 'id'),
      src: (attr(frame, 'src') || attr(frame, 'data')).slice(0, 2000),
      unloaded: isUnloaded(frame),
    })),
  };
}

/**
 * Carries a click point from a frame out into this document, scrolling it into view.
 * @param {Element} frame
 * @param {Point} inner
 * @param {Actionability} needs
 */
export async function pointThroughFrame(frame, inner, needs) {
  const locate = () => placedPoint(inner, placementOf(frame));
  let scrolled = false;
  if (elementAt(locate()) !== frame) {
    scrolled = centrePoint(frame, locate);
    if (scrolled) await framesDrawn();
  }
  if (needs.still && (await isMoving(frame))) return notReady('moving', 'its frame is moving');
  const point = locate();
  const top = elementAt(point);
  if (!top) return notReady('outside');
  return top !== frame && needs.uncovered ? covered(top) : { point, scrolled };
}
