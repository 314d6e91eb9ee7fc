// Whether an element is moving. Frames are only waited for when something suggests that it may be.

import { nextFrame } from './cache.js';
import { centreOf } from './geometry.js';
import { setOf } from './strings.js';
import { attr, closestDrawn, encloses, rootOf } from './tree.js';
import { boxOf } from './visibility.js';

const PAINT_ONLY = /^(opacity|color|background|boxShadow|textShadow|outline|filter|backdropFilter|fill|stroke|visibility|zIndex|textDecoration)|Color$|Radius$/;
const TRANSFORMING = /^(transform|translate|scale|rotate|offset)/;
const KEYFRAME_FIELDS = setOf('offset computedOffset easing composite');

/** The inline styles through which scripts animate. */
const SCRIPTED_GEOMETRY = /(^|;)\s*(left|top|right|bottom|inset|transform|translate|margin[\w-]*|overflow)\s*:/;

/** A transition this short is waited out, even while its delay or easing holds it still. */
const BRIEF_ANIMATION_MS = 2000;

/** Longer than the tick of any animation library. */
const STILL_FOR_MS = 25;

/** @type {WeakMap<Element, {box: Box, at: number}>} */
const lastSeen = new WeakMap();

/** @type {(element: Element, box: Box) => void} */
export const rememberBox = (element, box) => void lastSeen.set(element, { box, at: performance.now() });

/**
 * What running animations mean for an element.
 * @param {Element} element
 * @returns {'none' | 'possible' | 'endless' | 'certain'}
 */
export function animatedMotion(element) {
  /** @type {Set<Document | ShadowRoot>} */
  const roots = new Set();
  closestDrawn(element, (ancestor) => !roots.add(rootOf(ancestor)));
  /** @type {'none' | 'possible' | 'endless'} */
  let motion = 'none';
  for (const { effect, playState, timeline } of [...roots].flatMap((root) => root.getAnimations())) {
    if (playState !== 'running' || timeline !== document.timeline || !(effect instanceof KeyframeEffect) || !effect.target) continue;
    const properties = effect.getKeyframes().flatMap(Object.keys).filter((key) => !KEYFRAME_FIELDS.has(key) && !PAINT_ONLY.test(key));
    if (properties.length === 0) continue;
    if (!effect.pseudoElement && encloses(effect.target, element)) {
      const { endTime, localTime } = effect.getComputedTiming();
      if (Number(endTime) - Number(localTime) <= BRIEF_ANIMATION_MS) return 'certain';
      motion = 'endless';
    } else if (motion === 'none' && !properties.every((key) => TRANSFORMING.test(key))) motion = 'possible';
  }
  return motion;
}

/** @type {(a: Box, b: Box) => boolean} */
const sameBox = (a, b) => a.x === b.x && a.y === b.y && a.width === b.width && a.height === b.height;

/** @param {Element} element */
export async function isMoving(element) {
  const motion = animatedMotion(element);
  if (motion === 'certain') return true;
  // An animation stands at its start until the compositor has taken it up.
  if (motion === 'endless' && document.getAnimations().some(({ pending }) => pending)) return true;
  const before = boxOf(element);
  if (motion === 'none') {
    if (!closestDrawn(element, (ancestor) => SCRIPTED_GEOMETRY.test(attr(ancestor, 'style')))) return false;
    const seen = lastSeen.get(element);
    if (seen && sameBox(seen.box, before) && performance.now() - seen.at >= STILL_FOR_MS) return false;
  }
  rememberBox(element, before);
  const start = performance.now();
  // Between frames, Chrome may already show an animation as it will be in the next one.
  if (motion !== 'none') await nextFrame();
  do await nextFrame();
  while (performance.now() - start < STILL_FOR_MS && sameBox(before, boxOf(element)));
  const after = boxOf(element);
  if (motion !== 'endless') return !sameBox(before, after);
  // A button that pulses for ever stays under the pointer.
  const [from, to] = [centreOf(before), centreOf(after)];
  return Math.hypot(to.x - from.x, to.y - from.y) > 0.05;
}
