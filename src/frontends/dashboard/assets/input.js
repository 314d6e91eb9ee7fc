// Turns the person's mouse and keyboard into `send_input` events.

import { screen } from './browser.js';
import { byId } from './dom.js';
import { call } from './socket.js';

/** @typedef {{type: string, x?: number, y?: number, deltaX?: number, deltaY?: number, button?: string, key?: string, text?: string}} Input */

const BUTTONS = ['left', 'middle', 'right'];
const NAMED_KEY = /^(Enter|Tab|Backspace|Delete|Insert|Escape|Home|End|Page(Up|Down)|Arrow\w+)$/;
const LINE_PIXELS = 40;
const MAX_EVENTS = 200;

export const keyboard = byId('keyboard', HTMLTextAreaElement);
const { canvas } = screen;

let task = '';
let leaveKeyboard = () => {};
/** @type {Input[]} */
const queue = [];
let unanswered = 0;
let lastKey = '';

/**
 * @param {string} id the task that gets the input, or '' for none
 * @param {() => void} onLeave moves the focus away, since Tab goes to the task's page
 */
export function forwardInput(id, onLeave) {
  if (id !== task) queue.length = 0;
  [task, leaveKeyboard] = [id, onLeave];
  keyboard.disabled = !id;
}

/** Moves and scrolls merge while the service is busy; everything else goes at once. @param {Input} input */
function forward(input) {
  if (!task) return;
  const mergeable = input.type === 'move' || input.type === 'wheel';
  const merged = mergeable && queue.at(-1)?.type === input.type ? queue.pop() : undefined;
  if (merged?.type === 'wheel') {
    for (const axis of /** @type {const} */ (['deltaX', 'deltaY'])) input[axis] = (input[axis] ?? 0) + (merged[axis] ?? 0);
  }
  queue.push(input);
  if (!mergeable || unanswered === 0) flush();
}

async function flush() {
  unanswered++;
  try {
    await call('send_input', task, { events: queue.splice(0, MAX_EVENTS) });
  } finally {
    if (--unanswered === 0 && queue.length > 0) flush();
  }
}

/** @param {string} type @param {MouseEvent} event @param {Partial<Input>} [more] */
function forwardPointer(type, event, more) {
  if (!screen.shown) return;
  const box = canvas.getBoundingClientRect();
  /** @type {(share: number, side: number) => number} */
  const place = (share, side) => Math.max(0, Math.min(side - 1, Math.floor(share * side)));
  const x = place((event.clientX - box.left) / box.width, screen.shown.viewportWidth);
  const y = place((event.clientY - box.top) / box.height, screen.shown.viewportHeight);
  forward({ type, x, y, ...more });
}

/** @param {KeyboardEvent} event @returns {string | undefined} the chord, unless the key types text or pastes */
function chordOf(event) {
  const { key, ctrlKey, metaKey, altKey, shiftKey } = event;
  // AltGr, which Windows reports as Control and Alt, types text.
  const shortcut = (ctrlKey || metaKey) && !altKey;
  const pastes = (shortcut && key.toLowerCase() === 'v') || (shiftKey && key === 'Insert');
  if (event.isComposing || event.keyCode === 229 || pastes) return undefined;
  if (!NAMED_KEY.test(key) && !(shortcut && key.length === 1)) return undefined;
  return [ctrlKey && 'Control', metaKey && 'Meta', altKey && 'Alt', shiftKey && 'Shift', key].filter(Boolean).join('+');
}

function forwardTyped() {
  if (keyboard.value) forward({ type: 'text', text: keyboard.value });
  keyboard.value = '';
}

canvas.addEventListener('pointerdown', (event) => task && canvas.setPointerCapture(event.pointerId));
canvas.addEventListener('pointermove', (event) => forwardPointer('move', event));
canvas.addEventListener('contextmenu', (event) => task && event.preventDefault());
for (const type of /** @type {const} */ (['down', 'up'])) {
  canvas.addEventListener(`mouse${type}`, (event) => {
    if (!task || !BUTTONS[event.button]) return;
    event.preventDefault();
    lastKey = '';
    keyboard.focus({ preventScroll: true });
    forwardPointer(type, event, { button: BUTTONS[event.button] });
  });
}
canvas.addEventListener('wheel', (event) => {
  if (!task) return;
  event.preventDefault();
  const unit = [1, LINE_PIXELS, canvas.height][event.deltaMode];
  forwardPointer('wheel', event, { deltaX: event.deltaX * unit, deltaY: event.deltaY * unit });
}, { passive: false });

keyboard.addEventListener('keydown', (event) => {
  const key = chordOf(event);
  const leaves = key === 'Escape' && lastKey === 'Escape';
  lastKey = leaves ? '' : (key ?? '');
  if (!key) return;
  event.preventDefault();
  if (leaves) leaveKeyboard();
  else forward({ type: 'key', key });
});
keyboard.addEventListener('input', (event) => (event instanceof InputEvent && event.isComposing) || forwardTyped());
keyboard.addEventListener('compositionend', forwardTyped);
keyboard.addEventListener('paste', (event) => {
  event.preventDefault();
  const text = event.clipboardData?.getData('text/plain');
  if (text) forward({ type: 'paste', text });
});
