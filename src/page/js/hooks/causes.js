// Follows which running code descends from the action, and keeps the list of that code's unfinished work.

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
const resolved = NativePromise.resolve();

/** @type {Action | null} */
let action = null;
/** @type {Cause | null | undefined} The running code's cause: null for the background, undefined if unknown. */
let ambient;
let ambientLife = 0;
/** @type {WeakMap<object, Cause | null>} The cause of the events that an object fires. */
const sources = new WeakMap();
/** @type {(() => void) | undefined} */
let onProgress;

function wake() {
  onProgress?.();
}

/** @param {number} horizon @returns {Action} */
function newAction(horizon) {
  const counts = { workCount: 0, mutationCount: 0, lastMutation: 0, lastUnseen: -Infinity };
  const seen = { oldAnimations: new Set(), departures: [], popups: [] };
  return { began: now(), horizon, pending: new Set(), latestChain: new Map(), ...counts, ...seen };
}

function fade() {
  if (--ambientLife > 0) apply(nativeThen, resolved, [fade]);
  else ambient = undefined;
}

/** @param {Cause | null} cause what the code from here to the end of this task descends from */
function enter(cause) {
  if (!action) return;
  if (ambientLife === 0) apply(nativeThen, resolved, [fade]);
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
function currentCause() {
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
function startWork(label, cause = currentCause(), lifetime = Infinity) {
  if (!cause) return null;
  const work = { ...cause, label, expires: now() + lifetime };
  cause.action.pending.add(work);
  cause.action.workCount++;
  cause.action.latestChain = cause.chain;
  return work;
}

/** @param {Cause | null | undefined} work */
function endWork(work) {
  if (work?.action.pending.delete(/** @type {Work} */ (work)) && work.action.pending.size === 0) wake();
}

/**
 * Starts a timer's or a frame's work, unless the same call has been re-arming itself for too long.
 * @param {string} label
 * @param {number} delay
 * @returns {Work | null}
 */
function startRepeatable(label, delay) {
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
function carry(promise, cause) {
  const arrive = () => {
    enter(cause);
    endWork(cause);
  };
  return apply(nativeThen, promise, [
    (/** @type {T} */ value) => (arrive(), value),
    (/** @type {unknown} */ error) => {
      arrive();
      throw error;
    },
  ]);
}
