// Finds what input will reach, and scrolls.

/** @typedef {{x: number, y: number}} Spot */

const NOT_TEXT = new Set(['button', 'checkbox', 'color', 'file', 'hidden', 'image', 'radio', 'range', 'reset', 'submit']);

/** @param {unknown} element */
function isTextField(element) {
  return element instanceof HTMLTextAreaElement || (element instanceof HTMLInputElement && !NOT_TEXT.has(element.type));
}

/** @param {Spot | null} point @returns {Element | null} the element there, or without a point the focused one */
function aimedElement(point) {
  if (!point) return focusedElement();
  let element = document.elementFromPoint(point.x, point.y);
  while (element?.shadowRoot) {
    const inner = element.shadowRoot.elementFromPoint(point.x, point.y);
    if (!inner || inner === element) break;
    element = inner;
  }
  return element;
}

/** @param {Spot | null} point @returns {Spot & {scale: Spot, foreign: boolean} | null} where the aimed frame's content starts, if it is a frame */
function aimedFrameOrigin(point) {
  const frame = aimedElement(point);
  if (!frame || !['iframe', 'frame'].includes(frame.localName)) return null;
  const { left, top, right, bottom } = frame.getBoundingClientRect();
  const style = getComputedStyle(frame);
  const { offsetWidth, offsetHeight } = /** @type {HTMLElement} */ (frame);
  const scale = { x: (right - left) / offsetWidth || 1, y: (bottom - top) / offsetHeight || 1 };
  const inset = { x: (frame.clientLeft + parseFloat(style.paddingLeft)) * scale.x, y: (frame.clientTop + parseFloat(style.paddingTop)) * scale.y };
  const origin = { x: left + inset.x, y: top + inset.y, scale, foreign: !Reflect.get(frame, 'contentDocument') };
  const inside = !point || (point.x >= origin.x && point.y >= origin.y && point.x < right - inset.x && point.y < bottom - inset.y);
  return inside ? origin : null;
}

function describeFocus() {
  const element = /** @type {HTMLInputElement | null} */ (focusedElement());
  const takesText = isTextField(element) ? !element?.readOnly : element?.isContentEditable || element?.localName === 'select';
  return {
    tag: element?.tagName ?? '',
    id: element?.getAttribute('id') ?? '',
    className: element?.getAttribute('class') ?? '',
    placeholder: element?.getAttribute('placeholder') ?? '',
    isBody: !element || element === document.body,
    editable: Boolean(takesText || (element && Reflect.get(element, 'editContext'))),
    password: element?.type === 'password',
  };
}

/** @param {Element} element @param {number} direction @returns {number} how far a person could scroll it that way */
function scrollRoom(element, direction) {
  const { documentElement: root, body } = document;
  const isPage = element === document.scrollingElement;
  // The body's overflow passes to the viewport when the root sets none.
  const pageStyleOwner = getComputedStyle(root).overflowY === 'visible' && body ? body : root;
  if (!isPage && (element === root || element === pageStyleOwner)) return 0;
  const { overflowY, flexDirection } = getComputedStyle(isPage ? pageStyleOwner : element);
  if (!['auto', 'scroll', isPage && 'visible'].includes(overflowY)) return 0;
  const range = element.scrollHeight - element.clientHeight;
  // A reversed column starts at its bottom, and counts down from zero.
  const above = element.scrollTop + (flexDirection === 'column-reverse' && !isPage ? range : 0);
  return Math.floor(direction > 0 ? range - above : above);
}

/** @param {Element} element */
function scrollsAtAll(element) {
  return element.scrollHeight > element.clientHeight && scrollRoom(element, 1) + scrollRoom(element, -1) > 0;
}

/** @param {Element} element */
function visibleArea(element) {
  const { left, top, right, bottom } = element.getBoundingClientRect();
  return Math.max(0, Math.min(right, innerWidth) - Math.max(left, 0)) * Math.max(0, Math.min(bottom, innerHeight) - Math.max(top, 0));
}

/** @returns {Element | undefined} the page if it scrolls, else the pane that fills most of the viewport */
function mainScroller() {
  if (document.scrollingElement && scrollsAtAll(document.scrollingElement)) return document.scrollingElement;
  const panes = roots().flatMap((root) => [...root.querySelectorAll('*')].filter(scrollsAtAll));
  return panes.toSorted((first, second) => visibleArea(second) - visibleArea(first))[0];
}

/**
 * Scrolls the pane under the point if it can move, else the main scroller if `orMain`.
 * @param {{point: Spot | null, distance: number, orMain: boolean}} request
 */
function scrollPane({ point, distance, orMain }) {
  /** @type {Element | null | undefined} */
  let pane = point && aimedElement(point);
  while (pane && scrollRoom(pane, distance) < 1) pane = pane.assignedSlot ?? parentOf(pane);
  pane ??= orMain ? mainScroller() : null;
  if (!pane) return null;
  const before = pane.scrollTop;
  pane.scrollBy({ top: distance, behavior: 'instant' });
  return { distance: Math.round(Math.abs(pane.scrollTop - before)), atEnd: scrollRoom(pane, distance) < 1 };
}
