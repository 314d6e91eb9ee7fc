// The browser's own globals, taken before the page's scripts can replace or patch them. The bundler puts these exports
// in the place of the globals of the same name, in every module.

/** @type {any} The hooks, for a library that comes after them. */
const earlier = /** @type {any} */ (window)['tabwire.hooks'];

/** Whether the page's scripts share these globals. An isolated world has a bridge in the hooks' place. */
export const inPageWorld = !earlier || 'builtins' in earlier;

function takeBuiltins() {
  const own = /** @type {any} */ (globalThis);
  const { defineProperties, defineProperty, getOwnPropertyDescriptor, getOwnPropertyDescriptors } = own.Object;
  /** @type {(target: object, source: object) => any} */
  const copy = (target, source) => defineProperties(target, getOwnPropertyDescriptors(source));
  /** @type {any} */
  const taken = {};
  for (const name of `Boolean Date Error Function Proxy RangeError RegExp Symbol SyntaxError TypeError Uint8Array Uint32Array
    AbortController CSS CSSStyleDeclaration DataTransfer Document DocumentFragment DOMException DOMRect Element EventSource File
    HTMLAnchorElement HTMLAreaElement HTMLElement HTMLFormElement HTMLIFrameElement HTMLImageElement HTMLInputElement
    HTMLOListElement HTMLSlotElement HTMLTableElement HTMLTextAreaElement KeyframeEffect MutationObserver Node ShadowRoot
    NodeFilter SVGElement URL URLSearchParams WebSocket Worker XMLSerializer XPathResult crypto navigator parseFloat
    CustomEvent DragEvent Event EventTarget InputEvent KeyboardEvent MouseEvent PointerEvent SubmitEvent`.split(/\s+/)) {
    taken[name] = own[name];
  }
  for (const name of ['atob', 'getComputedStyle', 'getSelection', 'queueMicrotask']) taken[name] = own[name].bind(window);
  for (const name of ['JSON', 'Math', 'Reflect']) taken[name] = copy({}, own[name]);
  for (const name of ['Array', 'Number', 'Object', 'String']) taken[name] = copy(own[name].bind(), own[name]);
  for (const name of ['Map', 'Set', 'WeakMap', 'WeakRef', 'WeakSet']) {
    const Shared = own[name];
    // A subclass with its own copy of each method, since even a constructor calls `add` or `set`.
    taken[name] = class extends Shared {};
    copy(taken[name].prototype, Shared.prototype);
    defineProperty(taken[name], own.Symbol.hasInstance, { value: (/** @type {unknown} */ value) => value instanceof Shared });
  }
  // A literal cannot be given a subclass, so its methods are kept aside.
  taken.originalMethods = new taken.Map([[], '', /./, copy, (async () => {})()].map(own.Object.getPrototypeOf).map((prototype) => [prototype, getOwnPropertyDescriptors(prototype)]));
  taken.ownWindow = {};
  for (const name of ['devicePixelRatio', 'innerHeight', 'innerWidth', 'length', 'performance', 'scrollX', 'scrollY']) {
    // A global variable of the same name takes the getter's place.
    defineProperty(taken.ownWindow, name, { get: getOwnPropertyDescriptor(window, name)?.get?.bind(window) ?? (() => own[name]) });
  }
  return taken;
}

/** @type {typeof globalThis & {originalMethods: Map<object, PropertyDescriptorMap>, ownWindow: Window}} */
export const builtins = earlier?.builtins ?? takeBuiltins();

export const { Array, Boolean, Date, Error, Function, JSON, Map, Math, Number, Object, Proxy, RangeError, Reflect, RegExp } = builtins;
export const { Set, String, Symbol, SyntaxError, TypeError, Uint8Array, Uint32Array, WeakMap, WeakRef, WeakSet } = builtins;
export const { AbortController, CSS, CSSStyleDeclaration, DataTransfer, Document, DocumentFragment, DOMException, DOMRect } = builtins;
export const { Element, EventSource, File, KeyframeEffect, MutationObserver, Node, ShadowRoot, URL, URLSearchParams } = builtins;
export const { HTMLAnchorElement, HTMLAreaElement, HTMLElement, HTMLFormElement, HTMLIFrameElement, HTMLImageElement } = builtins;
export const { HTMLInputElement, HTMLOListElement, HTMLSlotElement, HTMLTableElement, HTMLTextAreaElement } = builtins;
export const { CustomEvent, DragEvent, Event, EventTarget, InputEvent, KeyboardEvent, MouseEvent, PointerEvent, SubmitEvent } = builtins;
export const { WebSocket, Worker, XMLSerializer, XPathResult, atob, crypto, getComputedStyle, navigator, parseFloat } = builtins;
export const { NodeFilter, SVGElement, getSelection, ownWindow, queueMicrotask } = builtins;
/** The real one, even for hooks that arrive after a library such as Zone.js has replaced the global. */
export const Promise = (async () => {})().constructor;
