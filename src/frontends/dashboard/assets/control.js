// Taking a task over and handing it back.

import { byId } from './dom.js';
import { forwardInput, keyboard } from './input.js';
import { onSelect, onSelected, selected } from './selection.js';
import { call, send } from './socket.js';

const button = byId('control', HTMLButtonElement);

const HINTS = {
  watching: 'Watching. Take over to click and type in this page.',
  mine: 'You are in control, and the task waits. Nothing you type is recorded. Esc twice frees the keyboard.',
  theirs: 'Someone else is in control, and the task waits.',
};

/** The task that this connection controls, or ''. */
let mine = '';
let controlled = false;

/** @param {boolean} byAnyone */
export function showControl(byAnyone) {
  controlled = byAnyone;
  if (!controlled) mine = '';
  const state = mine ? 'mine' : controlled ? 'theirs' : 'watching';
  byId('browser', HTMLElement).classList.toggle('controlling', state === 'mine');
  byId('control-hint', HTMLElement).textContent = HINTS[state];
  byId('control-label', HTMLElement).textContent = mine ? 'Hand back' : 'Take over';
  button.disabled = state === 'theirs';
  forwardInput(mine, () => button.focus());
}

async function takeOver() {
  const id = selected;
  await call('take_control', id);
  if (id !== selected) return void send('release_control', id);
  mine = id;
  showControl(true);
  keyboard.focus();
}

button.onclick = () => (mine ? call('release_control', mine) : takeOver());

onSelected('control_changed', (data) => showControl(data.controlled));
// A sign-in window is where the person has to go next.
onSelected('tab_opened', ({ tabId }) => mine && send('switch_tab', mine, { tabId }));
onSelect(() => {
  if (mine) send('release_control', mine);
  showControl(false);
});
