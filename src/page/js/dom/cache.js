// Caches that last while the page cannot change, and the waits that end them.

import { hooks } from '../shared/hooks.js';

/** @type {Map<unknown, unknown>[]} */
const memoTables = [];

/** How deep cached functions may call each other. A page can nest deeper than the stack allows. */
const MAX_NESTING = 200;
const TOO_DEEP = new RangeError('too deep');

/** @type {(() => unknown)[]} The cached calls that are under way, outermost first. */
let running = [];

/**
 * Runs an outermost call. When it nests too deeply, the call halfway down runs first, and leaves its result cached.
 * @param {() => unknown} call
 */
function runInStages(call) {
  for (const stages = [call]; stages.length > 0; running = []) {
    running = [stages[stages.length - 1]];
    try {
      running[0]();
      stages.pop();
    } catch (error) {
      const halfway = running[MAX_NESTING / 2];
      running = [];
      if (error !== TOO_DEEP) throw error;
      stages.push(halfway);
    }
  }
}

/**
 * Caches a function's results until `clearCaches`. It may call itself to any depth, if it has no effects.
 * @template K, V
 * @param {(key: K) => V} compute
 * @returns {(key: K) => V}
 */
export function memoized(compute) {
  /** @type {Map<K, V>} */
  const table = new Map();
  memoTables.push(table);
  return (key) => {
    const known = table.get(key);
    if (known !== undefined) return known;
    const call = () => table.set(key, compute(key));
    if (running.length === 0) runInStages(call);
    else {
      if (running.push(call) > MAX_NESTING) throw TOO_DEEP;
      call();
      running.pop();
    }
    return /** @type {V} */ (table.get(key));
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
