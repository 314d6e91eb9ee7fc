// Where the driver cannot carry HTML drag and drop, this turns the pointer's trusted moves into that protocol's events.

import { elementAt } from '../shared/elements.js';
import { hooks } from '../shared/hooks.js';
import { fireDrag } from './synthetic.js';

const POINTER_EVENTS = ['pointermove', 'mousemove', 'pointerover', 'mouseover', 'pointerout', 'mouseout', 'pointerup', 'mouseup', 'click'];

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

/** @type {AbortController | undefined} */
let carrying;
/** Whether the latest press led to a drag that was carried here. */
let carried = false;

export const wasCarried = () => carried;

/** If the next press starts the browser's own drag, which the driver could neither move nor end, carries one in its place. */
export function carryNextDrag() {
  carrying?.abort();
  const stop = new AbortController();
  [carrying, carried] = [stop, false];
  /** @type {CarriedDrag | null} */
  let drag = null;
  let released = false;
  const pointOf = (/** @type {MouseEvent} */ event) => ({ x: event.clientX, y: event.clientY });
  /** @type {(type: string, listener: (event: any) => void) => void} */
  const listen = (type, listener) => hooks.listen(window, type, (event) => event.isTrusted && listener(event), { capture: true, signal: stop.signal });
  listen('pointerdown', () => released && stop.abort());
  listen('dragstart', (/** @type {DragEvent} */ event) => {
    const source = event.composedPath().find((node) => node instanceof Element);
    event.preventDefault();
    event.stopImmediatePropagation();
    const next = !drag && source && new CarriedDrag(source, event.dataTransfer);
    if (next && next.start(pointOf(event))) [drag, carried] = [next, true];
  });
  for (const type of POINTER_EVENTS) {
    listen(type, (/** @type {MouseEvent} */ event) => {
      // The click that follows comes in the same task.
      if (type === 'mouseup') hooks.native.setTimeout(() => stop.abort(), 0);
      if (released && type !== 'click') return;
      released ||= type === 'mouseup';
      if (!drag) return;
      // A page hears nothing of the mouse during HTML drag and drop.
      event.stopImmediatePropagation();
      if (type === 'click') event.preventDefault();
      if (type === 'mousemove') drag.move(pointOf(event));
      if (type === 'mouseup') drag.end(pointOf(event));
    });
  }
}
