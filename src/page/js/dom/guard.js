// The page can change between the readiness check and the click, if only because the pointer arrives.
// The guard sees where the press lands, and keeps a stray one from the page so that it can be tried again.

const PRESS_EVENTS = ['pointerdown', 'mousedown', 'pointerup', 'mouseup', 'click', 'auxclick', 'dblclick', 'contextmenu'];

/** A guard that outlives its command must not eat a later click. */
const GUARD_LIFETIME_MS = 10_000;

/** @type {{handle: number, verdict: 'unseen' | 'hit' | 'stopped', stop: AbortController} | null} */
let clickGuard = null;

/**
 * @param {Element} element
 * @param {Point} point
 */
function armGuard(element, point) {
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
      forgetPage();
    }
    if (guard.verdict !== 'stopped' || performance.now() > expiry) return guard.stop.abort();
    event.preventDefault();
    event.stopImmediatePropagation();
  };
  for (const type of PRESS_EVENTS) window.addEventListener(type, judge, { capture: true, signal: guard.stop.signal });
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
