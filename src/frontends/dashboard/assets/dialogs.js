// The dialogs that start and close a task.

import { byId, messageOf, onSubmit } from './dom.js';
import { linkTo, selected } from './selection.js';
import { call } from './socket.js';

const startDialog = byId('start-dialog', HTMLDialogElement);
const startForm = byId('start-form', HTMLFormElement);
const startButton = byId('start', HTMLButtonElement);
const startError = byId('start-error', HTMLElement);
const closeDialog = byId('close-dialog', HTMLDialogElement);

async function startTask() {
  const fields = new FormData(startForm);
  const [url, browser, task] = ['url', 'browser', 'task'].map((name) => String(fields.get(name)).trim() || undefined);
  Object.assign(startButton, { disabled: true, textContent: 'Starting…' });
  startError.textContent = '';
  try {
    const { id } = await call('start', task, { browser, headless: true, isolated: fields.has('isolated') });
    startDialog.close();
    startForm.reset();
    location.hash = linkTo(id);
    if (url) void call('navigate', id, { url });
  } catch (error) {
    startError.textContent = messageOf(error);
  }
  Object.assign(startButton, { disabled: false, textContent: 'Start' });
}

onSubmit(startForm, startTask);
for (const id of ['new-task', 'first-task']) byId(id, HTMLElement).onclick = () => startDialog.showModal();
byId('start-cancel', HTMLElement).onclick = () => startDialog.close();

byId('close-task', HTMLElement).onclick = () => {
  const id = selected;
  byId('close-title', HTMLElement).textContent = `Close task ${id}?`;
  byId('close-confirm', HTMLElement).onclick = () => call('close', id, { force: true });
  closeDialog.showModal();
};
