// IndexedDB's keys and values as JSON, tagged as Playwright's `storageState` tags them. It has no tags for blobs and
// keys, which get `blob` and `cryptoKey`. A `ref` counts containers from 1, in the order that they open.

/** @type {Record<string, any>} */
const TYPED_ARRAYS = {
  i8: Int8Array, ui8: Uint8Array, ui8c: Uint8ClampedArray, i16: Int16Array, ui16: Uint16Array, i32: Int32Array, ui32: Uint32Array,
  f32: Float32Array, f64: Float64Array, bi64: BigInt64Array, bui64: BigUint64Array, view: DataView,
};
/** @type {Record<string, unknown>} */
const CONSTANTS = { undefined, null: null, NaN, Infinity, '-Infinity': -Infinity, '-0': -0 };
const CHUNK = 0x8000;

/** @param {unknown} value */
const kindOf = (value) => Object.prototype.toString.call(value).slice(8, -1);

/** @param {Uint8Array} bytes */
function toBase64(bytes) {
  let text = '';
  for (let at = 0; at < bytes.length; at += CHUNK) text += String.fromCharCode(...bytes.subarray(at, at + CHUNK));
  return btoa(text);
}

/** @param {string} base64 */
const fromBase64 = (base64) => Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0));

/** Whether JSON holds it as it is. @param {any} value @param {Set<unknown>} seen @returns {boolean} */
export function isPlain(value, seen = new Set()) {
  if (typeof value === 'number') return Number.isFinite(value) && !Object.is(value, -0);
  if (typeof value !== 'object' || value === null) return value === null || typeof value === 'string' || typeof value === 'boolean';
  if (seen.has(value) || !['Object', 'Array'].includes(kindOf(value))) return false;
  seen.add(value);
  return (Array.isArray(value) ? [...value] : Object.values(value)).every((inner) => isPlain(inner, seen));
}

/**
 * Throws for a value that cannot leave the browser.
 * @param {any} value
 * @param {Map<unknown, number>} ids
 * @returns {Promise<unknown>}
 */
export async function encode(value, ids = new Map()) {
  const constant = Object.keys(CONSTANTS).find((name) => Object.is(CONSTANTS[name], value));
  if (constant) return { v: constant };
  if (typeof value === 'bigint') return { bi: String(value) };
  if (typeof value !== 'object') return value;
  if (ids.has(value)) return { ref: ids.get(value) };
  const kind = kindOf(value);
  const container = async (/** @type {string} */ tag, /** @type {Iterable<unknown>} */ parts) => {
    ids.set(value, ids.size + 1);
    /** @type {unknown[]} */
    const encoded = [tag];
    for (const part of parts) encoded.push(await encode(part, ids));
    return encoded;
  };
  switch (kind) {
    case 'Array':
      return container('a', value);
    case 'Set':
      return container('s', value);
    case 'Object':
      return container('o', Object.entries(value).flat());
    case 'Map':
      return container('m', [...value].flat());
    case 'Date':
      return { d: value.toJSON() ?? 'invalid' };
    case 'RegExp':
      return { r: { p: value.source, f: value.flags } };
    case 'Error':
      return { e: { n: value.name, m: value.message, s: value.stack ?? '' } };
    case 'ArrayBuffer':
      return { ab: { b: toBase64(new Uint8Array(value)) } };
    case 'Blob':
    case 'File':
      return { blob: { b: toBase64(new Uint8Array(await value.arrayBuffer())), type: value.type, name: value.name, lastModified: value.lastModified } };
    case 'CryptoKey':
      if (!value.extractable) throw new Error('a key that cannot be exported');
      return { cryptoKey: { jwk: await crypto.subtle.exportKey('jwk', value), algorithm: await encode(value.algorithm), usages: value.usages } };
    default: {
      const k = Object.keys(TYPED_ARRAYS).find((tag) => TYPED_ARRAYS[tag].name === kind);
      if (!k) throw new Error(`a ${kind}`);
      return { ta: { b: toBase64(new Uint8Array(value.buffer, value.byteOffset, value.byteLength)), k } };
    }
  }
}

/**
 * @param {any[]} tagged A tag and the members, or keys and values in turn.
 * @param {unknown[]} opened
 */
async function decodeContainer([tag, ...parts], opened) {
  const whole = /** @type {Record<string, any>} */ ({ a: [], s: new Set(), o: {}, m: new Map() })[tag];
  if (!whole) throw new Error('a value with an unknown tag');
  opened.push(whole);
  for (let at = 0; at < parts.length; at++) {
    const first = await decode(parts[at], opened);
    if (tag === 'a') whole.push(first);
    else if (tag === 's') whole.add(first);
    else if (tag === 'm') whole.set(first, await decode(parts[++at], opened));
    // Defined and not assigned, since a key may be `__proto__`.
    else Object.defineProperty(whole, first, { value: await decode(parts[++at], opened), enumerable: true, writable: true, configurable: true });
  }
  return whole;
}

/**
 * @param {any} tagged
 * @param {unknown[]} opened
 * @returns {Promise<any>}
 */
export async function decode(tagged, opened = []) {
  if (typeof tagged !== 'object' || tagged === null) return tagged;
  if (Array.isArray(tagged)) return decodeContainer(tagged, opened);
  // Earlier releases of Playwright write arrays and objects in this way.
  if ('a' in tagged) return decodeContainer(['a', ...tagged.a], opened);
  if ('o' in tagged) return decodeContainer(['o', ...tagged.o.flatMap((/** @type {any} */ { k, v }) => [k, v])], opened);
  if ('ref' in tagged) return opened[tagged.ref - 1];
  if ('v' in tagged) return CONSTANTS[tagged.v];
  if ('bi' in tagged) return BigInt(tagged.bi);
  if ('d' in tagged) return new Date(tagged.d);
  if ('u' in tagged) return tagged.u;
  if ('r' in tagged) return new RegExp(tagged.r.p, tagged.r.f);
  if ('e' in tagged) return Object.assign(new Error(tagged.e.m), { name: tagged.e.n, stack: tagged.e.s });
  if ('ab' in tagged) return fromBase64(tagged.ab.b).buffer;
  if ('ta' in tagged) return new TYPED_ARRAYS[tagged.ta.k](fromBase64(tagged.ta.b).buffer);
  if ('blob' in tagged) {
    const { b, name, ...options } = tagged.blob;
    return name === undefined ? new Blob([fromBase64(b)], options) : new File([fromBase64(b)], name, options);
  }
  if ('cryptoKey' in tagged) {
    const { jwk, algorithm, usages } = tagged.cryptoKey;
    return crypto.subtle.importKey('jwk', jwk, await decode(algorithm), true, usages);
  }
  throw new Error('a value with an unknown tag');
}
