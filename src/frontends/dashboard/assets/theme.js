// Light or dark: the system's choice, until the person picks the other one.

import { byId } from './dom.js';

const THEME_KEY = 'tabwire.theme';
const root = document.documentElement;

root.dataset.theme = localStorage.getItem(THEME_KEY) ?? '';

byId('theme', HTMLElement).onclick = () => {
  const system = matchMedia('(prefers-color-scheme: dark)').matches ? 'dark' : 'light';
  const other = (root.dataset.theme || system) === 'dark' ? 'light' : 'dark';
  root.dataset.theme = other === system ? '' : other;
  localStorage.setItem(THEME_KEY, root.dataset.theme);
};
