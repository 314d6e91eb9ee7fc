// Classic WebDriver cannot keep a question open while input is sent. So word that input has arrived is left where the
// service finds it even after the document has gone: with Firefox's extension, or in Chrome's log.

import { dispatch } from '../shared/natives.js';

const TRACE = 'tabwire:trace';
const warn = console.warn.bind(console);

/** @param {number} id a guard's */
export function leaveTrace(id) {
  if ('mozInnerScreenX' in window) dispatch(window, new CustomEvent(TRACE, { detail: id }));
  // The log lacks the frames of other processes.
  else if (window !== top) top?.postMessage(`${TRACE} ${id}`, '*');
  else warn(`${TRACE} ${id}`);
}

/** @param {MessageEvent} event */
export function onTrace(event) {
  if (typeof event.data !== 'string' || !event.data.startsWith(TRACE)) return;
  event.stopImmediatePropagation();
  warn(event.data);
}
