// Writing a page's text into a snapshot's lines.

import { shortened } from './strings.js';

const MAX_ATTRIBUTE = 160;

/** @type {Record<string, string>} */
const ESCAPES = { '&': '&amp;', "'": '&#39;', '<': '&lt;', '>': '&gt;', '\r': '\\r', '\n': '\\n', '\t': '\\t' };

/** @type {(name: string, value: string | null, limit?: number) => string} */
export const attribute = (name, value, limit = MAX_ATTRIBUTE) =>
  value ? ` ${name}='${shortened(value, limit).replace(/[&'<>\r\n\t]/g, (character) => ESCAPES[character])}'` : '';

/** Page text cannot pass for an element, the end of one, or the heading of a frame. */
export const inertText = (/** @type {string} */ text) => text.replace(/<(?=[a-z])|(?<=\/)>/gi, (character) => ESCAPES[character]).replace(/^--- /, '\\$&');
