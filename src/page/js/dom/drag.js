// Follows a drag, to tell whether anything was dropped.

import { hooks } from '../shared/hooks.js';
import { carryNextDrag, wasCarried } from './carried-drag.js';
import { appoint } from './procedures.js';
import { handles } from './registry.js';
import { attr, closestDrawn } from './tree.js';

/** @type {AbortController | undefined} */
let watch;

/** @type {(a: Element | null, b: Element | null) => boolean} */
const areAlike = (a, b) => a !== null && b !== null && a.localName === b.localName && attr(a, 'class') === attr(b, 'class');

/**
 * The item of a list that holds the source, if the destination is in another item of that list or of one like it.
 * @param {Element} source
 * @param {Element} destination
 */
function sortedItem(source, destination) {
  const isPeer = (/** @type {Element} */ item, /** @type {Element} */ other) =>
    other !== item && areAlike(item, other) && areAlike(item.parentElement, other.parentElement) && !other.contains(source);
  const isInList = (/** @type {Element} */ item) => [...(item.parentElement?.children ?? [])].filter((each) => areAlike(each, item)).length > 2;
  return closestDrawn(source, (item) => !item.contains(destination) && closestDrawn(destination, (other) => isPeer(item, other)) && isInList(item));
}

/** @type {(element: Element) => Element | null} */
const draggableAround = (element) => closestDrawn(element, (ancestor) => attr(ancestor, 'draggable') === 'true');

/**
 * A test of whether the element has been moved, or made to show something else, since now.
 * @param {Element} element
 */
function movementOf(element) {
  const { parentElement } = element;
  const place = () => {
    const [box, around] = [element.getBoundingClientRect(), element.parentElement?.getBoundingClientRect()];
    const position = [...(element.parentElement?.children ?? [])].indexOf(element);
    return [element.isConnected, Math.round(box.x - (around?.x ?? 0)), Math.round(box.y - (around?.y ?? 0)), position, element.textContent].join();
  };
  const before = place();
  return () => element.parentElement !== parentElement || place() !== before;
}

/**
 * A test of whether an item, which the page drew as dragged onto another, has failed to get there.
 * @param {Element} item
 * @param {Element} destination
 * @param {AbortSignal} signal
 */
function refusalOf(item, destination, signal) {
  let drawnAsDragged = false;
  const styling = new MutationObserver(() => (drawnAsDragged = true));
  styling.observe(item, { attributeFilter: ['class', 'style'] });
  signal.addEventListener('abort', () => styling.disconnect());
  const [home, moved] = [item.parentElement, movementOf(item)];
  const leavesHome = !home?.contains(destination);
  // The page may answer a drop in other ways. An item that is bound for another list may move within its own on the way.
  const rest = () => {
    const text = document.documentElement.textContent ?? '';
    return leavesHome ? text.replace(home?.textContent ?? '', '') : text;
  };
  const before = rest();
  return () => drawnAsDragged && item.isConnected && rest() === before && (leavesHome ? item.parentElement === home : !moved());
}

/**
 * Starts to watch a drag of this element, and appoints its judge.
 * @param {Element} source
 * @param {{carry: boolean, target: number | null}} request `target` is the handle of the element to drop on.
 */
export function watchDrag(source, { carry, target }) {
  watch?.abort();
  const stop = new AbortController();
  watch = stop;
  if (carry) carryNextDrag();
  /** @type {(type: string, listener: (event: any) => void) => void} */
  const listen = (type, listener) => hooks.listen(window, type, listener, { capture: true, signal: stop.signal });
  let dropped = false;
  /** @type {Event | undefined} */
  let started;
  listen('dragstart', (event) => (started = event));
  listen('drop', () => (dropped = true));
  // A drop in another frame is not heard here.
  listen('dragend', (/** @type {DragEvent} */ event) => (dropped ||= event.isTrusted && event.dataTransfer?.dropEffect !== 'none'));
  const destination = handles.find(target ?? -1);
  const item = destination && sortedItem(source, destination);
  const moved = movementOf(item ?? draggableAround(source) ?? source);
  const refused = item && refusalOf(item, destination, stop.signal);

  const judge = () => {
    stop.abort();
    if (started && !moved()) {
      if (!started.defaultPrevented && !dropped) return { failure: 'was dragged, but nothing took the drop' };
      if (started.defaultPrevented && draggableAround(source)) return { failure: 'was not dragged: the page cancelled the drag' };
    }
    return refused?.() ? { failure: 'was dragged, but its list did not let it go there' } : { value: { carried: carry && wasCarried() } };
  };
  return { ...appoint(judge), isHtml: draggableAround(source) !== null };
}
