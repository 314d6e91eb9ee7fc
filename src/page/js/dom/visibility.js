// Boxes, and whether a person could see an element, at most by scrolling.

/** @typedef {{left: number, top: number, right: number, bottom: number}} Area */
/** @typedef {{x: number, y: number}} Point */

const styleOf = memoized((/** @type {Element} */ element) => getComputedStyle(element));

/** @type {() => Area} */
const viewportArea = () => ({ left: 0, top: 0, right: innerWidth, bottom: innerHeight });

/** @type {(a: Area, b: Area) => Area} */
const intersection = (a, b) => ({
  left: Math.max(a.left, b.left),
  top: Math.max(a.top, b.top),
  right: Math.min(a.right, b.right),
  bottom: Math.min(a.bottom, b.bottom),
});

/** @type {(area: Area, margin: number) => Area} */
const grown = (area, margin) => ({
  left: area.left - margin,
  top: area.top - margin,
  right: area.right + margin,
  bottom: area.bottom + margin,
});

/** @type {(area: Area) => boolean} */
const hasSize = (area) => area.right > area.left && area.bottom > area.top;

/** @type {(a: Area, b: Area) => boolean} */
const overlaps = (a, b) => a.left < b.right && a.right > b.left && a.top < b.bottom && a.bottom > b.top;

/** @type {(outer: Area, inner: Area) => boolean} */
const surrounds = (outer, inner) =>
  outer.left <= inner.left && outer.right >= inner.right && outer.top <= inner.top && outer.bottom >= inner.bottom;

/** @type {(area: Area) => Point} */
const centreOf = (area) => ({ x: (area.left + area.right) / 2, y: (area.top + area.bottom) / 2 });

/** One pixel or less: how pages keep content for screen readers only. */
const isSpeck = (/** @type {Area} */ area) => area.right - area.left <= 1 || area.bottom - area.top <= 1;

/** What scrolling the document can bring into view. */
function pageArea() {
  const leftToRight = styleOf(pageBody()).direction !== 'rtl';
  return { left: leftToRight ? -scrollX : -Infinity, top: -scrollY, right: Infinity, bottom: Infinity };
}

/** @param {Node} node */
function textBox(node) {
  const range = document.createRange();
  range.selectNodeContents(node);
  return range.getBoundingClientRect();
}

/**
 * The element's box or, if it has none (`display:contents`, a link around a float), the first box of its content.
 * @param {Element} element
 * @returns {DOMRect}
 */
function boxOf(element) {
  let box = element.getBoundingClientRect();
  if (hasSize(box)) return box;
  const { display, overflow } = styleOf(element);
  if (display === 'none' || overflow !== 'visible') return box;
  eachDrawnChild(element, (child) => {
    if (hasSize(box)) return;
    const inner = isElement(child) ? boxOf(child) : textBox(child);
    if (hasSize(inner)) box = inner;
  });
  return box;
}

/**
 * Whether the element cuts off what overflows it. The root's overflow, and usually the body's, is the viewport's.
 * @param {Element} element
 * @param {CSSStyleDeclaration} style
 */
function clipsContent(element, style) {
  if (style.overflow === 'visible' || element === document.documentElement) return false;
  if (style.display === 'inline' || style.display === 'contents') return false;
  return element !== document.body || styleOf(document.documentElement).overflow !== 'visible';
}

/** @type {(style: CSSStyleDeclaration) => boolean} */
const anchorsFixed = (style) => style.transform !== 'none' || style.filter !== 'none' || style.contain !== 'none';

/** @type {(element: Element) => boolean} */
const isInTopLayer = (element) => element.matches(':modal, :popover-open');

/**
 * The nearest ancestor that clips the element, or else what it scrolls with.
 * @type {(element: Element) => Element | 'page' | 'viewport'}
 */
const clipperOf = memoized((element) => {
  const { position } = styleOf(element);
  let block = drawnParent(element);
  if (position === 'fixed' || position === 'absolute') {
    block = closestDrawn(isInTopLayer(element) ? null : block, (ancestor) => {
      const style = styleOf(ancestor);
      return anchorsFixed(style) || (position === 'absolute' && style.position !== 'static');
    });
  }
  if (!block) return position === 'fixed' ? 'viewport' : 'page';
  return clipsContent(block, styleOf(block)) ? block : clipperOf(block);
});

/**
 * False inside a collapsed container, in a closed drawer, and when parked off the page.
 * @param {Element} element
 * @param {Area} box
 * @returns {boolean}
 */
function isReachable(element, box) {
  const clipper = clipperOf(element);
  if (clipper === 'page') return overlaps(box, pageArea());
  if (clipper === 'viewport') return overlaps(box, viewportArea());
  const outer = clipper.getBoundingClientRect();
  return !isSpeck(outer) && isReachable(clipper, outer);
}

/** @type {(select: HTMLSelectElement) => boolean} */
const isDropdown = (select) => !select.multiple && select.size <= 1;

/**
 * The closed list that holds this option, if it is one.
 * @param {Element} element
 */
function dropdownOf(element) {
  const select = isOption(element) ? element.closest('select') : null;
  return select && isDropdown(select) ? select : null;
}

/**
 * Not switched off by `display`, `visibility` or a closed `details`.
 * @param {Element} element
 * @returns {boolean}
 */
function isRendered(element) {
  if (element.checkVisibility({ visibilityProperty: true })) return true;
  const { display, visibility } = styleOf(element);
  if (display === 'none' || visibility !== 'visible') return false;
  const parent = display === 'contents' ? drawnParent(element) : dropdownOf(element);
  return parent !== null && isRendered(parent);
}

/**
 * Takes up room that can be scrolled to, though it may be transparent.
 * @param {Element} element
 */
function isLaidOut(element) {
  const drawn = dropdownOf(element) ?? element;
  if (!isRendered(element)) return false;
  const box = boxOf(drawn);
  return hasSize(box) && isReachable(drawn, box);
}

/** @type {(element: Element) => boolean} */
const isTransparent = memoized((element) => {
  const parent = drawnParent(element);
  // A transparent field usually lies over its own styled picture.
  return (!isField(element) && styleOf(element).opacity === '0') || (parent !== null && isTransparent(parent));
});

/** @type {(element: Element) => boolean} */
const isVisible = (element) => isLaidOut(element) && !isTransparent(element);

/**
 * The topmost element at a point, inside shadow roots too.
 * @param {Point} point
 */
function elementAt({ x, y }) {
  let element = document.elementFromPoint(x, y);
  while (element?.shadowRoot) {
    const inner = element.shadowRoot.elementFromPoint(x, y);
    if (!inner || inner === element || rootOf(inner) !== element.shadowRoot) break;
    element = inner;
  }
  return element;
}
