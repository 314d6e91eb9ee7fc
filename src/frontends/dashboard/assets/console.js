// The open task's console lines and dialogs.

import { batched, byId, followEnd, make } from './dom.js';
import { onSelect, onSelected } from './selection.js';

const SHOWN_LINES = 300;

const list = byId('console', HTMLOListElement);
const arriving = batched(append);

/** @param {ConsoleLine[]} lines */
function append(lines) {
  const rows = lines.slice(-SHOWN_LINES).map(({ level, text }) => {
    const row = make('li', {}, level === 'log' ? text : `[${level}] ${text}`);
    row.dataset.level = level;
    return row;
  });
  followEnd(list, SHOWN_LINES, () => list.append(...rows));
}

/** Replaces what is shown, along with the lines that came before this list did. @param {ConsoleLine[]} lines */
export function showConsole(lines) {
  arriving.clear();
  list.replaceChildren();
  append(lines);
}

onSelected('console', arriving.add);
onSelected('dialog', ({ type, message, accepted }) => {
  arriving.add({ level: 'dialog', text: `${type}, ${accepted ? 'accepted' : 'dismissed'}: ${message}` });
});
onSelect(() => showConsole([]));
