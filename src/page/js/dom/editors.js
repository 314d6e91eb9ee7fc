// Code and rich text editors, which keep the text in a model of their own and draw it.

import { elementAt, hasEditContext } from '../shared/elements.js';
import { centreOf } from './geometry.js';
import { attr, closestDrawn, drawnParent, eachDrawnChild, encloses, isElement, isField, isInput, isTextArea } from './tree.js';
import { isLaidOut, isRendered, ownBox, styleOf } from './visibility.js';

const CANDIDATES = 'textarea:not([aria-hidden=true]), [contenteditable]:not([contenteditable=false]), [role=textbox]';
/** How far above its input an editor's drawn text may begin. */
const MAX_DEPTH = 4;
const MIN_SIZE = 12;

/** @type {(element: Element) => boolean} */
const isContentEditable = (element) => element instanceof HTMLElement && element.isContentEditable && !isField(element);

/** @type {(element: Element) => boolean} */
export const takesText = (element) => isTextArea(element) || isContentEditable(element) || hasEditContext(element) || (isInput(element) && !element.matches(':read-only:not([readonly], :disabled)'));

/**
 * Where the text is drawn, if the element is an unseen input that only takes an editor's keys.
 * @param {Element} input
 * @returns {Element | null}
 */
export function surfaceOf(input) {
  if (!(isTextArea(input) || hasEditContext(input)) || !isRendered(input)) return null;
  const isSmall = (/** @type {Element} */ element) => ownBox(element).width < MIN_SIZE || ownBox(element).height < MIN_SIZE;
  let surface = drawnParent(input);
  for (let depth = 1; surface && depth < MAX_DEPTH && isSmall(surface); depth++) surface = drawnParent(surface);
  if (!surface || isSmall(surface) || surface === document.body) return null;
  const { opacity, position, zIndex } = styleOf(input);
  const top = position === 'absolute' && zIndex.startsWith('-') ? elementAt(centreOf(ownBox(input))) : input;
  const unseen = isSmall(input) || !isLaidOut(input) || opacity === '0' || top !== input;
  return unseen && surface.childElementCount > 1 ? surface : null;
}

/** @type {(field: Element) => boolean} */
export const isEditor = (field) => isContentEditable(field) || hasEditContext(field) || surfaceOf(field) !== null;

/** @param {Element | null} container */
function onlyEditorIn(container) {
  const editors = [...(container?.querySelectorAll(CANDIDATES) ?? [])].filter((each) => isEditor(each) && !each.parentElement?.isContentEditable);
  return editors.length === 1 ? editors[0] : null;
}

/**
 * The editor that an element stands for: as its frame, as one of its lines, or as the hidden field that it has replaced.
 * @param {Element} element
 * @returns {Element | null}
 */
export function editorOf(element) {
  if (isTextArea(element) && !isRendered(element)) return onlyEditorIn(element.nextElementSibling) ?? onlyEditorIn(element.previousElementSibling);
  if (isField(element) || takesText(element) || element === document.body) return null;
  const inner = onlyEditorIn(element);
  if (inner) return inner;
  const editor = onlyEditorIn(closestDrawn(element, (ancestor) => ancestor.querySelector(CANDIDATES)));
  const surface = editor && surfaceOf(editor);
  return surface && styleOf(element).cursor === 'text' && encloses(surface, element) ? editor : null;
}

/**
 * The text of editable content, with a line for each block. `innerText` would set paragraphs a line apart.
 * @param {Element} host
 */
export function editableText(host) {
  /** @type {string[]} */
  const lines = [];
  /** @type {string | null} */
  let line = null;
  const endLine = () => {
    if (line !== null) lines.push(line);
    line = null;
  };
  /** @param {Element} parent */
  function read(parent) {
    const keepsSpaces = styleOf(parent).whiteSpace !== 'normal' && styleOf(parent).whiteSpace !== 'nowrap';
    eachDrawnChild(parent, (node) => {
      if (node.nodeType === Node.TEXT_NODE) {
        const text = keepsSpaces ? (node.nodeValue ?? '') : (node.nodeValue ?? '').replace(/[ \t\n]+/g, ' ');
        if (line === null && !keepsSpaces && text.trim() === '' && !text.includes('\u00a0')) return;
        for (const piece of text.split(/(?<=\n)/)) {
          line = (line ?? '') + piece.replace('\n', '');
          if (piece.endsWith('\n')) endLine();
        }
      } else if (!isElement(node) || attr(node, 'aria-hidden') === 'true' || styleOf(node).display === 'none') return;
      else if (node.localName === 'br') {
        line ??= '';
        endLine();
      } else if (styleOf(node).position !== 'absolute' || attr(node, 'contenteditable') !== 'false') {
        const isBlock = !/^(inline|contents|ruby)/.test(styleOf(node).display);
        if (isBlock) endLine();
        read(node);
        if (isBlock) endLine();
      }
    });
  }
  read(host);
  endLine();
  return lines.join('\n').replaceAll('\u00a0', ' ').replaceAll('\ufeff', '');
}
