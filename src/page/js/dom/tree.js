// Walking the document through open shadow roots.

import { holdsDocument, parentOf, selectIn } from '../shared/elements.js';
import { hooks } from '../shared/hooks.js';
import { firstChildOf, getAttribute, getRootNode, matchesCss, nextSiblingOf, nodeTypeOf, shadowRootOf, tagOf } from '../shared/natives.js';
import { memoized } from './cache.js';

/** @type {(element: Element, name: string) => string} */
export const attr = (element, name) => getAttribute(element, name) ?? '';

/** @param {Node} node @returns {node is Element} */
export const isElement = (node) => nodeTypeOf(node) === 1;

/** @param {Element} element @returns {element is HTMLIFrameElement} */
export const isFrame = (element) => holdsDocument(element);

/** @param {Element} element @returns {element is HTMLInputElement} */
export const isInput = (element) => tagOf(element) === 'input';

/** @param {Element} element @returns {element is HTMLSelectElement} */
export const isSelect = (element) => tagOf(element) === 'select';

/** @param {Element} element @returns {element is HTMLTextAreaElement} */
export const isTextArea = (element) => tagOf(element) === 'textarea';

/** @param {Element} element @returns {element is HTMLOptionElement} */
export const isOption = (element) => tagOf(element) === 'option';

/** @param {Element} element @returns {element is HTMLLabelElement} */
export const isLabel = (element) => tagOf(element) === 'label';

/** @param {Element} element @returns {element is HTMLInputElement | HTMLSelectElement | HTMLTextAreaElement} */
export const isField = (element) => isInput(element) || isSelect(element) || isTextArea(element);

/** @type {(element: Element) => boolean} */
export const isCustom = (element) => tagOf(element).includes('-');

/** @type {(element: Element) => Document | ShadowRoot} */
export const rootOf = (element) => /** @type {Document | ShadowRoot} */ (getRootNode(element));

/** @type {() => Element} */
export const pageBody = () => document.body ?? document.documentElement;

/**
 * The parent as drawn: slotted children belong to their slot.
 * @type {(element: Element) => Element | null}
 */
export const drawnParent = (element) => element.assignedSlot ?? parentOf(element);

/**
 * Visits the child nodes as drawn.
 * @param {Element} element
 * @param {(child: Node) => void} visit
 */
export function eachDrawnChild(element, visit) {
  if (tagOf(element) === 'slot' && element instanceof HTMLSlotElement) {
    const assigned = element.assignedNodes();
    if (assigned.length > 0) return assigned.forEach((node) => visit(node));
  }
  for (let child = firstChildOf(shadowRootOf(element) ?? element); child; child = nextSiblingOf(child)) visit(child);
}

/**
 * Walks depth first without recursion, since a page can nest deeper than the stack allows.
 * @param {(then: (step: () => void) => void) => void} start gets `then`, which runs a step after the present one, and
 *   after the steps that it has already added, with theirs
 */
export function walk(start) {
  /** @type {(() => void)[]} */
  const added = [];
  const stack = [() => start((step) => void added.push(step))];
  for (let step = stack.pop(); step; step = stack.pop()) {
    step();
    for (let last = added.pop(); last; last = added.pop()) stack.push(last);
  }
}

/**
 * The element or its nearest drawn ancestor that passes the test.
 * @param {Element | null} element
 * @param {(candidate: Element) => unknown} test
 * @returns {Element | null}
 */
export function closestDrawn(element, test) {
  while (element && !test(element)) element = drawnParent(element);
  return element;
}

/** @type {(ancestor: Element, element: Element | null) => boolean} */
export const encloses = (ancestor, element) => closestDrawn(element, (candidate) => candidate === ancestor) !== null;

/**
 * Every element of a tree in document order, a shadow tree right after its host.
 * @type {(root: Node) => Element[]}
 */
export const allElements = memoized((root) =>
  selectIn(root, '*').flatMap((element) => {
    const shadowRoot = shadowRootOf(element);
    return shadowRoot ? [element, ...allElements(shadowRoot)] : element;
  }),
);

/** Most documents have none, which the page's world finds out faster. */
export const shadowHosts = memoized((/** @type {Document} */ root) => (hooks.hasShadowHosts() ? allElements(root).filter(shadowRootOf) : []));

/**
 * The elements of the document and its shadow trees that match, in order.
 * @type {(css: string) => Element[]}
 */
export const selectAll = memoized((css) =>
  shadowHosts(document).length > 0 ? allElements(document).filter((element) => matchesCss(element, css)) : selectIn(document, css),
);

/**
 * The elements that an attribute such as `aria-labelledby` names.
 * @param {Element} element
 * @param {string} name
 * @returns {Element[]}
 */
export function referencedBy(element, name) {
  const ids = getAttribute(element, name);
  return ids ? ids.split(/\s+/).flatMap((id) => rootOf(element).getElementById(id) ?? []) : [];
}

/** The position of each child among the siblings of its tag, from 1. */
const siblingPositions = memoized((/** @type {ParentNode} */ parent) => {
  /** @type {Map<Element, number>} */
  const positions = new Map();
  /** @type {Map<string, number>} */
  const counts = new Map();
  for (let child = parent.firstElementChild; child; child = child.nextElementSibling) {
    const position = (counts.get(tagOf(child)) ?? 0) + 1;
    counts.set(tagOf(child), position);
    positions.set(child, position);
  }
  return positions;
});

/** @type {(element: Element) => number} */
export const positionOf = (element) => (element.parentNode && siblingPositions(element.parentNode).get(element)) ?? 1;

/** One pass over the labels: `element.labels` searches the whole tree for each element. */
const labelsByControl = memoized((/** @type {Document | ShadowRoot} */ root) => {
  /** @type {Map<Element, HTMLLabelElement[]>} */
  const labels = new Map();
  for (const label of root.querySelectorAll('label')) {
    const { control } = label;
    if (control) labels.set(control, [...(labels.get(control) ?? []), label]);
  }
  return labels;
});

/** @type {(element: Element) => HTMLLabelElement[]} */
export const labelsOf = (element) => labelsByControl(rootOf(element)).get(element) ?? [];
