// The readiness check: is the element there, visible, still, enabled and uncovered, and where is it to be hit?

import { elementAt } from '../shared/elements.js';
import { nextFrame } from './cache.js';
import { faceOf, fillMethod, fillsViewport, isClickable, isWidget } from './controls.js';
import { brief, mention } from './describe.js';
import { surfaceOf } from './editors.js';
import { centreOf, hasSize, intersection, surrounds } from './geometry.js';
import { animatedMotion, isMoving } from './motion.js';
import { notReady } from './not-ready.js';
import { indices } from './registry.js';
import { isDisabled, isReadOnly } from './roles.js';
import { centrePoint, reveal } from './scroll.js';
import { closestDrawn, encloses, isLabel, rootOf } from './tree.js';
import { boxOf, clipperOf, dropdownOf, isLaidOut, lineBoxes, styleOf, viewportArea } from './visibility.js';

/**
 * Inert, or under the backdrop of a dialog that it is not part of.
 * @param {Element} element
 */
export function isBehindModal(element) {
  if (closestDrawn(element, (ancestor) => ancestor.hasAttribute('inert'))) return true;
  const { x, y } = centreOf(boxOf(element));
  const point = { x: Math.min(Math.max(x, 1), innerWidth - 20), y: Math.min(Math.max(y, 1), innerHeight - 20) };
  const top = elementAt(point);
  if (encloses(element, top)) return false;
  const layer = closestDrawn(top, (ancestor) => {
    const { position, zIndex } = styleOf(ancestor);
    if (ancestor.matches(':modal, [aria-modal=true]')) return true;
    return position === 'fixed' && !zIndex.startsWith('-') && fillsViewport(ancestor.getBoundingClientRect(), 0.9);
  });
  if (!layer || encloses(layer, element)) return false;
  // A dialog is often a sibling of its backdrop, and may scroll inside.
  const own = closestDrawn(element, (ancestor) => styleOf(ancestor).position === 'fixed');
  return !own || !encloses(own, elementAt(centreOf(own.getBoundingClientRect())));
}

/** @param {Element} cover */
export function covered(cover) {
  // The layer says more than whichever of its children lies at the point.
  const layer = closestDrawn(cover, (ancestor) => /fixed|sticky/.test(styleOf(ancestor).position));
  const named = cover.hasAttribute('id') || !layer ? cover : layer;
  return notReady('covered', mention(named), { coveredBy: brief(named) });
}

/**
 * Whether input that lands on `hit` counts as input to the target.
 * @param {Element} target
 * @param {Element} hit
 */
export function reaches(target, hit) {
  if (encloses(target, hit)) return true;
  const control = closestDrawn(hit, (ancestor) => isWidget(ancestor) || isLabel(ancestor));
  if (control && isLabel(control)) return control.control === target || encloses(control, target);
  if (control && isLabel(target)) return target.control === control;
  // The text of a button may let the pointer through to the button, and slotted text is hit as its host.
  if (control && encloses(control, target) && !isWidget(target)) return encloses(hit, target);
  return hit.shadowRoot !== null && hit.shadowRoot === rootOf(target) && target.querySelector('slot') !== null && styleOf(target).pointerEvents !== 'none';
}

const PROBE_FRACTIONS = [[0.5, 0.5], [0.25, 0.5], [0.75, 0.5], [0.5, 0.2], [0.5, 0.8], [0.08, 0.5], [0.92, 0.5], [0.15, 0.15], [0.85, 0.85]];

/**
 * Whole-pixel points on the part of the element that is in view, the most central first.
 * @param {Element} element
 * @param {Point | null | undefined} position
 * @returns {Point[]}
 */
function probePoints(element, position) {
  let view = viewportArea();
  for (let pane = clipperOf(element); typeof pane !== 'string'; pane = clipperOf(pane)) view = intersection(view, pane.getBoundingClientRect());
  const box = boxOf(element);
  if (position) {
    const [x, y] = [Math.round(box.left + position.x), Math.round(box.top + position.y)];
    return surrounds(view, { left: x, top: y, right: x + 1, bottom: y + 1 }) ? [{ x, y }] : [];
  }
  // A link that wraps has a box for each line, and nothing in the middle of their union.
  const lines = lineBoxes(element).filter(hasSize).slice(0, 4);
  const areas = (lines.length > 0 ? lines : [box]).map((line) => intersection(line, view)).filter(hasSize);
  return PROBE_FRACTIONS.flatMap(([across, down]) =>
    areas.map(({ left, top, right, bottom }) => ({ x: Math.floor(left + (right - left) * across), y: Math.floor(top + (bottom - top) * down) })),
  );
}

