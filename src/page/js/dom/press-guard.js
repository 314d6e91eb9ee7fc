// Guards a click. The page can change between the readiness check and the press, if only because the pointer arrives,
// and again before the release. What would land elsewhere is kept from the page, so that it can be aimed again.

import { elementAt, focusedElement } from '../shared/elements.js';
import { BLOCK, HIDE, PASS, POINTER_EVENTS } from '../shared/gate.js';
import { clearCaches } from './cache.js';
import { faceOf, fillMethod, isWidget } from './controls.js';
import { captionOf, mention } from './describe.js';
import { surfaceOf } from './editors.js';
import { Guard } from './guard.js';
import { mayHideFrame } from './key-guard.js';
import { reaches } from './ready.js';
import { isDisabled } from './roles.js';
import { attr, closestDrawn, drawnParent, encloses, isFrame, isLabel } from './tree.js';
import { boxOf, isLaidOut } from './visibility.js';
/** @import {Verdict} from './guard.js' */

/**
 * @typedef {object} Press
 * @property {number} clicks None for a hover.
 * @property {boolean} primary Only that button ends in a `click`.
 * @property {boolean} resumed The page has had the press already, and awaits the release.
 */

const ACTS_ON_CLICK = 'a[href], area, summary, label, form button:not([type=button]), input:is([type=submit], [type=checkbox], [type=radio], [type=file])';
const STATES = ['aria-expanded', 'aria-selected', 'aria-checked', 'aria-pressed'];

/** @type {(element: Element) => Element} */
const controlAround = (element) => closestDrawn(element, (each) => isWidget(each) || isLabel(each)) ?? element;

/** @type {(element: Element) => string} */
const statesOf = (element) => STATES.map((name) => attr(element, name)).join();

/** Input to a frame or a plug-in does not pass through this window. @param {Element | null} element */
const isOpaque = (element) => element !== null && (isFrame(element) || element.matches('object, embed'));

/** @type {WeakRef<Element> | undefined} */
let lastPressed;

class PressGuard extends Guard {
  /** @type {'aimed' | 'pressed' | 'released' | 'clicked' | 'stopped' | 'slipped'} */
  #state = 'aimed';
  #detail = '';
  /** @type {{hit: Element, control: Element, caption: string, box: DOMRect, states: string, awaitsClick: boolean} | undefined} */
  #pressed;
  #presses = 0;
  /** @type {Element | null} What is at the point, if it may have a closed shadow tree. */
  host = null;
  /** A listener has cancelled the press, as those do that act on it. */
  #isPressTaken = false;
  #gotFocus = false;

  /**
   * @param {Element | null} target Null for whatever is at the point.
   * @param {Point} point
   * @param {Press} press
   * @param {{holds: () => boolean, renew: () => void}} [identity] Whether the target is still the one that was meant.
   */
  constructor(target, point, press, identity) {
    super();
    this.target = target;
    this.anywhere = target === null;
    this.point = point;
    this.press = press;
    this.identity = identity;
    if (press.clicks === 0) this.listen(window, 'pointermove', () => this.#isUnderPointer() && this.#finish());
  }

  #finish() {
    this.#state = 'clicked';
    this.deliver();
    return PASS;
  }

  /** @param {'stopped' | 'slipped'} state @param {string} detail */
  #refuse(state, detail) {
    [this.#state, this.#detail] = [state, detail];
    return BLOCK;
  }

