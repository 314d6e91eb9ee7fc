// Lists reuse their elements for other records when they scroll, sort or turn a page. A row is known by its first words,
// so that an element which has come to stand for another record is not taken for the one that was meant.

import { parentOf } from '../shared/elements.js';
import { firstChildOf, getAttribute, nextElementSiblingOf, nextSiblingOf, nodeTypeOf, nodeValueOf, parentElementOf, previousElementSiblingOf, tagOf } from '../shared/natives.js';
import { memoized } from './cache.js';

/** How far above a control its row may be. */
const MAX_DEPTH = 6;
const MAX_NODES_READ = 40;
/** Fewer changed rows are controls that have changed their own labels. */
const MIN_CHANGED_ROWS = 3;

/** @type {WeakMap<Element, {key: string, style: string | null}>} Each row as the last snapshot showed it. */
const shown = new WeakMap();

/**
 * Visits an element's first pieces of text, until `visit` gives true.
 * @param {Element} element
 * @param {(text: string) => boolean} visit
 */
function readTexts(element, visit) {
  let budget = MAX_NODES_READ;
  /** @type {(parent: Node) => boolean} */
  const read = (parent) => {
    for (let node = firstChildOf(parent); node; node = nextSiblingOf(node)) {
      if (budget-- === 0) return true;
      const type = nodeTypeOf(node);
      const text = type === 3 ? nodeValueOf(node)?.trim() : '';
      if (text ? visit(text) : type === 1 && read(node)) return true;
    }
    return false;
  };
  read(element);
}

/** Its text up to the first piece with a letter, and a number that follows at once. */
const keyOf = memoized((/** @type {Element} */ row) => {
  let [key, named] = ['', false];
  readTexts(row, (text) => {
    if (named && !/^\d+$/.test(text)) return true;
    key += `${text} `;
    if (named) return true;
    named = /\p{L}/u.test(text);
    return false;
  });
  return key || (getAttribute(row, 'aria-label') ?? '');
});

/**
 * The element and its near ancestors, where they stand beside their like.
 * @param {Element} element
 * @param {Set<Element>} [seen] Elements to stop at, to which the visited ones are added.
 */
function rowsAround(element, seen) {
  const rows = [];
  /** @type {Element | null} */
  let row = element;
  for (let depth = 0; row && depth < MAX_DEPTH && !seen?.has(row); depth++) {
    seen?.add(row);
    if (hasTwin(row)) rows.push(row);
    row = parentElementOf(row) ?? parentOf(row);
  }
  return rows;
}

const hasTwin = memoized((/** @type {Element} */ row) => {
  const tag = tagOf(row);
  const isTwin = (/** @type {Element | null} */ other) => other !== null && tagOf(other) === tag;
  return isTwin(nextElementSiblingOf(row)) || isTwin(previousElementSiblingOf(row));
});

/** How a list's rows have changed since they were shown. */
const changesIn = memoized((/** @type {ParentNode} */ list) => {
  /** @type {Map<string, number>} */
  const oldKeys = new Map();
  /** @type {Set<string>} */
  const newKeys = new Set();
  let [known, changed] = [0, 0];
  for (const row of list.children) {
    const before = shown.get(row)?.key;
    if (keyOf(row) !== before) newKeys.add(keyOf(row));
    if (!before) continue;
    oldKeys.set(before, (oldKeys.get(before) ?? 0) + 1);
    known++;
    if (keyOf(row) !== before) changed++;
  }
  return { oldKeys, newKeys, turned: changed >= MIN_CHANGED_ROWS && changed * 2 > known };
});

/** @param {Element} row */
function isRowRecycled(row) {
  const before = shown.get(row);
  if (!before?.key || before.key === keyOf(row) || !row.parentNode) return false;
  const { oldKeys, newKeys, turned } = changesIn(row.parentNode);
  const placeOf = (/** @type {string | null} */ style) => style?.match(/(?:\btop|transform|translate):[^;]*/g)?.join();
  return turned || (oldKeys.get(before.key) === 1 && newKeys.has(before.key)) || placeOf(before.style) !== placeOf(getAttribute(row, 'style'));
}

/** @type {(element: Element) => boolean} Whether it stands for another record than when it was last shown. */
export const isRecycled = (element) => rowsAround(element).some(isRowRecycled);

/** @param {Element[]} controls those that a snapshot has shown */
export function rememberRows(controls) {
  const seen = new Set();
  for (const row of controls.flatMap((control) => rowsAround(control, seen))) shown.set(row, { key: keyOf(row), style: getAttribute(row, 'style') });
}

/**
 * What an element and its rows say now.
 * @param {Element} element
 */
export function wordsOf(element) {
  const own = [getAttribute(element, 'aria-label') ?? '', element.matches('input:is([type=button], [type=submit])') ? (getAttribute(element, 'value') ?? '') : ''];
  readTexts(element, (text) => {
    own.push(text);
    return false;
  });
  return { own, rows: rowsAround(element).filter((row) => row !== element).map(keyOf).join('\n') };
}
