// The first listener to hear trusted input. Drivers aim at a point or at the focus, and the page can change while the
// input is on its way. So a document takes none until the service has aimed at it, and a guard rules on each event.

import { toJson } from '../shared/answer.js';
import { focusedElement } from '../shared/elements.js';
import { JUDGE_EVENT, KEY_EVENTS, PASS, POINTER_EVENTS } from '../shared/gate.js';
import { composedPath, dispatch, listen, tagOf } from '../shared/natives.js';
import { clickListenerDepth } from './listeners.js';
import { now } from './schedule.js';
import { onTrace } from './trace.js';

/** A person may use a visible browser, so there the gate opens by itself, sooner than they can react. */
const ATTENDED_DELAY = 300;
/** A guard that outlives its command must not eat later input. */
const GUARD_LIFETIME = 10_000;
const [OPEN_MESSAGE, CLOSE_MESSAGE] = ['tabwire.open', 'tabwire.close'];

const { defineProperty } = Object;
const { ClipboardEvent } = window;

let opensAt = 0;
let guardedUntil = 0;
let ruling = PASS;
/** Whether the press or key that is under way was let in. A drag may end in a frame that saw no press. */
const admitted = { pointer: window !== top, key: false };
let turnedAway = 0;
/** @type {Element | true | null} What the next keys are for: true for whatever has the focus, null until a step has begun. */
let aimedFocus = null;

/** @type {(parent: Window) => Window[]} Frames in shadow trees are not among them. */
const framesOf = (parent) => Array.from({ length: parent.length }, (_, i) => parent[i]);

/** Input may be meant for a frame in a closed shadow tree, at which the service cannot aim. */
function canBeAimedAt() {
  for (let inner = /** @type {Window} */ (window); inner.parent && inner !== inner.parent; inner = inner.parent) {
    if (!framesOf(inner.parent).includes(inner)) return false;
  }
  return true;
}

function closeGate() {
  opensAt = attended ? now() + ATTENDED_DELAY : Infinity;
}

/** For a document that is new, or that may come back from the browser's cache. */
export function resetGate() {
  closeGate();
  [guardedUntil, aimedFocus, admitted.pointer, admitted.key] = [0, null, window !== top, false];
}

/** @type {(parent: Window, message: string) => void} */
function tellFrames(parent, message) {
  for (const frame of framesOf(parent)) {
    frame.postMessage(message, '*');
    tellFrames(frame, message);
  }
}

/** Before a key of a secret, where gates open by themselves. */
export function closeOtherGates() {
  if (!attended || !top) return;
  if (top !== window) top.postMessage(CLOSE_MESSAGE, '*');
  tellFrames(top, CLOSE_MESSAGE);
}

/**
 * A step begins in this document.
 * @param {Element | null} aimed
 * @param {boolean} guarded Only what a guard lets in is meant for it.
 * @param {boolean} inFrame The input is meant for one of its frames.
 */
export function aimGate(aimed, guarded, inFrame) {
  turnedAway = 0;
  aimAtFocus();
  if (!guarded) guardedUntil = 0;
  if (guarded || inFrame) closeGate();
  else opensAt = 0;
  // These do not say which frame is theirs.
  if (aimed && !inFrame && ['embed', 'object'].includes(tagOf(aimed))) tellFrames(window, OPEN_MESSAGE);
}

/** The next keys are for the element that has the focus now. */
export function aimAtFocus() {
  const focused = focusedElement();
  aimedFocus = focused instanceof HTMLElement && focused !== document.body ? focused : true;
}

export function takeAimedFocus() {
  const aimed = aimedFocus;
  aimedFocus &&= true;
  return aimed;
}

/** @param {boolean} on */
export function setGuarded(on) {
  guardedUntil = on ? now() + GUARD_LIFETIME : 0;
}

/** @param {Ruling} given */
export function rule(given) {
  ruling = given;
}

/** How many presses and keys came that were meant for another document. */
export const countTurnedAway = () => turnedAway;

/** @param {{text: string, html?: string}} content */
function transferOf({ text, html }) {
  const transfer = new DataTransfer();
  transfer.setData('text/plain', text);
  if (html) transfer.setData('text/html', html);
  return transfer;
}

/**
 * What an editor would copy now, without touching the clipboard.
 * @param {Element} editor
 */
export function copiedFrom(editor) {
  const transfer = new DataTransfer();
  const event = new ClipboardEvent('copy', { bubbles: true, cancelable: true, composed: true });
  dispatch(editor, defineProperty(event, 'clipboardData', { value: transfer }));
  return transfer.types.includes('text/plain') ? transfer.getData('text/plain') : null;
}

/** @param {any} event @returns {Ruling} */
function askGuard(event) {
  setGuarded(true);
  const path = composedPath(event);
  const { type, key, inputType, clientX: x, clientY: y } = event;
  /** @type {InputFacts} */
  const facts = { type, key, inputType, x, y, listenerDepth: type.endsWith('down') ? clickListenerDepth(path) : -1 };
  ruling = PASS;
  dispatch(path[0], new CustomEvent(JUDGE_EVENT, { composed: true, detail: toJson(facts) }));
  return ruling;
}

/** @param {any} event @returns {Ruling} */
function admit(event) {
  const isOpen = opensAt <= now() || !canBeAimedAt();
  const device = KEY_EVENTS.includes(event.type) ? 'key' : 'pointer';
  if (event.type === 'pointerdown' || event.type === 'keydown') {
    admitted[device] = isOpen;
    if (!isOpen) turnedAway++;
  }
  const passes = isOpen || admitted[device] || (event.type === 'beforeinput' && event.inputType !== 'insertText');
  if (event.type === 'keyup') admitted.key = false;
  return { hide: !passes, cancel: !passes };
}

/** @param {any} event */
function onInput(event) {
  // A click with no count comes from a key or a script.
  if (!event.isTrusted || (event.type === 'click' && event.detail === 0)) return;
  const { hide, cancel, content } = guardedUntil > now() ? askGuard(event) : admit(event);
  if (event.type === 'pointerdown') aimedFocus &&= true;
  if (hide) event.stopImmediatePropagation();
  // Cancelling a `pointerdown` would suppress the `mousedown` whose default is to move the focus.
  if (cancel && event.type !== 'pointerdown') event.preventDefault();
  if (content && event.type === 'paste') defineProperty(event, 'clipboardData', { value: transferOf(content) });
  else if (content) defineProperty(event, 'data', { value: content.text });
}

/** @param {MessageEvent} event */
function onMessage(event) {
  if (event.data !== OPEN_MESSAGE && event.data !== CLOSE_MESSAGE) return onTrace(event);
  event.stopImmediatePropagation();
  if (event.data === OPEN_MESSAGE) opensAt = 0;
  else closeGate();
}

/** Keys come back to a frame only when they are aimed at it again. @param {Event} event */
function onBlur(event) {
  if (event.target === window && !attended) closeGate();
}

export function listenAtGate() {
  for (const type of [...POINTER_EVENTS, ...KEY_EVENTS]) listen(window, type, onInput, { capture: true });
  listen(window, 'pagehide', resetGate);
  listen(window, 'message', onMessage);
  if (window !== top) listen(window, 'blur', onBlur);
}
