// What the hooks and the libraries both ask of the document.

import { areaAt } from './areas.js';
import { activeElement, dispatch, elementFromPoint, getBoundingClientRect, getRootNode, querySelectorAll, shadowRootOf, tagOf } from './natives.js';

export const pageTitle = () => String(document.title).slice(0, 2000);

/**
 * The parent as the author wrote it: a shadow root's children belong to its host.
 * @param {Node} node
 * @returns {Element | null}
 */
export function parentOf(node) {
  return node.parentElement ?? (node.parentNode instanceof ShadowRoot ? node.parentNode.host : null);
}

/**
 * The focused element, inside open shadow roots too.
 * @param {(host: Element) => ShadowRoot | null | undefined} rootIn
 */
export function focusedElement(rootIn = shadowRootOf) {
  let element = activeElement(document);
  for (;;) {
    const root = element && rootIn(element);
    const inner = root && activeElement(root);
    if (!inner) return element;
    element = inner;
  }
}

/**
 * The topmost element at a point, inside open shadow roots too.
 * @param {Point} point
 */
export function elementAt({ x, y }) {
  let element = elementFromPoint(document, x, y);
  for (;;) {
    const root = element && shadowRootOf(element);
    const inner = root && elementFromPoint(root, x, y);
    if (!inner || getRootNode(inner) !== root) break;
    element = inner;
  }
  // Firefox names the image, though the click goes to its map.
  return (element && tagOf(element) === 'img' && areaAt(element, { x, y })) || element;
}

/**
 * Whether the element shows a document that can be entered. Only its own origin can tell that of an `embed`.
 * @param {Element} element
 */
export function holdsDocument(element) {
  const tag = tagOf(element);
  if (tag === 'object') return Boolean(/** @type {HTMLObjectElement} */ (element).contentWindow);
  if (tag !== 'embed') return tag === 'iframe' || tag === 'frame';
  for (let i = 0; i < window.length; i++) {
    if (Object.getPrototypeOf(window[i]) !== null && window[i].frameElement === element) return true;
  }
  return false;
}

/**
 * @param {Element} frame
 * @returns {Placement}
 */
export function placementOf(frame) {
  const box = getBoundingClientRect(frame);
  const { offsetWidth, offsetHeight, clientLeft, clientTop } = /** @type {HTMLElement} */ (frame);
  const { paddingLeft, paddingTop } = getComputedStyle(frame);
  const [scaleX, scaleY] = [box.width / offsetWidth || 1, box.height / offsetHeight || 1];
  return { x: box.left + (clientLeft + parseFloat(paddingLeft)) * scaleX, y: box.top + (clientTop + parseFloat(paddingTop)) * scaleY, scaleX, scaleY };
}

/** @type {(element: Element) => boolean} An editor that takes text through a script's buffer, and draws it itself. */
export const hasEditContext = 'EditContext' in window ? (element) => Reflect.get(element, 'editContext')?.updateText !== undefined : () => false;

/** @param {Element} element */
export function valueProperty(element) {
  const value = Reflect.get(element, 'value');
  return typeof value === 'string' || typeof value === 'number' ? String(value) : null;
}

/** @param {Element} field */
export function dispatchEdits(field) {
  dispatch(field, new Event('input', { bubbles: true, composed: true }));
  dispatch(field, new Event('change', { bubbles: true }));
}

/**
 * @param {Node} root
 * @param {string} css
 */
export function selectIn(root, css) {
  const found = querySelectorAll(root, css);
  const list = [];
  // Several times faster than spreading the list.
  for (let i = 0, count = found.length; i < count; i++) list.push(found[i]);
  return list;
}
