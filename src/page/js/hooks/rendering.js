// Watches what the action does to the picture: mutations, animations, scrolling and frames.

import { parentOf } from '../shared/elements.js';
import { getAnimations, getElementsByTagName, listen } from '../shared/natives.js';
import { action, currentCause, endWork, sources, startWork } from './causes.js';
import { bareUrl } from './format.js';
import { now } from './schedule.js';
import { wrap } from './wrap.js';
/** @import {Action, Cause, Work} from './causes.js' */

/** A smooth scroll that reports no end is over after this many ms without movement. */
const SCROLL_PAUSE = 150;

/** @type {Set<WeakRef<ShadowRoot>>} */
const shadowRoots = new Set();
/** @type {WeakMap<Element, ShadowRoot>} By their hosts, closed ones too. */
export const attachedRoots = new WeakMap();
/** @type {WeakMap<Node, boolean>} Whether the action made a node's last change. */
let changedByAction = new WeakMap();
/** @type {WeakMap<EventTarget, Work | null>} */
const scrolls = new WeakMap();
/** @type {WeakMap<EventTarget, number>} When something last scrolled outside any action. */
const idleScrolls = new WeakMap();
export let lastAnyMutation = 0;
export let lastScriptArrival = 0;
export let observing = false;

const mutations = new MutationObserver((records) => {
  const cause = currentCause();
  lastAnyMutation = now();
  for (const record of records) {
    changedByAction.set(record.target, cause !== null);
    if (!cause) continue;
    if (record.attributeName === 'src') awaitFrame(record.target, cause);
    for (const node of record.addedNodes) {
      awaitFrame(node, cause);
      const nested = node instanceof Element && node.firstElementChild ? getElementsByTagName(node, 'iframe') : [];
      for (const frame of nested) awaitFrame(frame, cause);
    }
  }
  if (!cause) return;
  cause.action.mutationCount++;
  cause.action.lastMutation = lastAnyMutation;
});

const resources = new PerformanceObserver((list) => noteScripts(list.getEntries()));

/** @param {PerformanceEntry[]} entries by default, those that the observer has yet to report */
export function noteScripts(entries = resources.takeRecords()) {
  for (const { initiatorType, responseEnd } of /** @type {PerformanceResourceTiming[]} */ (entries)) {
    if (['script', 'other', 'link'].includes(initiatorType)) lastScriptArrival = Math.max(lastScriptArrival, responseEnd);
  }
}

/** @param {Node} node @param {Cause} cause */
function awaitFrame(node, cause) {
  if (!(node instanceof HTMLIFrameElement) || !node.isConnected || node.loading === 'lazy') return;
  if (!/^(https?|data|blob):/.test(node.src) && !node.srcdoc) return;
  const work = startWork(`frame ${bareUrl(node.src)}`, cause);
  listen(node, 'load', () => endWork(work), { once: true });
}

/** @returns {(Document | ShadowRoot)[]} */
export function roots() {
  /** @type {(Document | ShadowRoot)[]} */
  const found = [document];
  for (const reference of shadowRoots) {
    const root = reference.deref();
    if (!root) shadowRoots.delete(reference);
    else if (root.isConnected) found.push(root);
  }
  return found;
}

/** @param {Node} root */
function observe(root) {
  mutations.observe(root, { subtree: true, childList: true, attributes: true, characterData: true });
}

export function startObserving() {
  if (observing) return;
  observing = true;
  changedByAction = new WeakMap();
  roots().forEach(observe);
  resources.observe({ type: 'resource' });
}

export function stopObserving() {
  observing = false;
  mutations.disconnect();
  resources.disconnect();
}

/** @returns {Animation[]} */
export function runningAnimations() {
  return roots().flatMap((root) => getAnimations(root)).filter((animation) => animation.playState === 'running');
}

/** @param {Action} current @returns {Animation[]} the finite animations that it started */
export function causedAnimations(current) {
  return runningAnimations().filter((animation) => {
    const effect = /** @type {KeyframeEffect | null} */ (animation.effect);
    const finite = animation.timeline === document.timeline && Number.isFinite(effect?.getComputedTiming().endTime);
    if (!finite || current.oldAnimations.has(animation)) return false;
    // A script's animation changes no attribute, so its own hook has judged it.
    if (sources.has(animation)) return sources.get(animation) !== null;
    let element = effect?.target ?? null;
    while (element && !changedByAction.has(element)) element = parentOf(element);
    return !element || changedByAction.get(element);
  });
}

export function hookRendering() {
  wrap(Element.prototype, 'attachShadow', (call, args, host) => {
    const root = call(...args);
    attachedRoots.set(host, root);
    shadowRoots.add(new WeakRef(root));
    if (observing) observe(root);
    return root;
  });
  wrap(Element.prototype, 'animate', (call, args) => {
    const animation = call(...args);
    sources.set(animation, currentCause());
    return animation;
  });
}

/** @param {Event} event */
export function onScroll({ target, type }) {
  if (!target) return;
  if (!action) return void idleScrolls.set(target, now());
  endWork(scrolls.get(target));
  const wasScrolling = (idleScrolls.get(target) ?? -Infinity) > action.began - SCROLL_PAUSE;
  if (type === 'scroll' && !wasScrolling) scrolls.set(target, startWork('scrolling', currentCause(), SCROLL_PAUSE));
}
