// Untrusted events, for `mode:"js"` and for drags that a driver cannot carry.

import { mention } from './describe.js';
import { centreOf } from './geometry.js';
import { notReady } from './not-ready.js';
import { boxOf } from './visibility.js';

/**
 * @param {Element} element
 * @param {{button: number, count: number, keys: EventModifierInit}} click
 */
export function clickByScript(element, { button, count, keys }) {
  const { x, y } = centreOf(boxOf(element));
  /** @type {(type: string, detail: number) => boolean} */
  const fire = (type, detail) => {
    const init = { bubbles: true, cancelable: true, composed: true, view: window, clientX: x, clientY: y, button, detail, ...keys };
    return element.dispatchEvent(type.startsWith('pointer') ? new PointerEvent(type, { ...init, pointerType: 'mouse', isPrimary: true }) : new MouseEvent(type, init));
  };
  const last = ['click', 'auxclick', 'contextmenu'][button];
  for (let detail = 1; detail <= count; detail++) for (const type of ['pointerdown', 'mousedown', 'pointerup', 'mouseup', last]) fire(type, detail);
  if (count === 2 && button === 0) fire('dblclick', 2);
}

/**
 * @param {Element} element
 * @param {string} type
 * @param {Point} at
 * @param {DataTransfer} dataTransfer
 * @param {Element | null} [relatedTarget]
 * @returns {boolean} False if the page cancelled the event.
 */
export function fireDrag(element, type, { x, y }, dataTransfer, relatedTarget) {
  const cancelable = type !== 'dragleave' && type !== 'dragend';
  return element.dispatchEvent(new DragEvent(type, { bubbles: true, cancelable, composed: true, view: window, clientX: x, clientY: y, dataTransfer, relatedTarget }));
}

/**
 * HTML drag and drop.
 * @param {Element} source
 * @param {Element} target
 * @param {Point | null} position From the target's top left corner.
 * @returns {NotReady | null}
 */
export function dragByScript(source, target, position) {
  const dataTransfer = new DataTransfer();
  const box = boxOf(target);
  const end = position ? { x: box.left + position.x, y: box.top + position.y } : centreOf(box);
  /** @type {(element: Element, type: string, at: Point) => boolean} */
  const fire = (element, type, at) => fireDrag(element, type, at, dataTransfer);
  if (!fire(source, 'dragstart', centreOf(boxOf(source)))) return notReady('refused', 'the page cancelled the drag');
  fire(target, 'dragenter', end);
  const accepted = !fire(target, 'dragover', end);
  fire(target, accepted ? 'drop' : 'dragleave', end);
  fire(source, 'dragend', end);
  return accepted ? null : notReady('refused', `${mention(target)} takes no drop`);
}
