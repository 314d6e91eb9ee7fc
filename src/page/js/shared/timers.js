// Waits that the page can neither see nor replace, and that also end in a document whose scripts are disabled.

const { addEventListener, dispatchEvent } = EventTarget.prototype;

/** A sandbox without `allow-scripts` still runs what the driver evaluates, but calls no listener and no timer. */
export const scriptsDisabled = (() => {
  const probe = new EventTarget();
  let heard = false;
  addEventListener.call(probe, 'probe', () => (heard = true));
  dispatchEvent.call(probe, new Event('probe'));
  return !heard;
})();

/**
 * @typedef {object} Timers
 * @property {(callback: (value?: any) => unknown, delay?: number) => number} setTimeout
 * @property {(id: number) => unknown} clearTimeout
 * @property {(callback: (value?: any) => unknown) => number} requestAnimationFrame
 */

const FRAME_TIME = 16;

/** @returns {Timers} Promises still settle there, and waiting on shared memory gives one with a timeout. */
function promisedTimers() {
  const neverChanged = new Int32Array(new WebAssembly.Memory({ initial: 1, maximum: 1, shared: true }).buffer);
  const pending = new Set();
  let lastId = 0;
  /** @type {Timers['setTimeout']} */
  const after = (callback, delay = 0) => {
    const id = ++lastId;
    pending.add(id);
    Promise.resolve(Atomics.waitAsync(neverChanged, 0, 0, Math.max(1, delay)).value).then(() => pending.delete(id) && callback());
    return id;
  };
  return { setTimeout: after, clearTimeout: (id) => pending.delete(id), requestAnimationFrame: (callback) => after(callback, FRAME_TIME) };
}

/** @returns {Timers} */
function windowTimers() {
  const { setTimeout, clearTimeout, requestAnimationFrame } = window;
  return { setTimeout: setTimeout.bind(window), clearTimeout: clearTimeout.bind(window), requestAnimationFrame: requestAnimationFrame.bind(window) };
}

export const native = scriptsDisabled ? promisedTimers() : windowTimers();
