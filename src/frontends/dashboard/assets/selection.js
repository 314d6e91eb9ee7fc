// Which task is open, for the panels that show one task.

import { on } from './socket.js';

/** @type {((id: string) => void)[]} */
const listeners = [];

/** The open task's id, or '' in the overview. */
export let selected = '';

/** @param {string} id */
export function select(id) {
  if (id === selected) return;
  selected = id;
  for (const listener of listeners) listener(id);
}

/** @param {(id: string) => void} listener */
export function onSelect(listener) {
  listeners.push(listener);
}

/** @param {string} event @param {(data: any) => void} listener */
export function onSelected(event, listener) {
  on(event, (id, data) => id === selected && listener(data));
}

/** @param {string} id @returns {string} */
export function linkTo(id) {
  return `#task=${id}`;
}
