// The browser's own methods and getters, taken once. The page's scripts cannot patch these, and in Firefox's isolated
// world a call through them is several times faster than looking the member up on a node.

export const { apply } = Reflect;

/** @type {<A extends any[], R>(own: (...args: A) => R) => (self: unknown, ...args: A) => R} */
const method = (own) => Function.prototype.call.bind(own);

/** @type {<T, K extends keyof T>(prototype: T, name: K) => (self: unknown) => T[K]} */
const getter = (prototype, name) => method(Object.getOwnPropertyDescriptor(prototype, name)?.get ?? (() => undefined));

/** @type {<A extends any[], R>(...forms: ((root: Node, ...args: A) => R)[]) => (root: Node, ...args: A) => R} */
const byRoot = (ofDocument, ofShadowRoot) => (root, ...args) => (root === document ? ofDocument : ofShadowRoot)(root, ...args);

export const whenSettled = /** @type {(promise: unknown, done: (value: any) => any, failed?: (error: any) => any) => Promise<any>} */ (method(Promise.prototype.then));
const addListener = method(EventTarget.prototype.addEventListener);
export const unlisten = method(EventTarget.prototype.removeEventListener);
export const dispatch = method(EventTarget.prototype.dispatchEvent);
export const composedPath = method(Event.prototype.composedPath);
export const getRootNode = method(Node.prototype.getRootNode);
export const nodeTypeOf = getter(Node.prototype, 'nodeType');
export const nodeValueOf = getter(Node.prototype, 'nodeValue');
export const textContentOf = getter(Node.prototype, 'textContent');
export const firstChildOf = getter(Node.prototype, 'firstChild');
export const nextSiblingOf = getter(Node.prototype, 'nextSibling');
export const firstElementChildOf = getter(Element.prototype, 'firstElementChild');
export const nextElementSiblingOf = getter(Element.prototype, 'nextElementSibling');
export const previousElementSiblingOf = getter(Element.prototype, 'previousElementSibling');
export const parentElementOf = getter(Node.prototype, 'parentElement');
export const tagOf = getter(Element.prototype, 'localName');
export const getPropertyValue = method(CSSStyleDeclaration.prototype.getPropertyValue);
export const checkVisibility = method(Element.prototype.checkVisibility);
export const hasAttributes = method(Element.prototype.hasAttributes);
export const hasAttribute = method(Element.prototype.hasAttribute);
export const getAttribute = method(Element.prototype.getAttribute);
export const matchesCss = method(Element.prototype.matches);
export const getElementsByTagName = method(Element.prototype.getElementsByTagName);
export const getBoundingClientRect = method(Element.prototype.getBoundingClientRect);
export const scrollElementBy = method(/** @type {(options: ScrollToOptions) => void} */ (Element.prototype.scrollBy));
export const shadowRootOf = getter(Element.prototype, 'shadowRoot');
export const execCommand = method(Document.prototype.execCommand);
export const hasFocus = method(Document.prototype.hasFocus);
export const queryDescendants = method(Element.prototype.querySelectorAll);
export const querySelectorAll = byRoot(method(Document.prototype.querySelectorAll), method(DocumentFragment.prototype.querySelectorAll));
export const getAnimations = byRoot(method(Document.prototype.getAnimations), method(ShadowRoot.prototype.getAnimations));
export const elementFromPoint = byRoot(method(Document.prototype.elementFromPoint), method(ShadowRoot.prototype.elementFromPoint));
export const activeElement = byRoot(getter(Document.prototype, 'activeElement'), getter(ShadowRoot.prototype, 'activeElement'));

export { native } from './timers.js';

/** @type {(target: EventTarget, type: string, listener: (event: any) => void, options?: AddEventListenerOptions) => void} */
export const listen = (target, type, listener, options = { capture: true, passive: true }) => addListener(target, type, listener, options);
