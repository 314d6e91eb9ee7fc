// The open task's tabs, URL bar and live view.

import { byId, icon, make, onSubmit } from './dom.js';
import { Painter } from './painter.js';
import { onSelect, onSelected, selected } from './selection.js';
import { call } from './socket.js';

const tabList = byId('tabs', HTMLElement);
const urlForm = byId('url-form', HTMLFormElement);
const urlField = byId('url', HTMLInputElement);
const status = byId('screen-status', HTMLElement);

export const screen = new Painter(byId('screen', HTMLCanvasElement));

let currentUrl = '';
let editingUrl = false;

/** @param {Tab[]} tabs */
export function showTabs(tabs) {
  const buttons = () => [...tabList.querySelectorAll('button')];
  const focused = buttons().findIndex((button) => button === document.activeElement);
  tabList.replaceChildren(...tabs.map(tabElement));
  if (focused >= 0) (buttons()[focused] ?? buttons()[0])?.focus();
  currentUrl = tabs.find((tab) => tab.current)?.url ?? '';
  showUrl();
}

function showUrl() {
  if (!editingUrl) urlField.value = currentUrl === 'about:blank' ? '' : currentUrl;
}

/** @param {Tab} tab @returns {HTMLElement} */
function tabElement({ tabId, url, title, current }) {
  const name = title || url || 'about:blank';
  const [switchTo, close] = ['switch_tab', 'close_tab'].map((method) => () => call(method, selected, { tabId }));
  return make(
    'li',
    { className: current ? 'tab current' : 'tab' },
    make('button', { className: 'title clipped', title: url, ariaCurrent: String(current), onclick: switchTo }, name),
    make('button', { className: 'icon', ariaLabel: `Close tab: ${name}`, onclick: close }, icon('close')),
  );
}

function stopEditingUrl() {
  editingUrl = false;
  showUrl();
}

onSubmit(urlForm, () => {
  editingUrl = false;
  return call('navigate', selected, { url: urlField.value.trim() });
});
urlField.oninput = () => (editingUrl = true);
urlField.onblur = stopEditingUrl;
urlField.onfocus = () => urlField.select();
urlField.addEventListener('keydown', ({ key }) => key === 'Escape' && stopEditingUrl());
for (const button of urlForm.querySelectorAll('button')) button.onclick = () => call(button.dataset.method ?? '', selected);
byId('new-tab', HTMLElement).onclick = () => call('new_tab', selected).then(() => urlField.focus());

onSelected('tabs_changed', ({ tabs }) => showTabs(tabs));
onSelected('frame_failed', ({ msg }) => (status.textContent = `No picture: ${msg}`));
onSelected('frame', (frame) => {
  status.textContent = '';
  screen.paint(frame);
});
onSelect(() => {
  editingUrl = false;
  showTabs([]);
  screen.clear();
  status.textContent = 'Waiting for the first picture';
});
