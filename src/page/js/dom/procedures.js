// Setting a control takes several moves, each chosen from what the page did with the last. A procedure is a generator of
// those moves. The service makes each with trusted input, lets the page settle, and asks for the next.

import { focusedElement } from '../shared/elements.js';
import { beginTyping } from './key-guard.js';
import { handleOf } from './registry.js';
import { pageBody } from './tree.js';

/**
 * `outcome` marks the move that completes the change, in case the page then navigates. No move follows a `last` one.
 * @typedef {{outcome?: unknown, last?: boolean} & (
 *   | {kind: 'reach', handle: number}
 *   | {kind: 'click', handle: number, modifier?: string}
 *   | {kind: 'drag', handle: number, by: Point}
 *   | {kind: 'press', keys: string[]}
 *   | {kind: 'type', text: string}
 *   | {kind: 'settle'}
 * )} Move
 */
/**
 * To yield a `NotReady` is to wait for as long as the service allows, or to fail if waiting cannot help.
 * A move is answered with false if its element had left the page.
 * @template [T=void]
 * @typedef {AsyncGenerator<Move | NotReady, T, boolean>} Moves
 */
/** @typedef {{value: unknown} | {failure: string, uncertain?: boolean, data?: object}} Verdict */
/** @typedef {(again: boolean) => Verdict} Judge Reads the page's evidence; `again` once that has been good before. */
/** @typedef {{moves: Moves, judge: Judge}} Procedure */

/** As many as one form has fields. */
const MAX_JUDGES = 200;

/** @type {Map<number, Judge>} */
const judges = new Map();
/** @type {Moves | null} */
let running = null;
let lastTicket = 0;

/** Waits until an element could be clicked. @type {(element: Element) => Move} */
export const reach = (element) => ({ kind: 'reach', handle: handleOf(element) });

/** @type {(element: Element, modifier?: string) => Move} */
export const click = (element, modifier) => ({ kind: 'click', handle: handleOf(element), modifier });

/** @type {(key: string, times?: number) => Move} */
export const press = (key, times = 1) => ({ kind: 'press', keys: Array(times).fill(key) });

/** Lets the page answer what the procedure itself did. @type {Move} */
export const SETTLE = { kind: 'settle' };

/** The modifier of shortcuts, which also adds to a selection. */
export const commandKey = () => (navigator.platform.startsWith('Mac') ? 'Meta' : 'Control');

/**
 * Keeps a judge until the service has asked it for the last time. The control may be replaced by then, so it is asked
 * through the document's root.
 * @param {Judge} judge
 */
export function appoint(judge) {
  judges.set(++lastTicket, judge);
  judges.delete(lastTicket - MAX_JUDGES);
  return { root: handleOf(document.documentElement), ticket: lastTicket };
}

/** @param {Procedure} procedure */
export function start({ moves, judge }) {
  running = moves;
  return appoint(judge);
}

/**
 * @param {Element} _root
 * @param {{made: boolean, abandon: boolean}} last An abandoned procedure may still have moves, to tidy up.
 */
export async function nextMove(_root, { made, abandon }) {
  const next = await (abandon ? running?.return() : running?.next(made));
  if (!next || next.done) running = null;
  const move = next?.value ?? null;
  // Keys are for the element that the procedure has focused, whatever has the focus when they arrive.
  if (move && ('keys' in move || 'text' in move)) beginTyping(focusedElement() ?? pageBody());
  return move;
}

/**
 * @param {Element} _root
 * @param {{ticket: number, again: boolean, keep: boolean}} request
 * @returns {Verdict}
 */
export function verdict(_root, { ticket, again, keep }) {
  const judge = judges.get(ticket);
  if (!keep) judges.delete(ticket);
  running = null;
  return judge?.(again) ?? { failure: 'could not be read back', uncertain: true };
}
