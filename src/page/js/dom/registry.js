// Numbers that stand for elements between calls, without keeping those elements alive.

class Numbering {
  /** @type {WeakMap<Element, number>} */
  #numbers = new WeakMap();
  /** @type {Map<number, WeakRef<Element>>} */
  #elements = new Map();
  #sweepAt = 1024;

  /** @param {Element} element */
  numberOf(element) {
    return this.#numbers.get(element);
  }

  /**
   * @param {Element} element
   * @param {number} number
   */
  assign(element, number) {
    if (this.#elements.size >= this.#sweepAt) this.#sweep();
    this.#numbers.set(element, number);
    this.#elements.set(number, new WeakRef(element));
    return number;
  }

  /** @param {Element} element */
  forget(element) {
    this.#elements.delete(this.#numbers.get(element) ?? -1);
    this.#numbers.delete(element);
  }

  /** @param {number} number */
  find(number) {
    const element = this.#elements.get(number)?.deref();
    return element?.isConnected && element.ownerDocument === document ? element : null;
  }

  #sweep() {
    for (const [number, reference] of this.#elements) if (!reference.deref()) this.#elements.delete(number);
    this.#sweepAt = Math.max(1024, this.#elements.size * 4);
  }
}

/** What snapshots show. The service supplies the numbers, so that they are unique across frames and documents. */
export const indices = new Numbering();

/** What the service holds during a command. A random start keeps one document's handles from working in the next. */
export const handles = new Numbering();
let nextHandle = crypto.getRandomValues(new Uint32Array(1))[0] * 2 ** 20;

/** @type {(element: Element) => number} */
export const handleOf = (element) => handles.numberOf(element) ?? handles.assign(element, nextHandle++);
