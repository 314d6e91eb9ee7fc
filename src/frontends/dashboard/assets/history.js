// The open task's commands, with their timings and errors, and their download as a scenario.

import { batched, byId, followEnd, make } from './dom.js';
import { onSelect, onSelected, selected } from './selection.js';
import { call } from './socket.js';

const SHOWN_ENTRIES = 200;

const list = byId('history', HTMLOListElement);
const exportButton = byId('export', HTMLButtonElement);

/** @type {Started[]} */
let running = [];

/** @param {number} ms @returns {string} */
function duration(ms) {
  return ms < 1000 ? `${Math.round(ms)} ms` : `${(ms / 1000).toFixed(1)} s`;
}

/** @param {HistoryEntry} action @returns {HTMLLIElement} */
function rowOf({ seq, method, params, startedAt, ok, durationMs, errorCode, msg }) {
  const gist = Object.values(params).map((value) => (typeof value === 'string' ? value : JSON.stringify(value)));
  const summary = make(
    'summary',
    {},
    make('strong', { className: 'clipped' }, method),
    make('span', { className: 'muted time' }, duration(durationMs)),
    make('span', { className: 'gist clipped muted' }, gist.join(' · ').slice(0, 200)),
    ...(ok ? [] : [make('span', { className: 'error' }, `${errorCode}: ${msg}`)]),
  );
  const details = make('pre', {}, `${new Date(startedAt).toLocaleTimeString()} ${JSON.stringify(params, null, 2)}`);
  return make('li', { className: ok ? 'action' : 'action failed', value: seq }, make('details', {}, summary, details));
}

/** @param {HistoryEntry[]} entries */
function append(entries) {
  const last = list.lastElementChild instanceof HTMLLIElement ? list.lastElementChild.value : 0;
  const fresh = entries.filter(({ seq }) => seq > last).slice(-SHOWN_ENTRIES);
  followEnd(list, SHOWN_ENTRIES, () => {
    list.append(...fresh.map(rowOf));
    showRunning();
  });
}

function showRunning() {
  const rows = running.map(({ method }) => make('li', {}, make('strong', {}, method), 'running'));
  byId('running', HTMLElement).replaceChildren(...rows);
}

/** @param {HistoryEntry[]} entries @param {Started[]} started */
export function showHistory(entries, started) {
  running = started;
  list.replaceChildren();
  append(entries);
}

async function downloadScenario() {
  const { text, filename, warnings = [] } = await call('export_scenario', selected);
  const href = URL.createObjectURL(new Blob([text], { type: 'application/yaml' }));
  make('a', { href, download: filename }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
  if (warnings.length > 0) throw new Error(`The scenario may need editing: ${warnings.join('; ')}`);
}

// A command that only starts changes no entry, but the batch still redraws what is running.
const arriving = batched((/** @type {(HistoryEntry | undefined)[]} */ entries) => append(entries.filter((entry) => entry !== undefined)));
onSelected('command_started', (started) => {
  running.push(started);
  arriving.add(undefined);
});
onSelected('command_finished', ({ method, startedAt, entry }) => {
  running = running.filter((started) => started.method !== method || started.startedAt !== startedAt);
  arriving.add(entry);
});
onSelect(() => {
  arriving.clear();
  showHistory([], []);
});
exportButton.onclick = () => {
  // The export waits its turn behind the task's running command.
  exportButton.ariaBusy = 'true';
  return downloadScenario().finally(() => (exportButton.ariaBusy = null));
};
