// What the gate in the hooks and the guards in the DOM library say to each other.

/** Sent to the element that input is about to reach, with `InputFacts` as JSON. A guard answers with `hooks.rule`. */
export const JUDGE_EVENT = 'tabwire.judge';

export const POINTER_EVENTS = ['pointerdown', 'mousedown', 'pointerup', 'mouseup', 'click', 'auxclick', 'dblclick', 'contextmenu'];
export const KEY_EVENTS = ['keydown', 'keypress', 'beforeinput', 'paste', 'keyup'];

/** @type {Ruling} Neither the page's listeners nor the browser act on it. */
export const BLOCK = { hide: true, cancel: true };
/** @type {Ruling} Only the browser acts on it. */
export const HIDE = { hide: true };
/** @type {Ruling} */
export const PASS = {};
