// Documents that the browser shows through a viewer of its own, where the page's tree has nothing to read.

import { checkVisibility } from '../shared/natives.js';
import { attribute } from './snapshot-syntax.js';

/**
 * The markup of an XML document without a style sheet, which Firefox draws out of our reach.
 * @param {Element} element
 * @returns {string | null} Null for any other element than such a document's root.
 */
export function undrawnMarkup(element) {
  if (element !== document.documentElement || element instanceof HTMLElement || element.localName === 'svg') return null;
  return [...element.children].some((child) => checkVisibility(child)) ? null : new XMLSerializer().serializeToString(element);
}

/** What an empty snapshot says of a PDF, a picture or the like. */
export function unreadDocumentLine() {
  return /^text\/|xml|json/.test(document.contentType) ? null : `<document${attribute('type', document.contentType)} unread='true'/>`;
}
