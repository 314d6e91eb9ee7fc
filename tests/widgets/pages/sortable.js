import Sortable from 'sortablejs';
import { definePage } from './harness.js';

const LISTS = { todo: ['Plan', 'Build', 'Check', 'Ship'], done: ['Dream'] };

definePage((container, refusing) => {
  const items = (names) => names.map((name) => `<li data-id=${name} style="height: 40px">${name}`).join('');
  container.innerHTML = Object.entries(LISTS).map(([id, names]) => `<ul id=${id} style="width: 300px">${items(names)}</ul>`).join('');
  const lists = [...container.children].map((list) => Sortable.create(list, { group: 'tasks', onMove: () => !refusing }));
  return { state: () => Object.fromEntries(lists.map((list) => [list.el.id, list.toArray()])), destroy: () => lists.forEach((list) => list.destroy()) };
});
