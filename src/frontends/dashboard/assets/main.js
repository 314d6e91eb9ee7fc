// Connects, chooses the view, and keeps the subscriptions to what is on screen.

import './dialogs.js';
import './theme.js';
import { showTabs } from './browser.js';
import { loadMethods } from './command.js';
import { showConsole } from './console.js';
import { showControl } from './control.js';
import { byId, messageOf, onSubmit } from './dom.js';
import { showHistory } from './history.js';
import { loadRequests } from './requests.js';
import { select, selected } from './selection.js';
import { call, connect, on, rememberToken, send } from './socket.js';
import { removeTask, showTasks, THUMBNAIL_SIDE, tiles } from './tasks.js';

const LIST_EVENTS = ['task_started', 'task_closed', 'tabs_changed', 'control_changed', 'human_input'];
const TASK_EVENTS = ['console', 'dialog', 'tab_opened', 'command_started', 'command_finished'];

const app = byId('app', HTMLElement);
const notice = byId('notice', HTMLElement);
const tokenField = byId('token', HTMLInputElement);

let listed = false;

/** A hidden page asks for no frames, so that nothing is captured for it. */
function subscribe() {
  send('subscribe', undefined, { events: LIST_EVENTS });
  if (selected) send('subscribe', selected, { events: TASK_EVENTS });
  if (document.hidden) return void send('unsubscribe', undefined, { events: ['frame'] });
  if (selected) send('subscribe', selected, { events: ['frame'] });
  send('subscribe', undefined, { events: ['frame'], frames: { maxFps: 2, maxSize: THUMBNAIL_SIDE } });
}

async function loadTasks() {
  showTasks((await call('list_tasks')).tasks);
  listed = true;
  route();
}

function route() {
  if (!listed) return;
  const wanted = new URLSearchParams(location.hash.slice(1)).get('task') ?? '';
  const task = tiles.get(wanted)?.task;
  app.dataset.view = task ? 'task' : tiles.size > 0 ? 'overview' : 'empty';
  const { type, version, headless, wire } = task?.browser ?? {};
  byId('task-name', HTMLElement).textContent = wanted;
  byId('task-facts', HTMLElement).textContent = type ? `${type} ${version} · ${headless ? 'headless' : 'visible'} · ${wire}` : '';
  open(task?.id ?? '');
}

/** @param {string} id */
function open(id) {
  if (id === selected) return;
  if (selected) send('unsubscribe', selected);
  select(id);
  if (!id) return;
  subscribe();
  if (document.activeElement === document.body) byId('task-name', HTMLElement).focus();
  send('get_task_status', id).then(({ ok, data }) => {
    if (!ok || id !== selected) return;
    showTabs(data.tabs);
    showConsole(data.console);
    showControl(data.controlled);
    showHistory(data.history, data.running);
  });
}

/** @param {string} text @param {boolean} connected */
function showConnection(text, connected) {
  Object.assign(byId('connection', HTMLElement), { textContent: text, className: connected ? 'connection open' : 'connection' });
  byId('new-task', HTMLButtonElement).disabled = !connected;
  app.inert = !connected;
}

/** Takes a token out of the address, so that it stays out of bookmarks and shared links. */
function adoptToken() {
  const fragment = new URLSearchParams(location.hash.slice(1));
  // Tokens are often base64, where a plus is no space.
  const token = /[?&#]token=([^&#]+)/.exec(location.href)?.[1];
  if (!token) return false;
  rememberToken(new URLSearchParams(`token=${token.replaceAll('+', '%2B')}`).get('token') ?? '');
  fragment.delete('token');
  history.replaceState(null, '', `${location.pathname}${fragment.size > 0 ? `#${fragment}` : ''}`);
  return true;
}

function retryWithToken() {
  app.dataset.view = 'loading';
  connect();
}

on('open', () => {
  showConnection('Live', true);
  notice.hidden = true;
  subscribe();
  void Promise.all([loadTasks(), loadRequests(), loadMethods()]);
});
on('lost', () => {
  showConnection('Reconnecting', false);
  listed = false;
  select('');
});
on('unauthorized', (_, { tried }) => {
  showConnection('Locked', false);
  app.inert = false;
  app.dataset.view = 'token';
  byId('token-error', HTMLElement).textContent = tried ? 'The service refused that token.' : '';
  tokenField.focus();
});
on('task_started', loadTasks);
on('events_dropped', () => Promise.all([loadTasks(), loadRequests()]));
on('task_closed', (id) => {
  removeTask(id);
  route();
});

onSubmit(byId('token-form', HTMLFormElement), () => {
  rememberToken(tokenField.value.trim());
  tokenField.value = '';
  retryWithToken();
});
addEventListener('hashchange', () => (adoptToken() && app.dataset.view === 'token' ? retryWithToken() : route()));
document.addEventListener('visibilitychange', subscribe);

// Every failed command that has no place of its own on the page ends up here.
addEventListener('unhandledrejection', (event) => {
  event.preventDefault();
  byId('notice-text', HTMLElement).textContent = messageOf(event.reason);
  notice.hidden = false;
});
byId('notice-close', HTMLElement).onclick = () => (notice.hidden = true);

adoptToken();
connect();
