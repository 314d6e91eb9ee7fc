// Turns what a script returns or throws into JSON.

/** The service's JSON reader stops at 128 levels. */
const MAX_DEPTH = 100;
/** Objects that share their members can unfold without end. */
const MAX_VALUES = 5_000_000;

/** @type {(value: unknown) => string} */
const kindOf = (value) => Object.prototype.toString.call(value).slice(8, -1);

/** @param {unknown} value @returns {value is Error} */
const isError = (value) => value instanceof Error || ['Error', 'DOMException'].includes(kindOf(value));

/** @param {unknown} thrown */
export function describeError(thrown) {
  if (!isError(thrown)) {
    const message = typeof thrown === 'object' ? JSON.stringify(toPlain(thrown)) : String(thrown);
    return { name: 'Error', message: message.slice(0, 4000), stack: [] };
  }
  const stack = String(thrown.stack ?? '').split('\n', 20).map((line) => line.trim().slice(0, 500));
  return { name: String(thrown.name), message: String(thrown.message).slice(0, 4000), stack: stack.filter(Boolean) };
}

/**
 * @param {any} value
 * @returns {string | undefined} a stand-in for a part of the page, in this frame or another
 */
function reference(value) {
  // `window` is the one property that a window of another origin always lets through.
  if (value.window === value) return 'ref: <Window>';
  return typeof value.nodeType === 'number' && typeof value.cloneNode === 'function' ? 'ref: <Node>' : undefined;
}

/**
 * @param {unknown} root
 * @returns {unknown}
 */
export function toPlain(root) {
  const ancestors = new Set();
  let values = 0;

  /** @type {(value: any) => unknown} */
  const members = (value) => {
    if (isError(value)) return { error: describeError(value) };
    if (kindOf(value) === 'RegExp') return String(value);
    if (!Array.isArray(value) && typeof value.toJSON === 'function') return convert(value.toJSON());
    if (Array.isArray(value) || (kindOf(value) !== 'Object' && Symbol.iterator in value)) return [...value].map(convert);
    const plain = Object.create(null);
    for (const key of Object.keys(value)) plain[key] = convert(value[key]);
    return plain;
  };

  /** @type {(value: any) => unknown} */
  const convert = (value) => {
    if (++values > MAX_VALUES) throw new RangeError(`the result has more than ${MAX_VALUES} values`);
    if (typeof value === 'bigint' || typeof value === 'symbol') return String(value);
    if (typeof value === 'function') return 'ref: <Function>';
    if (typeof value !== 'object' || value === null) return value;
    const standIn = ancestors.has(value) ? 'ref: <Circular>' : reference(value);
    if (standIn) return standIn;
    if (ancestors.size >= MAX_DEPTH) throw new RangeError(`the result is nested more than ${MAX_DEPTH} deep`);
    ancestors.add(value);
    const plain = members(value);
    ancestors.delete(value);
    return plain;
  };

  return convert(root);
}
