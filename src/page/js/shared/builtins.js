// The browser's own globals, taken before the page's scripts can replace them. The bundler puts these exports in the
// place of the globals of the same name, in every module.

/** @type {typeof globalThis} A library that comes later than the page's scripts takes them from the hooks. */
const source = Reflect.get(window, Symbol.for('tabwire.hooks'))?.builtins ?? globalThis;

export const { Array, Date, Error, Map, Proxy, RegExp, Set, WeakMap, WeakRef, WeakSet } = source;
export const { CSSStyleDeclaration, Document, DocumentFragment, Element, HTMLElement, Node, ShadowRoot } = source;
export const { CustomEvent, Event, EventTarget, MutationObserver, SubmitEvent } = source;
export const JSON = { parse: source.JSON.parse, stringify: source.JSON.stringify };
export const getComputedStyle = source.getComputedStyle.bind(window);
/** The real one, even for hooks that arrive after a library such as Zone.js has replaced the global. */
export const Promise = (async () => {})().constructor;

export const builtins = {
  Array, Date, Error, Map, Proxy, RegExp, Set, WeakMap, WeakRef, WeakSet,
  CSSStyleDeclaration, Document, DocumentFragment, Element, HTMLElement, Node, ShadowRoot,
  CustomEvent, Event, EventTarget, MutationObserver, SubmitEvent, JSON, getComputedStyle,
};
