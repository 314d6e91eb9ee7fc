// Reads and writes the document's local storage.

import { hooks } from '../shared/hooks.js';

hooks.libraries.storage = {
  /** @returns {{origin: string, localStorage: {name: string, value: string}[]}} */
  read() {
    const names = Array.from({ length: localStorage.length }, (_, index) => localStorage.key(index) ?? '');
    const entries = names.toSorted().map((name) => ({ name, value: localStorage.getItem(name) ?? '' }));
    return { origin: window.origin, localStorage: entries };
  },

  /**
   * @param {{origin?: string, localStorage: {name: string, value: string}[]}} stored
   * @returns {boolean} false, with nothing written, in a document of another origin
   */
  write({ origin = window.origin, localStorage: entries }) {
    if (origin !== window.origin) return false;
    for (const { name, value } of entries) localStorage.setItem(name, value);
    return true;
  },

  /** @param {{key: string}} request */
  get: ({ key }) => localStorage.getItem(key),
  /** @param {{key: string}} request */
  remove: ({ key }) => localStorage.removeItem(key),
  clear: () => localStorage.clear(),
  origin: () => window.origin,
};
