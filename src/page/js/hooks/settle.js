// Opens an action, and reports when its work has ended. The service owns the deadlines: each call waits one slice.

import { hasFocus, listen, native, unlisten } from '../shared/natives.js';
import { aimedElement, aimedFrameOrigin, describeFocus } from './aim.js';
import { action, closeAction, nextProgress, openAction, wake } from './causes.js';
import { onError, onRejection, onViolation, pushLines, takeLines } from './console.js';
import { onActivation, onUnload, takeDepartures } from './departures.js';
import { ERROR_PAGE, pageUrl } from './document.js';
import { listenForFocus } from './focus.js';
import { aimGate, listenAtGate } from './gate.js';
import { onPromptingClick } from './prompts.js';
import { causedAnimations, lastAnyMutation, lastScriptArrival, noteScripts, observing, onScroll, runningAnimations, startObserving, stopObserving } from './rendering.js';
import { nextFrame, nextTask, now } from './schedule.js';
import { STILL_TIME } from './work.js';
/** @import {Action} from './causes.js' */

const ACTION_HORIZON = 2000;
const LOAD_HORIZON = 1000;
/** A load that nobody settles stops being tracked after this many ms. */
const LOAD_TRACKING_TIME = 10_000;
/** A script that has arrived gets this many ms to run. */
const SCRIPT_GRACE = 100;
const RECHECK_INTERVAL = 50;
/** An action stays open this many ms after the service last found it quiet, in case the service looks again. */
const LINGER_TIME = 5000;

let lingering = 0;

function onEdit() {
  if (action) action.edited = true;
}

function endAction() {
  closeAction();
  stopObserving();
  unlisten(window, 'beforeunload', onUnload, true);
}

function watchAction() {
  native.clearTimeout(lingering);
  startObserving();
  // Only while an action is open, since the listener slows every navigation.
  listen(window, 'beforeunload', onUnload);
}

/** Called again before each action, since `document.open()` erases the window's listeners. */
export function listenToWindow() {
  listenAtGate();
  listen(window, 'error', onError);
  listen(window, 'unhandledrejection', onRejection);
  listen(window, 'pagehide', pushLines);
  listen(window, 'securitypolicyviolation', onViolation);
  listen(window, 'load', wake);
  for (const type of ['input', 'change']) listen(window, type, onEdit);
  for (const type of ['scroll', 'scrollend']) listen(window, type, onScroll);
  for (const type of ['click', 'submit']) listen(window, type, onActivation);
  listen(window, 'click', onPromptingClick);
  if ('mozInnerScreenX' in window) listenForFocus();
}

export function openLoad() {
  const load = openAction(LOAD_HORIZON);
  // Work that began before these hooks is out of sight.
  if (document.readyState !== 'loading' && location.href !== 'about:blank') load.lastUnseen = now();
  const forget = () => action === load && !observing && endAction();
  listen(window, 'load', () => native.setTimeout(forget, LOAD_TRACKING_TIME), { once: true });
}

/** @param {{point: Point | null, guarded?: boolean}} aim without a point, input goes to the focus */
export function beginAction({ point, guarded }) {
  endAction();
  listenToWindow();
  openAction(ACTION_HORIZON).oldAnimations = new Set(runningAnimations());
  watchAction();
  const frameOrigin = aimedFrameOrigin(point);
  aimGate(aimedElement(point), Boolean(guarded), frameOrigin !== null);
  return { url: pageUrl(), hasFocus: hasFocus(document), focused: describeFocus(), frameOrigin };
}

/** @param {Action} current @returns {{pending: string[], recheckIn: number}} */
function unfinished(current) {
  const pending = [];
  let recheckIn = RECHECK_INTERVAL;
  const until = (/** @type {number} */ time, /** @type {string} */ label, soonest = time - now()) => {
    if (time <= now()) return;
    pending.push(label);
    recheckIn = Math.min(recheckIn, soonest);
  };
  for (const work of current.pending) {
    if (work.expires <= now()) current.pending.delete(work);
    else if (pending.length < 10) until(work.expires, work.label);
  }
  const { lastUnseen, lastMutation, stillSince, scriptsAt } = current;
  if (document.readyState !== 'complete' && !ERROR_PAGE.test(document.documentURI)) pending.push('document load');
  if (lastUnseen > -Infinity) until(Math.max(lastUnseen, lastMutation) + STILL_TIME, 'an answer from a socket or worker');
  if (stillSince !== undefined) until(Math.max(stillSince, lastAnyMutation) + STILL_TIME, 'DOM changes');
  noteScripts();
  const scriptsRan = lastScriptArrival > current.began && lastMutation > lastScriptArrival;
  if (scriptsAt !== undefined && !scriptsRan) until(scriptsAt + SCRIPT_GRACE, 'a script that has just arrived', 8);
  if (pending.length > 0) return { pending, recheckIn };
  // This brings the styles up to date, so it comes last.
  for (const animation of causedAnimations(current).slice(0, 10)) {
    const name = Reflect.get(animation, 'animationName') ?? Reflect.get(animation, 'transitionProperty') ?? animation.id;
    pending.push(`animation ${name}`.trim());
    listen(animation, 'finish', wake);
  }
  if (document.fonts.status === 'loading') until(Infinity, 'fonts', 8);
  return { pending, recheckIn };
}

/**
 * Waits up to `slice` ms for the action's work to end.
 * @param {{slice: number, frame: boolean, step: boolean, dom: boolean, scripts: boolean}} request `frame` lets a frame's
 *   observers run first, unless this is a `step` that left the DOM alone; `dom` also waits for a still DOM, and `scripts`
 *   says that scripts have just arrived
 */
export async function settleAction({ slice, frame, step, dom, scripts }) {
  const current = action ?? openAction(ACTION_HORIZON);
  if (dom) current.stillSince ??= now();
  if (scripts) current.scriptsAt = now();
  watchAction();
  const end = now() + slice;
  let state;
  for (let frameOwed = frame; ; ) {
    await nextTask();
    state = unfinished(current);
    const quiet = state.pending.length === 0;
    if (step && current.mutationCount === 0) frameOwed = false;
    if (quiet ? !frameOwed : now() >= end || current !== action) break;
    frameOwed = frame && !quiet;
    const wait = Math.min(state.recheckIn, end - now());
    await (quiet ? nextFrame() : nextProgress(wait));
  }
  lingering = native.setTimeout(() => current === action && endAction(), LINGER_TIME);
  return {
    pending: state.pending,
    parsing: document.readyState === 'loading',
    activity: current.workCount + current.mutationCount,
    changed: Boolean(current.edited) || current.mutationCount > 0,
    url: pageUrl(),
    console: takeLines(),
    ...takeDepartures(current),
  };
}
