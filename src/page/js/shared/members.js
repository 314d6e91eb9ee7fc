// Reaches a member that the page has hidden or replaced. No module calls these: ci/harden.js writes the calls.

import { builtins, inPageWorld } from './builtins.js';

// The bundler does not put these in for a module that it puts in itself.
const { HTMLFormElement, Object, Proxy, Reflect, originalMethods } = builtins;
const { apply, get, getPrototypeOf } = Reflect;

/** Firefox's isolated world lets no name hide a member, and is slow to tell what an object is. */
const seesThroughXrays = !inPageWorld && 'wrappedJSObject' in window;

/** @type {ProxyHandler<Node>} */
const INHERITED_MEMBERS = {
  get(node, name) {
    const member = get(/** @type {object} */ (getPrototypeOf(node)), name, node);
    return typeof member === 'function' ? (/** @type {unknown[]} */ ...args) => apply(member, node, args) : member;
  },
};

/**
 * A form's fields, and a document's forms and images, hide the members that they are named after.
 * @param {any} value
 */
export function unshadowed(value) {
  if (seesThroughXrays) return value;
  return value === document || value instanceof HTMLFormElement ? new Proxy(value, INHERITED_MEMBERS) : value;
}

/**
 * Old libraries give arrays, strings and functions methods of their own under the standard names.
 * @param {any} value
 * @param {string} name
 */
export function unpatched(value, name) {
  if (!inPageWorld) return value;
  const original = originalMethods.get(Object.getPrototypeOf(value))?.[name]?.value;
  return !original || value[name] === original ? value : { [name]: (/** @type {unknown[]} */ ...args) => apply(original, value, args) };
}
