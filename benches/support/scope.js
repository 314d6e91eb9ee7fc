/** Owns what a benchmark starts, and ends it in reverse order. */
export class Scope {
  /** @type {(() => unknown)[]} */
  #cleanups = [];
  /** @type {Map<unknown, Promise<unknown>>} */
  #made = new Map();
  #onError;

  /** @param {(error: unknown) => void} onError */
  constructor(onError) {
    this.#onError = onError;
  }

  /** @param {() => unknown} cleanup */
  defer(cleanup) {
    this.#cleanups.push(cleanup);
  }

  /** Makes a thing on first use. @template T @param {unknown} key @param {() => Promise<T>} make @returns {Promise<T>} */
  once(key, make) {
    if (!this.#made.has(key)) this.#made.set(key, make());
    return /** @type {Promise<T>} */ (this.#made.get(key));
  }

  /** Ends everything. The scope can be used again afterwards. */
  async close() {
    this.#made.clear();
    for (let cleanup; (cleanup = this.#cleanups.pop());) {
      await withDeadline(Promise.resolve().then(cleanup), 30_000).catch(this.#onError);
    }
  }
}

/** @template T @param {Promise<T>} work @param {number} ms @returns {Promise<T>} */
export function withDeadline(work, ms) {
  return new Promise((resolve, reject) => {
    const timer = setTimeout(() => reject(new Error(`no answer in ${ms / 1000} s`)), ms);
    work.then(resolve, reject).finally(() => clearTimeout(timer));
  });
}
