// Knows what the page listens to. Handler properties and the records of libraries exist only in the page's world.

import { selectIn } from '../shared/elements.js';
import { getAttribute, hasAttributes, shadowRootOf } from '../shared/natives.js';
import { wrap } from './wrap.js';

/** @typedef {{own: number[], shadows: [number, Positions][]}} Positions Elements and hosts, by their order in a tree. */

const CLICK_EVENTS = new Set(['click', 'dblclick', 'mousedown', 'mouseup', 'pointerdown', 'pointerup']);
/** @type {WeakSet<object>} */
const clickable = new WeakSet();

/** @type {WeakSet<object>} */
const hearsClick = new WeakSet();

export function hookListeners() {
  wrap(EventTarget.prototype, 'addEventListener', (call, args, target) => {
    if (CLICK_EVENTS.has(args[0]) && target instanceof Element) clickable.add(target);
    if (args[0] === 'click' && target instanceof Element) hearsClick.add(target);
    return call(...args);
  });
}

/** @type {(path: any[]) => number} The position in an event's path of the first element that listens for `click`. */
export const clickListenerDepth = (path) => path.findIndex((node) => node instanceof Element && (hearsClick.has(node) || getAttribute(node, 'onclick') || Reflect.get(node, 'onclick')));

/**
 * Hooks that arrive after the page's scripts miss their listeners, so the records of jQuery and D3 count too.
 * @returns {(element: any) => boolean}
 */
export function clickHandlerTest() {
  const jQueryData = Reflect.get(window, 'jQuery')?._data;
  const usesD3 = 'd3' in window;
  return (element) => {
    // Reading the property would compile an inline handler, and report its syntax errors to the page.
    if (hasAttributes(element) && (getAttribute(element, 'onclick') || getAttribute(element, 'onmousedown'))) return true;
    if (element.onclick || element.onmousedown || clickable.has(element)) return true;
    if (usesD3 && ('__onclick' in element || element.__on?.some((/** @type {Event} */ on) => on.type === 'click'))) return true;
    const events = jQueryData?.(element, 'events');
    return Boolean(events && (events.click ?? events.mousedown ?? events.dblclick));
  };
}

/** @param {Node} root @param {(element: Element) => boolean} test @returns {Positions} */
export function positionsOf(root, test) {
  /** @type {Positions} */
  const found = { own: [], shadows: [] };
  selectIn(root, '*').forEach((element, i) => {
    if (test(element)) found.own.push(i);
    const shadowRoot = shadowRootOf(element);
    if (shadowRoot) found.shadows.push([i, positionsOf(shadowRoot, test)]);
  });
  return found;
}
