// Walking the document through open shadow roots, with caches that last while the page cannot change.

/**
 * @typedef {object} Hooks
 * @property {(element: Element) => boolean} hasClickListener
 * @property {(path: EventTarget[]) => boolean} hearsTyping
 * @property {(target: EventTarget, type: string, listener: (event: Event) => void, options: AddEventListenerOptions) => void} listen
 * @property {Pick<Window, 'setTimeout' | 'clearTimeout' | 'requestAnimationFrame'>} native
 */

/** @returns {Hooks} */
const pageHooks = () => Reflect.get(window, Symbol.for('tabwire.hooks'));

/** @type {Map<unknown, unknown>[]} */
const memoTables = [];

/**
 * Caches a function's results until `forgetPage`.
 * @template K, V
 * @param {(key: K) => V} compute
 * @returns {(key: K) => V}
 */
function memoized(compute) {
  /** @type {Map<K, V>} */
  const table = new Map();
  memoTables.push(table);
  return (key) => {
    let value = table.get(key);
    if (value === undefined) table.set(key, (value = compute(key)));
    return value;
  };
}

/** To be called whenever the page's own code may have run, or is about to. */
function forgetPage() {
  for (const table of memoTables) table.clear();
}

/** Resolves after the next frame, or soon regardless: hidden frames draw none. */
async function nextFrame() {
  const { setTimeout: later, requestAnimationFrame: onFrame } = pageHooks().native;
  await new Promise((resolve) => {
    onFrame.call(window, resolve);
    later.call(window, resolve, 60);
  });
  forgetPage();
}

/** @type {(element: Element, name: string) => string} */
const attr = (element, name) => element.getAttribute(name) ?? '';

/** @param {Node} node @returns {node is Element} */
const isElement = (node) => node.nodeType === 1;

/** @param {Element} element @returns {element is HTMLIFrameElement} */
const isFrame = (element) => element.localName === 'iframe' || element.localName === 'frame';

/** @param {Element} element @returns {element is HTMLInputElement} */
const isInput = (element) => element.localName === 'input';

/** @param {Element} element @returns {element is HTMLSelectElement} */
const isSelect = (element) => element.localName === 'select';

/** @param {Element} element @returns {element is HTMLTextAreaElement} */
const isTextArea = (element) => element.localName === 'textarea';

/** @param {Element} element @returns {element is HTMLOptionElement} */
const isOption = (element) => element.localName === 'option';

/** @param {Element} element @returns {element is HTMLLabelElement} */
const isLabel = (element) => element.localName === 'label';

/** @param {Element} element @returns {element is HTMLInputElement | HTMLSelectElement | HTMLTextAreaElement} */
const isField = (element) => isInput(element) || isSelect(element) || isTextArea(element);

/** @type {(element: Element) => Document | ShadowRoot} */
const rootOf = (element) => /** @type {Document | ShadowRoot} */ (element.getRootNode());

const pageTitle = () => String(document.title).slice(0, 2000);

/** @type {() => Element} */
const pageBody = () => document.body ?? document.documentElement;

/**
 * The parent as the author wrote it: a shadow root's children belong to its host.
 * @param {Element} element
 * @returns {Element | null}
 */
function parentOf(element) {
  return element.parentElement ?? (element.parentNode instanceof ShadowRoot ? element.parentNode.host : null);
}

/**
 * The parent as drawn: slotted children belong to their slot.
 * @type {(element: Element) => Element | null}
 */
const drawnParent = (element) => element.assignedSlot ?? parentOf(element);

/**
 * Visits the child nodes as drawn.
 * @param {Element} element
 * @param {(child: Node) => void} visit
 */
function eachDrawnChild(element, visit) {
  if (element.localName === 'slot' && element instanceof HTMLSlotElement) {
    const assigned = element.assignedNodes();
    if (assigned.length > 0) return assigned.forEach((node) => visit(node));
  }
  for (let child = (element.shadowRoot ?? element).firstChild; child; child = child.nextSibling) visit(child);
}

/**
 * The element or its nearest drawn ancestor that passes the test.
 * @param {Element | null} element
 * @param {(candidate: Element) => unknown} test
 * @returns {Element | null}
 */
function closestDrawn(element, test) {
  while (element && !test(element)) element = drawnParent(element);
  return element;
}

/** @type {(ancestor: Element, element: Element | null) => boolean} */
const encloses = (ancestor, element) => closestDrawn(element, (candidate) => candidate === ancestor) !== null;

/** Every element in document order, a shadow tree right after its host, and the hosts. */
const census = memoized((/** @type {Document} */ root) => {
  /** @type {Element[]} */
  const elements = [];
  /** @type {Element[]} */
  const hosts = [];
  /** @param {Document | ShadowRoot} tree */
  const collect = (tree) => {
    const found = tree.querySelectorAll('*');
    for (let i = 0, count = found.length; i < count; i++) {
      const element = found[i];
      elements.push(element);
      if (!element.shadowRoot) continue;
      hosts.push(element);
      collect(element.shadowRoot);
    }
  };
  collect(root);
  return { elements, hosts };
});

/**
 * The elements of the document and its shadow trees that match, in order.
 * @type {(css: string) => Element[]}
 */
const selectAll = memoized((css) => {
  const { elements, hosts } = census(document);
  if (hosts.length > 0) return elements.filter((element) => element.matches(css));
  const found = document.querySelectorAll(css);
  const list = [];
  // Several times faster than spreading the list.
  for (let i = 0, count = found.length; i < count; i++) list.push(found[i]);
  return list;
});

/** The focused element, inside shadow roots too. */
function focusedElement() {
  let element = document.activeElement;
  while (element?.shadowRoot?.activeElement) element = element.shadowRoot.activeElement;
  return element;
}

/**
 * The elements that an attribute such as `aria-labelledby` names.
 * @param {Element} element
 * @param {string} name
 * @returns {Element[]}
 */
function referencedBy(element, name) {
  const ids = element.getAttribute(name);
  return ids ? ids.split(/\s+/).flatMap((id) => rootOf(element).getElementById(id) ?? []) : [];
}

/** The position of each child among the siblings of its tag, from 1. */
const siblingPositions = memoized((/** @type {ParentNode} */ parent) => {
  /** @type {Map<Element, number>} */
  const positions = new Map();
  /** @type {Map<string, number>} */
  const counts = new Map();
  for (let child = parent.firstElementChild; child; child = child.nextElementSibling) {
    const position = (counts.get(child.localName) ?? 0) + 1;
    counts.set(child.localName, position);
    positions.set(child, position);
  }
  return positions;
});

/** @type {(element: Element) => number} */
const positionOf = (element) => (element.parentNode && siblingPositions(element.parentNode).get(element)) ?? 1;
