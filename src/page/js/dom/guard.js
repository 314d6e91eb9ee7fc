// A guard rules on each trusted event of one piece of input, before the page hears it, and then says what arrived.

import { JUDGE_EVENT, PASS } from '../shared/gate.js';
import { hooks } from '../shared/hooks.js';
import { composedPath } from '../shared/natives.js';
import { clearCaches, framesDrawn } from './cache.js';

/**
 * @typedef {object} Verdict
 * @property {'delivered' | 'stopped' | 'slipped' | 'strayed' | 'full' | 'unseen' | 'gone'} verdict See guard.rs.
 * @property {string} [detail]
 * @property {number} [keys] How many keys arrived.
 * @property {boolean} [left] The focus is in another document now.
 * @property {boolean} [held] The field that is being filled holds its text.
 * @property {Point} [shift] How far the pressed element has moved.
 */

/** @type {Guard | null} */
let current = null;
/** A random start keeps one document's numbers from working in the next. */
let lastId = crypto.getRandomValues(new Uint32Array(1))[0];

export class Guard {
  id = ++lastId;
  #delivered = false;
  #stop = new AbortController();
  /** @type {(delivered: boolean) => void} */
  #tell = () => {};
  /** @type {Promise<boolean>} */
  delivery = new Promise((resolve) => (this.#tell = resolve));
  /** The input passes no listener of this window, so nothing can be known of it. */
  blind = hooks.scriptsDisabled;

  /** Takes the place of any earlier guard. */
  constructor() {
    current?.end();
    current = this;
    this.listen(window, JUDGE_EVENT, (event) => {
      event.stopImmediatePropagation();
      const target = composedPath(event).find((node) => node instanceof Element) ?? document.documentElement;
      clearCaches();
      hooks.rule(this.judge(JSON.parse(event.detail), target));
      clearCaches();
    });
    hooks.setGuarded(true);
  }

  /** @param {boolean} isBlind */
  goBlindIf(isBlind) {
    this.blind ||= isBlind;
    if (this.blind) this.deliver();
  }

  /** @type {(target: EventTarget, type: string, listener: (event: any) => void, capture?: boolean) => void} */
  listen(target, type, listener, capture = true) {
    hooks.listen(target, type, listener, { capture, signal: this.#stop.signal });
  }

  /** @param {InputFacts} _facts @param {Element} _target @returns {Ruling} */
  judge(_facts, _target) {
    return PASS;
  }

  /** @returns {Verdict} */
  verdict() {
    return { verdict: 'unseen' };
  }

  /** Tells the service at once, since what the input does next may end the document. */
  deliver() {
    this.#tell(true);
    if (!this.#delivered) hooks.leaveTrace(this.id);
    this.#delivered = true;
  }

  /** @returns {Ruling} for input that comes after the guard's own */
  end() {
    this.#tell(false);
    this.#stop.abort();
    hooks.setGuarded(false);
    return PASS;
  }
}

/** @type {(id: number) => Promise<boolean> | boolean} */
export const awaitDelivery = (id) => current?.id === id && current.delivery;

/**
 * Ends a guard and, if its input arrived, waits for what that started.
 * @param {{id: number, settle: object | null}} request
 */
export async function endGuard({ id, settle }) {
  const guard = current;
  if (guard?.id !== id) return { verdict: 'gone' };
  if (!guard.blind && guard.verdict().verdict === 'unseen') await framesDrawn();
  clearCaches();
  const outcome = guard.verdict();
  guard.end();
  if (guard.blind && outcome.verdict === 'unseen') outcome.verdict = 'delivered';
  return { ...outcome, report: outcome.verdict === 'delivered' && settle ? await hooks.settle(settle) : null };
}
