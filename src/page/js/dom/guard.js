// The page can change between the readiness check and the click, if only because the pointer arrives.
// The guard sees where the press lands, and keeps a stray one from the page so that it can be tried again.

import { hooks } from '../shared/hooks.js';
import { clearCaches, framesDrawn } from './cache.js';
import { faceOf } from './controls.js';
import { reaches } from './ready.js';
import { handleOf } from './registry.js';
import { isFrame } from './tree.js';

const PRESS_EVENTS = ['pointerdown', 'mousedown', 'pointerup', 'mouseup', 'click', 'auxclick', 'dblclick', 'contextmenu'];

/** A guard that outlives its command must not eat a later click. */
const GUARD_LIFETIME_MS = 10_000;

/** @type {{handle: number, verdict: 'unseen' | 'hit' | 'stopped', stop: AbortController} | null} */
let clickGuard = null;

/**
 * @param {Element} element
 * @param {Point} point
 */
export function armGuard(element, point) {
  clickGuard?.stop.abort();
  const target = faceOf(element);
  // Input to a frame or a plug-in does not pass through this window.
  const opaque = isFrame(target) || target.matches('object, embed');
  /** @type {NonNullable<typeof clickGuard>} */
  const guard = { handle: handleOf(element), verdict: opaque ? 'hit' : 'unseen', stop: new AbortController() };
  clickGuard = guard;
  const expiry = performance.now() + GUARD_LIFETIME_MS;
  const judge = (/** @type {Event} */ event) => {
    if (!event.isTrusted || !(event instanceof MouseEvent)) return;
    if (guard.verdict === 'unseen') {
      const hit = event.composedPath().find((node) => node instanceof Element);
      const ours = performance.now() < expiry && Math.hypot(event.clientX - point.x, event.clientY - point.y) < 3;
      if (hit && reaches(target, hit)) guard.verdict = 'hit';
      else if (ours) guard.verdict = 'stopped';
      clearCaches();
    }
    if (guard.verdict !== 'stopped' || performance.now() > expiry) return guard.stop.abort();
    event.preventDefault();
    event.stopImmediatePropagation();
  };
  for (const type of PRESS_EVENTS) hooks.listen(window, type, judge, { capture: true, signal: guard.stop.signal });
}

/**
 * Ends the guard. In a new document there is none: the click led here.
 * @param {number} handle
 */
async function guardVerdict(handle) {
  const guard = clickGuard;
  if (guard?.handle !== handle) return 'hit';
  if (guard.verdict === 'unseen') await framesDrawn();
  guard.stop.abort();
  return guard.verdict;
}

/**
 * Ends the guard and, if the press reached its element, waits for what it started.
 * @param {{handle: number, settle: object | null}} request
 */
export async function settleAfterPress({ handle, settle }) {
  const verdict = await guardVerdict(handle);
  return { verdict, report: verdict === 'hit' && settle ? await hooks.settle(settle) : null };
}
