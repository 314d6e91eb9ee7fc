// Caches that last while the page cannot change, and the waits that end them.

import { hooks } from '../shared/hooks.js';

/** @type {Map<unknown, unknown>[]} */
const memoTables = [];

/**
 * Caches a function's results until `clearCaches`.
 * @template K, V
 * @param {(key: K) => V} compute
 * @returns {(key: K) => V}
 */
export function memoized(compute) {
  /** @type {Map<K, V>} */
  const table = new Map();
  memoTables.push(table);
  return (key) => {
    let value = table.get(key);
    if (value === undefined) table.set(key, (value = compute(key)));
    return value;
  };
}

/** To be called whenever the page's own code may have run, or is about to. */
export function clearCaches() {
  for (const table of memoTables) table.clear();
}

/** Resolves after the next frame, or soon regardless: hidden frames draw none. */
export async function nextFrame() {
  await new Promise((resolve) => {
    hooks.native.requestAnimationFrame(resolve);
    hooks.native.setTimeout(resolve, 60);
  });
  clearCaches();
}

/** Input finds its way to a frame in another process by what was last drawn. */
export async function framesDrawn() {
  await nextFrame();
  await nextFrame();
}