  /** A frame in a closed shadow tree shows its click only by taking the focus, or by having its host removed. */
  #wentToHiddenFrame() {
    const { host } = this;
    return host !== null && (host === focusedElement() || (!host.isConnected && !host.hasChildNodes()));
  }

  #isUnderPointer() {
    clearCaches();
    const hit = elementAt(this.point);
    return hit !== null && (this.target === null || (this.target.isConnected && reaches(this.target, hit)));
  }

  /** A captured pointer's events go to the element that captured it. @param {Element} hit */
  #arrives(hit) {
    return (this.target !== null && reaches(this.target, hit)) || this.#isUnderPointer();
  }

  /** @returns {string} why the target cannot take the click now, if it cannot */
  #obstacle() {
    if (this.anywhere || !this.target) return '';
    if (isDisabled(this.target)) return 'it was disabled';
    return this.identity?.holds() === false ? `it turned into ${mention(this.target)}` : '';
  }

  /** @param {InputFacts} facts @param {Element} hit */
  judge(facts, hit) {
    if (!POINTER_EVENTS.includes(facts.type) || this.press.clicks === 0) return PASS;
    if (this.#state === 'stopped' || this.#state === 'slipped') return BLOCK;
    const isDown = facts.type.endsWith('down');
    if (this.#state === 'aimed') return isDown ? this.#judgePress(facts, hit) : BLOCK;
    if (facts.type === 'pointerdown') return this.#judgeNextPress(hit);
    if (isDown && this.#state === 'pressed' && !this.#arrives(hit)) return BLOCK;
    if (isDown) return this.press.resumed && this.#presses === 1 ? HIDE : PASS;
    if (this.#state === 'pressed') return this.#judgeRelease(hit);
    return facts.type === 'click' ? this.#finish() : PASS;
  }

  /** @param {InputFacts} facts @param {Element} hit */
  #judgePress({ listenerDepth }, hit) {
    const target = (this.target ??= controlAround(hit));
    const obstacle = reaches(target, hit) ? this.#obstacle() : `${mention(hit)} came under the pointer`;
    if (obstacle) return this.#refuse('stopped', obstacle);
    const control = controlAround(target);
    let listener = listenerDepth < 0 ? null : hit;
    for (let depth = 0; listener && depth < listenerDepth; depth++) listener = drawnParent(listener);
    const awaitsClick = encloses(control, listener) || control.matches(ACTS_ON_CLICK);
    this.#pressed = { hit, control, caption: captionOf(control), box: boxOf(target), states: statesOf(control), awaitsClick };
    [this.#state, this.#presses, lastPressed] = ['pressed', 1, new WeakRef(target)];
    // A native list opens on the press, and takes the release.
    if (!this.press.primary || control.matches('select')) this.#finish();
    for (const type of ['pointerdown', 'mousedown']) for (const source of [hit, window]) this.listen(source, type, (event) => this.#afterPress(event), false);
    // A placeholder may give way to its field as soon as it has the focus.
    const afterFocus = () => this.#state === 'pressed' && this.#hasMadeWay() && this.#finish();
    this.listen(control, 'focus', () => (this.#gotFocus = true));
    this.listen(control, 'focus', afterFocus, false);
    this.listen(window, 'focusin', afterFocus, false);
    return this.press.resumed ? HIDE : PASS;
  }

  /** Whether it has gone, and was not merely drawn anew. */
  #hasMadeWay() {
    clearCaches();
    if (!this.target || !this.#pressed || isLaidOut(this.target)) return false;
    const { control, caption } = this.#pressed;
    return !closestDrawn(elementAt(this.point), (each) => each !== control && each.localName === control.localName && each.className === control.className && captionOf(each) === caption);
  }

  /** Menus open and options are chosen on the press itself, and then no click is owed. @param {Event} event */
  #afterPress(event) {
    if (this.#state !== 'pressed' || !this.#pressed) return;
    this.identity?.renew();
    this.#isPressTaken ||= event.defaultPrevented;
    if (!this.#isUnderPointer() && (event.defaultPrevented || !this.#pressed.awaitsClick)) this.#finish();
  }

  /** @param {Element} hit */
  #judgeRelease(hit) {
    const { target } = this;
    if (!target || !this.#pressed) return PASS;
    const { control, states, awaitsClick } = this.#pressed;
    const arrives = this.#arrives(hit);
    const obstacle = arrives ? this.#obstacle() : this.#shift() ? 'it moved' : isLaidOut(target) ? `${mention(hit)} covered it` : 'it went away';
    if (!obstacle) {
      this.#state = 'released';
      // Some menus act on the release, and close before a click could follow.
      for (const type of ['pointerup', 'mouseup']) this.listen(window, type, () => this.#hasMadeWay() && this.#finish(), false);
      return PASS;
    }
    const opensMenu = (this.#isPressTaken || control.hasAttribute('aria-haspopup')) && !arrives && isLaidOut(target) && !this.#shift();
    const isEntered = fillMethod(control) === 'type' && (this.#gotFocus || control.matches(':focus')) && !(awaitsClick && this.#shift());
    const answered = opensMenu || statesOf(control) !== states || isEntered;
    // A click at a point follows only a control that has moved, and never drags anything else along.
    const follows = !this.anywhere || ((awaitsClick || isWidget(control)) && this.#shift() !== undefined);
    return answered || !follows ? this.#finish() : this.#refuse('slipped', obstacle);
  }

  /** The first click may redraw its target, or put an editor there. @param {Element} hit */
  #judgeNextPress(hit) {
    if (this.#presses++ >= this.press.clicks) return this.end();
    const control = controlAround(hit);
    const isOther = !this.anywhere && isWidget(control) && !fillMethod(control) && !this.#isUnderPointer() && captionOf(control) !== this.#pressed?.caption;
    return isOther ? this.#refuse('slipped', `${mention(control)} came under the pointer after the first click`) : PASS;
  }

  #shift() {
    if (!this.#pressed || !this.target?.isConnected || !isLaidOut(this.target)) return undefined;
    const [before, after] = [this.#pressed.box, boxOf(this.target)];
    const shift = { x: after.x - before.x, y: after.y - before.y };
    return Math.hypot(shift.x, shift.y) >= 1 ? shift : undefined;
  }

  /** @returns {Verdict} */
  verdict() {
    const [state, detail, { target }] = [this.#state, this.#detail, this];
    if (state === 'clicked') return { verdict: 'delivered' };
    if (state === 'stopped') return { verdict: state, detail };
    if (state === 'slipped') return { verdict: this.#presses > 1 ? 'strayed' : state, detail, shift: this.#shift() };
    if (this.blind) return { verdict: 'unseen' };
    if (this.press.clicks === 0) return this.#isUnderPointer() ? { verdict: 'delivered' } : { verdict: 'stopped', detail: 'it left the pointer' };
    // A disabled control gets no mouse events.
    if (!this.anywhere && target && isDisabled(target)) return { verdict: state === 'aimed' ? 'stopped' : 'slipped', detail: 'it was disabled' };
    if (state === 'aimed') return { verdict: this.#wentToHiddenFrame() ? 'delivered' : 'unseen' };
    // No click follows a press whose element has been redrawn.
    const isRedrawn = !this.anywhere && !this.#pressed?.hit.isConnected && !(state === 'released' && this.#hasMadeWay());
    return isRedrawn ? { verdict: 'slipped', detail: 'it was redrawn' } : { verdict: 'delivered' };
  }
}

/**
 * @param {Element} element
 * @param {Point} point
 * @param {Press} press
 * @param {{holds: () => boolean, renew: () => void} | null} identity Null for a click on whatever covers it.
 */
export function guardTarget(element, point, press, identity) {
  if (!identity) return guardPoint({ point, press });
  const guard = new PressGuard(surfaceOf(element) ?? faceOf(element), point, press, identity);
  guard.goBlindIf(isOpaque(element));
  return guard.id;
}

/** @param {{point: Point, press: Press}} request */
export function guardPoint({ point, press }) {
  const guard = new PressGuard(press.resumed ? (lastPressed?.deref() ?? null) : null, point, press);
  const hit = elementAt(point);
  const { clientWidth, clientHeight } = document.scrollingElement ?? document.documentElement;
  const isOnScrollBar = point.x >= clientWidth || point.y >= clientHeight;
  guard.host = hit && mayHideFrame(hit) ? hit : null;
  guard.goBlindIf(!hit || isOnScrollBar || isOpaque(hit) || hit.matches(':disabled'));
  return guard.id;
}
