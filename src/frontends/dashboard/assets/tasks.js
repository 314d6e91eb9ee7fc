// The list of tasks, each with its live thumbnail.

import { byId, make } from './dom.js';
import { Painter } from './painter.js';
import { isWaiting, onRequestsChange } from './requests.js';
import { linkTo, onSelect, selected } from './selection.js';
import { on } from './socket.js';

export const THUMBNAIL_SIDE = 480;

class Tile {
  name = make('strong', { className: 'clipped' });
  engine = make('span', { className: 'muted' });
  page = make('span', { className: 'clipped muted' });
  badge = make('span');
  painter = new Painter(make('canvas'), THUMBNAIL_SIDE);
  caption = make('span', { className: 'caption' }, this.name, this.engine, this.page);
  link = make('a', { className: 'card tile' }, this.painter.canvas, this.caption, this.badge);
  element = make('li', {}, this.link);

  /** @param {TaskSummary} task */
  constructor(task) {
    this.task = task;
  }

  render() {
    const { id, title, url, browser, controlled } = this.task;
    this.link.href = linkTo(id);
    this.link.ariaCurrent = id === selected ? 'page' : null;
    this.name.textContent = id;
    this.engine.textContent = browser?.type ?? '';
    this.page.textContent = title || url || 'about:blank';
    this.badge.textContent = controlled ? 'Taken over' : isWaiting(id) ? 'Needs a person' : '';
    this.badge.className = controlled ? 'badge' : 'badge attention';
  }
}

/** @type {Map<string, Tile>} */
export const tiles = new Map();

/** @param {TaskSummary[]} tasks */
export function showTasks(tasks) {
  const ids = new Set(tasks.map(({ id }) => id));
  for (const id of tiles.keys()) if (!ids.has(id)) removeTask(id);
  for (const task of tasks) Object.assign(tileOf(task.id).task, task);
  renderAll();
}

/** @param {string} id */
export function removeTask(id) {
  tiles.get(id)?.element.remove();
  tiles.delete(id);
  renderAll();
}

/** A task's first frame may come before the list that names it. @param {string} id @returns {Tile} */
function tileOf(id) {
  const tile = tiles.get(id) ?? new Tile({ id });
  if (!tiles.has(id)) byId('task-list', HTMLElement).append(tile.element);
  tiles.set(id, tile);
  return tile;
}

function renderAll() {
  for (const tile of tiles.values()) tile.render();
  byId('task-count', HTMLElement).textContent = String(tiles.size);
}

/** @param {string} id @param {Partial<TaskSummary>} change */
function update(id, change) {
  const tile = tileOf(id);
  Object.assign(tile.task, change);
  tile.render();
}

on('frame', (id, frame) => tileOf(id).painter.paint(frame));
on('control_changed', (id, { controlled }) => tiles.has(id) && update(id, { controlled }));
on('tabs_changed', (id, /** @type {{tabs: Tab[]}} */ { tabs }) => {
  const current = tabs.find((tab) => tab.current);
  if (current) update(id, { url: current.url, title: current.title });
});
onSelect(renderAll);
onRequestsChange(renderAll);