/**
 * @param {Element} target
 * @param {Actionability} needs
 * @returns {{point?: Point, cover?: Element}} Neither, if it is out of view.
 */
export function aim(target, { position, uncovered }) {
  const ownsClicks = isClickable(target);
  /** @type {{point?: Point, cover?: Element}} */
  let fallback = {};
  for (const point of probePoints(target, position)) {
    const hit = elementAt(point);
    if (!hit) continue;
    if (!uncovered) return { point, cover: reaches(target, hit) ? undefined : hit };
    if (!reaches(target, hit)) {
      if (!fallback.point) fallback = { point, cover: hit };
      continue;
    }
    // The middle of a clickable row may be its delete button.
    const inner = ownsClicks && closestDrawn(hit, (each) => each === target || isWidget(each) || indices.numberOf(each) !== undefined);
    if (!inner || inner === target || !encloses(target, inner) || (isLabel(target) && target.control === inner)) return { point };
    if (!fallback.point || fallback.cover) fallback = { point };
  }
  return fallback;
}

/**
 * Aims, scrolling if that brings the element into view or out from under a header.
 * @param {Element} target
 * @param {Actionability} needs
 */
function aimWithScrolling(target, needs) {
  let aimed = aim(target, needs);
  let scrolled = false;
  const { position } = needs;
  if (position && !aimed.point) {
    scrolled = centrePoint(target, () => ({ x: boxOf(target).left + position.x, y: boxOf(target).top + position.y }));
    aimed = aim(target, needs);
  }
  for (const block of /** @type {const} */ (['center', 'end', 'start'])) {
    if (aimed.point && (!aimed.cover || !needs.uncovered)) break;
    // No scrolling gets out from under a backdrop, and trying would shake the page at every retry.
    if (aimed.cover && isBehindModal(target)) break;
    // A virtual list ignores the pointer until it has been left alone for a moment.
    if (aimed.cover && styleOf(target).pointerEvents === 'none') break;
    if (reveal(target, block)) scrolled = true;
    aimed = aim(target, needs);
  }
  return { ...aimed, scrolled };
}

/**
 * @param {Element} element
 * @param {Actionability} needs
 * @returns {NotReady | null}
 */
export function blockingState(element, needs) {
  if (!element.isConnected) return notReady('detached');
  if (needs.visible && !isLaidOut(surfaceOf(element) ?? faceOf(element))) return notReady('hidden', mention(element));
  if (needs.enabled && (isDisabled(element) || (isLabel(element) && element.control?.matches(':disabled')))) return notReady('disabled', mention(element));
  if (!needs.editable) return null;
  if (!fillMethod(element)) return notReady('notEditable', mention(element));
  // Some fields are read-only until they get the focus, to keep autofill out.
  if (isReadOnly(element) && element instanceof HTMLElement) element.focus({ preventScroll: true });
  return isReadOnly(element) ? notReady('readOnly', mention(element)) : null;
}

/**
 * @param {Element} element
 * @param {Actionability} needs
 * @param {() => NotReady | null} [recheck] Says whether the element has stopped being the one that was meant.
 * @returns {Promise<NotReady | {outcome: 'ready', point?: Point, cover?: Element, scrolled?: boolean}>}
 */
export async function readiness(element, needs, recheck) {
  const blocked = blockingState(element, needs);
  if (blocked || !needs.point) return blocked ?? { outcome: 'ready' };
  const target = dropdownOf(element) ?? surfaceOf(element) ?? faceOf(element);
  if (needs.still && (await isMoving(target))) return notReady('moving', mention(element));
  let aimed = aimWithScrolling(target, needs);
  const { scrolled } = aimed;
  if (scrolled) {
    // Scroll handlers run with the next frame, and may pin a header or recycle the rows of a list.
    await nextFrame();
    const changed = recheck?.();
    if (changed) return changed;
    aimed = aimWithScrolling(target, needs);
    if (needs.still && animatedMotion(target) === 'certain') return notReady('moving', mention(element));
  }
  const { point, cover } = aimed;
  if (!point) return blockingState(element, needs) ?? notReady('outside', mention(element));
  return blockingState(element, needs) ?? (cover && needs.uncovered ? covered(cover) : { outcome: 'ready', point, cover, scrolled });
}
