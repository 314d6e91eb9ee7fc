// Follows which running code descends from the action, and keeps the list of that code's unfinished work.

import { native, whenSettled } from '../shared/natives.js';
import { nextMicrotask, now } from './schedule.js';
import { ignoringErrors } from './wrap.js';

/**
 * @typedef {object} Action An input, or the document's load.
 * @property {number} began
 * @property {number} horizon A chain that repeats one call for this many ms counts as endless.
 * @property {Set<Work>} pending
 * @property {number} workCount How much work has begun.
 * @property {number} mutationCount
 * @property {number} lastMutation
 * @property {number} lastUnseen When work whose end cannot be seen last began.
 * @property {Map<string, Repeat>} latestChain
 * @property {Set<Animation>} oldAnimations
 * @property {{event: Event, source?: Element}[]} departures Events that may leave the document or open another.
 * @property {(Window | null)[]} popups
 * @property {boolean} [edited] A field's value changed.
 * @property {boolean} [routed] The history moved within the document.
 * @property {number} [stillSince] When the wait for a still DOM began.
 * @property {number} [scriptsAt] When the service last said that scripts had arrived.
 *
 * @typedef {{since: number, count: number}} Repeat
 * @typedef {{action: Action, chain: Map<string, Repeat>}} Cause `chain` has the timer calls among its ancestors.
 * @typedef {Cause & {label: string, expires: number}} Work
 */

/** A promise chain keeps its cause for this many microtasks, after which its cause is unknown. */
const CHAIN_DEPTH = 40;
const currentEvent = Object.getOwnPropertyDescriptor(window, 'event')?.get?.bind(window) ?? (() => undefined);

/** @type {Action | null} */
export let action = null;
/** @type {Cause | null | undefined} The running code's cause: null for the background, undefined if unknown. */
let ambient;
let ambientLife = 0;
/** @type {WeakMap<object, Cause | null>} The cause of the events that an object fires. */
export const sources = new WeakMap();
/** @type {(() => void) | undefined} */
let onProgress;

export function wake() {
  onProgress?.();
}

/** @param {number} timeout @returns {Promise<void>} resolved by `wake`, or after this many ms */
export function nextProgress(timeout) {
  return new Promise((done) => native.setTimeout((onProgress = done), timeout));
}

export function closeAction() {
  action = null;
}

/** @param {number} horizon @returns {Action} */
export function openAction(horizon) {
  const counts = { workCount: 0, mutationCount: 0, lastMutation: 0, lastUnseen: -Infinity };
  const seen = { oldAnimations: new Set(), departures: [], popups: [] };
  action = { began: now(), horizon, pending: new Set(), latestChain: new Map(), ...counts, ...seen };
  return action;
}

function fade() {
  if (--ambientLife > 0) nextMicrotask(fade);
  else ambient = undefined;
}

/** @param {Cause | null} cause what the code from here to the end of this task descends from */
export function enter(cause) {
  if (!action) return;
  if (ambientLife === 0) nextMicrotask(fade);
  ambient = cause;
  ambientLife = CHAIN_DEPTH;
}

/** @param {Event | undefined} event @returns {Cause | null | undefined} */
function causeOfEvent(event) {
  const target = event?.target;
  if (!target || target instanceof Node) return event?.type === 'animationiteration' ? null : undefined;
  const pushes = target instanceof WebSocket || target instanceof EventSource || target instanceof Worker;
  return sources.has(target) ? sources.get(target) : pushes ? null : undefined;
}

/** @returns {Cause | null} the running code's cause if that is the open action; in doubt, it is */
export function currentCause() {
  if (!action) return null;
  const cause = ambient === undefined ? causeOfEvent(currentEvent()) : ambient;
  if (cause === undefined) return { action, chain: action.latestChain };
  return cause?.action === action ? { action, chain: cause.chain } : null;
}

/**
 * @param {string} label
 * @param {Cause | null} cause
 * @param {number} [lifetime] ms after which the work is no longer waited for
 * @returns {Work | null} null for background work
 */
export function startWork(label, cause = currentCause(), lifetime = Infinity) {
  if (!cause) return null;
  const work = { ...cause, label, expires: now() + lifetime };
  cause.action.pending.add(work);
  cause.action.workCount++;
  cause.action.latestChain = cause.chain;
  return work;
}

/** @param {Cause | null | undefined} work */
export function endWork(work) {
  if (work?.action.pending.delete(/** @type {Work} */ (work)) && work.action.pending.size === 0) wake();
}

/** @param {Cause | null} cause work that has ended, and from which the code that runs next descends */
export function resume(cause) {
  ignoringErrors(() => {
    enter(cause);
    endWork(cause);
  });
}

/**
 * Starts a timer's or a frame's work, unless the same call has been re-arming itself for too long.
 * @param {string} label
 * @param {number} delay
 * @returns {Work | null}
 */
export function startRepeatable(label, delay) {
  const cause = currentCause();
  if (!cause) return null;
  const site = `${delay}${new Error('site').stack?.split('\n', 9).join()}`;
  const { since, count } = cause.chain.get(site) ?? { since: now(), count: 0 };
  if (count >= (delay < 100 ? 10 : 1) && now() + delay - since > cause.action.horizon) return null;
  return startWork(label, { action: cause.action, chain: new Map(cause.chain).set(site, { since, count: count + 1 }) });
}

/**
 * @template T
 * @param {Promise<T>} promise
 * @param {Cause | null} cause
 * @returns {Promise<T>} the same outcome, whose handlers run with that cause; work ends with it
 */
export function carry(promise, cause) {
  const pass = (/** @type {T} */ value) => {
    resume(cause);
    return value;
  };
  return whenSettled(promise, pass, (error) => {
    resume(cause);
    throw error;
  });
}
