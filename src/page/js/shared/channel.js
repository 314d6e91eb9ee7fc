// Calls between the page's world and an isolated one. They share only the DOM, so a call is an event that carries JSON
// text. Its target is a detached element, whose listeners `document.open()` does not erase.

import { toJson } from './answer.js';
import { dispatch, listen, whenSettled } from './natives.js';

/** @typedef {{id: number, name?: string, value?: any, error?: string, isElement?: boolean}} Message A call has a name. */

/** Sent to the window, with the port as its element. */
export const CONNECT_EVENT = 'tabwire.connect';

/**
 * Unlike a `relatedTarget`, a `submitter` arrives as it is from inside a shadow tree.
 * @type {(target: EventTarget, type: string, submitter: HTMLElement) => void}
 */
export const sendElement = (target, type, submitter) => void dispatch(target, new SubmitEvent(type, { submitter }));

/**
 * @param {EventTarget} port
 * @param {'page' | 'isolated'} side
 * @param {Record<string, (value: any) => unknown>} functions What the other side may call.
 * @returns {(name: string, value?: unknown) => any} Calls the other side. Gives a promise unless it answers at once.
 */
export function openChannel(port, side, functions) {
  const peer = side === 'page' ? 'isolated' : 'page';
  /** @type {Map<number, (reply: Message) => void>} */
  const waiting = new Map();
  let lastId = 0;
  /** @type {Element | null} */
  let element = null;

  /** @param {Message} message */
  function post(message) {
    if (message.value instanceof HTMLElement) {
      sendElement(port, `${peer}.element`, message.value);
      message = { ...message, value: null, isElement: true };
    }
    dispatch(port, new CustomEvent(peer, { detail: toJson(message) }));
  }

  /** @type {(id: number, call: () => unknown) => void} */
  function reply(id, call) {
    const fail = (/** @type {unknown} */ error) => post({ id, error: String(error) });
    try {
      const value = call();
      if (value instanceof Promise) whenSettled(value, (outcome) => post({ id, value: outcome }), fail);
      else post({ id, value });
    } catch (error) {
      fail(error);
    }
  }

  listen(port, `${side}.element`, (event) => (element = event.submitter));
  listen(port, side, (event) => {
    /** @type {Message} */
    const message = JSON.parse(event.detail);
    if (message.isElement) [message.value, element] = [element, null];
    const { id, name, value } = message;
    if (name) return reply(id, () => functions[name](value));
    waiting.get(id)?.(message);
    waiting.delete(id);
  });

  return (name, value) => {
    const id = ++lastId;
    /** @type {Message | undefined} */
    let immediate;
    waiting.set(id, (message) => (immediate = message));
    post({ id, name, value });
    return immediate ? resultOf(immediate) : whenSettled(new Promise((done) => waiting.set(id, done)), resultOf);
  };
}

/** @param {Message} reply */
function resultOf({ value, error }) {
  if (error !== undefined) throw new Error(error);
  return value;
}
