// Setting a slider or spin button that a page draws itself, by the keys that ARIA gives it.

import { takeFocus } from './fields.js';
import { centreOf } from './geometry.js';
import { notReady } from './not-ready.js';
import { press, reach } from './procedures.js';
import { handleOf } from './registry.js';
import { isReadOnly, roleOf } from './roles.js';
import { judgeOf, Trail } from './successor.js';
import { attr, closestDrawn } from './tree.js';
import { boxOf, styleOf } from './visibility.js';
/** @import {Moves, Procedure} from './procedures.js' */

/** The keys that lower and raise the value, in the order in which they are tried. */
const ARROWS = [['ArrowLeft', 'ArrowRight'], ['ArrowDown', 'ArrowUp']];
/** Further than this, the thumb is dragged first. */
const MAX_PRESSES = 30;
const MAX_BURST = 200;
const MAX_ROUNDS = 12;

/** @type {(element: Element, name: string) => number} */
const numberIn = (element, name) => parseFloat(attr(element, name));

/** Steps such as 0.1 do not add up exactly. @type {(a: number, b: number) => boolean} */
const isSame = (a, b) => Math.abs(a - b) <= 1e-9 * Math.max(1, Math.abs(a));

/**
 * @param {Element} original
 * @param {string} text
 * @returns {Procedure}
 */
export function setSlider(original, text) {
  const trail = new Trail(original);
  const thumb = () => trail.find() ?? original;
  const now = () => numberIn(thumb(), 'aria-valuenow');
  const wanted = text.trim() === '' ? NaN : Number(text);
  const [min, max] = [numberIn(original, 'aria-valuemin'), numberIn(original, 'aria-valuemax')];

  /**
   * @param {string} key
   * @param {number} times
   * @returns {Moves<number>} How far the value went with each press.
   */
  async function* pressed(key, times) {
    const before = now();
    const refused = takeFocus(thumb());
    if (!refused) yield press(key, times);
    return (now() - before) / times;
  }

  /** Drags the thumb by the share of its track that separates it from the goal. @type {(goal: number) => Moves} */
  async function* drag(goal) {
    const [element, vertical] = [thumb(), attr(thumb(), 'aria-orientation') === 'vertical'];
    const length = (/** @type {Element} */ each) => boxOf(each)[vertical ? 'height' : 'width'];
    const track = closestDrawn(element, (each) => length(each) > 2 * length(element));
    if (!track || roleOf(element) !== 'slider' || !(max > min) || track === document.body) return;
    const backwards = vertical || styleOf(element).direction === 'rtl';
    const distance = ((goal - now()) / (max - min)) * length(track) * (backwards ? -1 : 1);
    const { x, y } = centreOf(boxOf(element));
    const within = (/** @type {number} */ from, /** @type {number} */ size) => Math.round(Math.min(Math.max(from + distance, 1), size - 2) - from);
    const by = vertical ? { x: 0, y: within(y, innerHeight) } : { x: within(x, innerWidth), y: 0 };
    if (by.x || by.y) yield { kind: 'drag', handle: handleOf(element), by };
  }

  /** @type {(goal: number) => Moves} */
  async function* moveTo(goal) {
    if (goal === min || goal === max) yield* pressed(goal === min ? 'Home' : 'End', 1);
    for (const pair of ARROWS) {
      if (isSame(now(), goal)) return;
      const side = Number(goal > now());
      let step = yield* pressed(pair[side], 1);
      if (!step) continue;
      // Some sliders run the other way.
      const [down, up] = step > 0 === (side === 1) ? pair : [pair[1], pair[0]];
      if (Math.abs((goal - now()) / step) > MAX_PRESSES) yield* drag(goal);
      for (let round = 0; step && round < MAX_ROUNDS && !isSame(now(), goal); round++) {
        const times = Math.round(Math.abs((goal - now()) / step));
        if (times === 0) return;
        step = yield* pressed(goal > now() ? up : down, Math.min(times, MAX_BURST));
      }
      return;
    }
    for (let round = 0, before = NaN; round < 3 && now() !== before && !isSame(now(), goal); round++) {
      before = now();
      yield* drag(goal);
    }
  }

  /** @returns {Moves} */
  async function* moves() {
    if (Number.isNaN(wanted) || wanted < min || wanted > max) yield notReady('badValue', `it takes a number${max > min ? ` from ${min} to ${max}` : ''}`);
    while (isReadOnly(thumb())) yield notReady('readOnly');
    const before = now();
    if (isSame(before, wanted)) return;
    yield reach(thumb());
    yield* moveTo(wanted);
    // A value between two steps is not to leave a third one behind.
    if (!isSame(now(), wanted) && !isSame(now(), before) && !Number.isNaN(before)) yield* moveTo(before);
  }

  const judge = judgeOf(original, (control) => {
    const value = attr(control, 'aria-valuenow');
    if (isSame(parseFloat(value), wanted)) return { value: String(wanted) };
    return { failure: `did not go to ${wanted}: the page refused it, or it lies between two steps; it is at ${value || 'no value'}`, data: { value } };
  });
  return { moves: moves(), judge };
}
