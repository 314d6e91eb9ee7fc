// Follows a drag, to tell whether anything was dropped. Where the driver cannot carry HTML drag and drop, it also turns
// the pointer's trusted moves into that protocol's events.

import { elementAt } from '../shared/elements.js';
import { hooks } from '../shared/hooks.js';
import { appoint } from './procedures.js';
import { handles } from './registry.js';
import { fireDrag } from './synthetic.js';
import { attr, closestDrawn } from './tree.js';

const POINTER_EVENTS = ['pointermove', 'mousemove', 'pointerover', 'mouseover', 'pointerout', 'mouseout', 'pointerup', 'mouseup', 'click'];
/** A watch that outlives its command must not take over a later drag. */
const WATCH_LIFETIME_MS = 30_000;

/** @type {AbortController | undefined} */
let watch;

/** An HTML drag that is carried by untrusted events. */
class CarriedDrag {
  #source;
  #data = new DataTransfer();
  /** @type {Element | null} */
  #over = null;
  #accepted = false;

  /**
   * @param {Element} source
   * @param {DataTransfer | null} defaults What the browser put in, such as a link's address.
   */
  constructor(source, defaults) {
    this.#source = source;
    for (const type of defaults?.types ?? []) if (type.startsWith('text/')) this.#data.setData(type, defaults?.getData(type) ?? '');
  }

  /** @param {Point} at @returns {boolean} False if the page cancelled it. */
  start(at) {
    if (!fireDrag(this.#source, 'dragstart', at, this.#data)) return false;
    this.#source.dispatchEvent(new PointerEvent('pointercancel', { bubbles: true, composed: true, pointerType: 'mouse', isPrimary: true }));
    return true;
  }

  /** @param {Point} at */
  move(at) {
    fireDrag(this.#source, 'drag', at, this.#data);
    const [left, over] = [this.#over, elementAt(at)];
    this.#over = over;
    if (over !== left) {
      if (over) fireDrag(over, 'dragenter', at, this.#data, left);
      if (left) fireDrag(left, 'dragleave', at, this.#data, over);
    }
    this.#accepted = over !== null && !fireDrag(over, 'dragover', at, this.#data);
  }

  /** @param {Point} at */
  end(at) {
    if (this.#over) fireDrag(this.#over, this.#accepted ? 'drop' : 'dragleave', at, this.#data);
    fireDrag(this.#source, 'dragend', at, this.#data);
  }
}

/**
 * Cancels the browser's own drag, which the driver could neither move nor end, and carries one in its place.
 * @param {(type: string, listener: (event: any) => void) => void} listen
 * @param {() => void} onCarry
 */
function carryDrags(listen, onCarry) {
  /** @type {CarriedDrag | null} */
  let drag = null;
  let released = false;
  const pointOf = (/** @type {MouseEvent} */ event) => ({ x: event.clientX, y: event.clientY });
  listen('dragstart', (/** @type {DragEvent} */ event) => {
    const source = event.composedPath().find((node) => node instanceof Element);
    if (!event.isTrusted || !source) return;
    event.preventDefault();
    event.stopImmediatePropagation();
    const carried = new CarriedDrag(source, event.dataTransfer);
    if (drag || !carried.start(pointOf(event))) return;
    drag = carried;
    onCarry();
  });
  for (const type of POINTER_EVENTS) {
    listen(type, (/** @type {MouseEvent} */ event) => {
      if (!drag || !event.isTrusted || (released && type !== 'click')) return;
      // A page hears nothing of the mouse during HTML drag and drop.
      event.stopImmediatePropagation();
      if (type === 'click') event.preventDefault();
      if (type === 'mousemove') drag.move(pointOf(event));
      if (type !== 'mouseup') return;
      released = true;
      drag.end(pointOf(event));
    });
  }
}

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

/**
 * Starts to watch a drag of this element, and appoints its judge.
 * @param {Element} source
 * @param {{carry: boolean, target: number | null}} request `target` is the handle of the element to drop on.
 */
export function watchDrag(source, { carry, target }) {
  const destination = handles.find(target ?? -1);
  watch?.abort();
  const stop = new AbortController();
  watch = stop;
  hooks.native.setTimeout(() => stop.abort(), WATCH_LIFETIME_MS);
  /** @type {Parameters<typeof carryDrags>[0]} */
  const listen = (type, listener) => hooks.listen(window, type, listener, { capture: true, signal: stop.signal });
  let [carried, dropped, drawnAsDragged, presses] = [false, false, false, 0];
  /** @type {Event | undefined} */
  let started;
  listen('pointerdown', () => ++presses > 1 && stop.abort());
  if (carry) carryDrags(listen, () => (carried = true));
  listen('dragstart', (event) => (started = event));
  listen('drop', () => (dropped = true));
  listen('dragend', (/** @type {DragEvent} */ event) => (dropped ||= event.isTrusted && event.dataTransfer?.dropEffect !== 'none'));

  // One item of a list that is dragged onto another is meant to move.
  const item = destination && sortedItem(source, destination);
  const styling = new MutationObserver(() => (drawnAsDragged = true));
  if (item) styling.observe(item, { attributeFilter: ['class', 'style'] });
  stop.signal.addEventListener('abort', () => styling.disconnect());
  const layout = () => {
    const { x, y } = source.getBoundingClientRect();
    const around = source.parentElement?.getBoundingClientRect();
    const place = item ?? source;
    return [source.isConnected, Math.round(x - (around?.x ?? 0)), Math.round(y - (around?.y ?? 0)), [...(place.parentElement?.children ?? [])].indexOf(place), document.documentElement.textContent].join();
  };
  const [before, parent] = [layout(), source.parentElement];

  const judge = () => {
    stop.abort();
    const moved = layout() !== before || source.parentElement !== parent;
    const isHtml = started !== undefined && !started.defaultPrevented;
    if (!moved && isHtml && !dropped) return { failure: 'was dragged, but nothing took the drop' };
    if (!moved && started?.defaultPrevented && attr(/** @type {Element} */ (started.target), 'draggable') === 'true') return { failure: 'was not dragged: the page cancelled the drag' };
    if (!moved && drawnAsDragged) return { failure: 'was dragged, but is back in its place' };
    return { value: { carried } };
  };
  return { ...appoint(judge), isHtml: closestDrawn(source, (ancestor) => attr(ancestor, 'draggable') === 'true') !== null };
}
