// Reads and writes the document's local and session storage.

import { hooks } from '../shared/hooks.js';

/** @typedef {{name: string, value: string}} Item */
/** @typedef {{origin?: string, localStorage?: Item[], sessionStorage?: Item[]}} Store */

/** @param {Storage} storage @returns {Item[]} */
function itemsOf(storage) {
  const names = Array.from({ length: storage.length }, (_, index) => storage.key(index) ?? '');
  return names.toSorted().map((name) => ({ name, value: storage.getItem(name) ?? '' }));
}

/** FNV-1a. @param {Item[]} items */
function digestOf(items) {
  let hash = 0x811c9dc5;
  for (const text of items.flatMap(({ name, value }) => [name, value])) {
    for (let at = 0; at <= text.length; at++) hash = Math.imul(hash ^ (text.charCodeAt(at) || 0), 0x01000193);
  }
  return `${items.length}:${hash}`;
}

/** @param {Store} store @returns {boolean} false, with nothing written, in a document of another origin */
function write({ origin = window.origin, localStorage: local = [], sessionStorage: session = [] }) {
  if (origin !== window.origin) return false;
  for (const { name, value } of local) localStorage.setItem(name, value);
  for (const { name, value } of session) sessionStorage.setItem(name, value);
  return true;
}

hooks.libraries.storage = {
  read: () => ({ origin: window.origin, localStorage: itemsOf(localStorage), sessionStorage: itemsOf(sessionStorage) }),
  write,

  /** The local storage, unless it is as it was. @param {{origin: string, digest: string | null}} known */
  readChanged(known) {
    if (known.origin !== window.origin) return null;
    const items = itemsOf(localStorage);
    const digest = digestOf(items);
    return digest === known.digest ? null : { digest, store: { origin: window.origin, localStorage: items } };
  },

  /** @param {Store} store */
  replace(store) {
    if (store.origin === window.origin) localStorage.clear();
    return write(store);
  },

  /** @param {{key: string}} request */
  get: ({ key }) => localStorage.getItem(key),
  /** @param {{key: string}} request */
  remove: ({ key }) => localStorage.removeItem(key),
  clear: () => localStorage.clear(),
  origin: () => window.origin,
};
