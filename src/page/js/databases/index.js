// Reads and writes the origin's IndexedDB databases, in the form of Playwright's `storageState`.

import { hooks } from '../shared/hooks.js';
import { decode, encode, isPlain } from './values.js';

/** @typedef {{name: string, keyPath?: string, keyPathArray?: string[]}} Keyed */
/** @typedef {{key?: IDBValidKey, keyEncoded?: unknown, value?: unknown, valueEncoded?: unknown}} Entry */
/** @typedef {Keyed & {autoIncrement: boolean, indexes: (Keyed & IDBIndexParameters)[], records: Entry[]}} Store */
/** @typedef {{name: string, version: number, stores: Store[]}} Database */

/** @type {<T>(request: IDBRequest<T>) => Promise<T>} */
const resultOf = (request) =>
  new Promise((resolve, reject) => {
    request.addEventListener('success', () => resolve(request.result));
    request.addEventListener('error', () => reject(request.error));
    request.addEventListener('blocked', () => reject(new Error('another tab has it open')));
  });

/** @param {IDBObjectStore | IDBIndex} keyed @returns {Keyed} */
const describe = ({ name, keyPath }) => (Array.isArray(keyPath) ? { name, keyPathArray: keyPath } : { name, keyPath: keyPath ?? undefined });

/** @type {(field: string, value: unknown) => Promise<object>} */
const encodedAs = async (field, value) => (value !== null && isPlain(value) ? { [field]: value } : { [`${field}Encoded`]: await encode(value) });

/**
 * @param {IDBObjectStore} store
 * @param {Set<string>} omitted
 * @returns {Promise<Store>}
 */
async function readStore(store, omitted) {
  const indexes = [...store.indexNames].map((name) => store.index(name)).map((index) => ({ ...describe(index), multiEntry: index.multiEntry, unique: index.unique }));
  const [keys, values] = await Promise.all([resultOf(store.getAllKeys()), resultOf(store.getAll())]);
  const records = [];
  for (const [at, value] of values.entries()) {
    try {
      records.push({ ...(store.keyPath === null && (await encodedAs('key', keys[at]))), ...(await encodedAs('value', value)) });
    } catch (error) {
      omitted.add(`records of "${store.name}" that hold ${/** @type {Error} */ (error).message}`);
    }
  }
  return { ...describe(store), autoIncrement: store.autoIncrement, indexes, records };
}

/** @param {{name: string}} request */
async function read({ name }) {
  const opening = indexedDB.open(name);
  // It has been deleted since it was listed, and must not be made anew.
  opening.addEventListener('upgradeneeded', () => opening.transaction?.abort());
  const database = await resultOf(opening);
  try {
    const names = [...database.objectStoreNames];
    const transaction = names.length > 0 ? database.transaction(names) : null;
    /** @type {Set<string>} */
    const omitted = new Set();
    const stores = transaction ? await Promise.all(names.map((store) => readStore(transaction.objectStore(store), omitted))) : [];
    return { database: { name, version: database.version, stores }, omitted: [...omitted] };
  } finally {
    database.close();
  }
}

/** Replaces the database of that name. @param {{origin: string, database: Database}} request */
async function write({ origin, database: { name, version, stores } }) {
  if (origin !== window.origin) throw new Error('the page has left the origin');
  // A transaction would end while values were being decoded.
  const decoded = (/** @type {Entry} */ entry) => Promise.all([entry.value ?? decode(entry.valueEncoded), entry.key ?? decode(entry.keyEncoded)]);
  const records = await Promise.all(stores.map((store) => Promise.all(store.records.map(decoded))));
  await resultOf(indexedDB.deleteDatabase(name));
  const opening = indexedDB.open(name, version);
  opening.addEventListener('upgradeneeded', () => {
    for (const [at, saved] of stores.entries()) {
      const store = opening.result.createObjectStore(saved.name, { autoIncrement: saved.autoIncrement, keyPath: saved.keyPathArray ?? saved.keyPath });
      for (const index of saved.indexes ?? []) store.createIndex(index.name, index.keyPathArray ?? index.keyPath ?? '', index);
      for (const [value, key] of records[at]) store.put(value, store.keyPath === null ? key : undefined);
    }
  });
  (await resultOf(opening)).close();
}

/** @param {() => Promise<unknown>} look */
const finds = (look) => look().then(Boolean, () => false);

/** The origin's databases, and the kinds of its storage that saved state has no place for. */
async function survey() {
  const [databases, hasCaches, hasFiles] = await Promise.all([
    indexedDB.databases(),
    finds(async () => (await caches.keys()).length),
    finds(async () => !(await /** @type {any} */ (await navigator.storage.getDirectory()).keys().next()).done),
  ]);
  const others = [hasCaches && 'Cache Storage', hasFiles && 'the private file system'].filter(Boolean);
  return { origin: window.origin, names: databases.map(({ name }) => name).toSorted(), others };
}

hooks.libraries.databases = { survey, read, write };
