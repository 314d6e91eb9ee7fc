// Gives each task a clipboard of its own, though a browser has only one. What a page copies is told to the service, and
// a paste or a read that would get anything else gets the task's last copy in its place.

import { toJson } from '../shared/answer.js';
import { activeElement, composedPath, dispatch, execCommand, listen, native, shadowRootOf, whenSettled } from '../shared/natives.js';
import { ignoringErrors, wrap } from './wrap.js';

/** @typedef {{at: number, data: Record<string, string>}} Copy `data` is by media type; a picture has only its type. */

/** Only the service's pastes are watched, so that a person at the window can paste as usual. */
const PASTE_WINDOW = 10_000;
const MAX_CHARS = 2_000_000;
const PLAIN = 'text/plain';
const HTML = 'text/html';
const FORMATTING = 'a,b,blockquote,br,code,div,em,h1,h2,h3,h4,h5,h6,i,img,li,ol,p,pre,s,strong,sub,sup,table,tbody,td,th,thead,tr,u,ul';

/** @type {Copy} */
let latest = { at: 0, data: {} };
/** @type {Copy | undefined} */
let untold;
/** @type {{event: ClipboardEvent, selected: Copy['data'], given: Copy['data']} | undefined} */
let copying;
let watchedUntil = 0;

/** @param {Copy['data']} data */
function remember(data) {
  const kept = Object.entries(data).map(([type, text]) => [type, text.slice(0, MAX_CHARS)]);
  if (kept.length === 0) return;
  latest = untold = { at: Math.max(Date.now(), latest.at + 1), data: Object.fromEntries(kept) };
  send?.(toJson({ document: '', lines: [], copied: latest }));
}

/** @returns {Copy['data']} */
function selectedData() {
  /** @type {any} */
  let field = activeElement(document);
  for (let root; field && (root = shadowRootOf(field)) && activeElement(root); ) field = activeElement(root);
  const selection = getSelection();
  if (field?.type === 'password') return {};
  if (field?.localName === 'input' || field?.localName === 'textarea') {
    // Number and email fields do not tell their selection.
    const text = field.selectionStart === null ? String(selection) || field.value : field.value.slice(field.selectionStart, field.selectionEnd);
    if (text) return { [PLAIN]: text };
  }
  if (!selection?.rangeCount || selection.isCollapsed) return {};
  const holder = document.implementation.createHTMLDocument().body;
  holder.append(selection.getRangeAt(0).cloneContents());
  return { [PLAIN]: String(selection), [HTML]: holder.innerHTML };
}

function finishCopy() {
  if (!copying || copying.event.eventPhase !== Event.NONE) return;
  const { event, given, selected } = copying;
  copying = undefined;
  remember(event.defaultPrevented ? given : selected);
}

/** @param {ClipboardEvent} event */
function onCopy(event) {
  if (!event.isTrusted) return;
  finishCopy();
  const copy = (copying = { event, selected: {}, given: {} });
  const noteSelection = () => ignoringErrors(() => copy.event.eventPhase !== Event.NONE && (copy.selected = selectedData()));
  noteSelection();
  // The page's handlers may select something else.
  listen(window, event.type, noteSelection, { once: true });
  native.setTimeout(finishCopy);
}

/** Browsers lay out copied text a little differently than a selection's. @param {string} text */
function isOwn(text, hasPicture = false) {
  finishCopy();
  const [real, own] = [text, latest.data[PLAIN] ?? ''].map((side) => side.slice(0, MAX_CHARS).replace(/\s/g, ''));
  if (real !== '') return real === own;
  return hasPicture && Object.keys(latest.data).some((type) => type.startsWith('image/'));
}

const ownTexts = () => Object.entries(latest.data).filter(([type]) => !type.startsWith('image/'));

/** Markup with only its formatting. Unlike a real paste, `insertHTML` would keep another page's scripts. @param {string} html */
function formattingOf(html) {
  const { body } = new DOMParser().parseFromString(html, 'text/html');
  for (const element of body.querySelectorAll('*')) {
    if (element.matches('script, style, template, noscript, svg, math, form')) element.remove();
    else if (!element.matches(FORMATTING)) element.replaceWith(...element.childNodes);
    for (const { name, value } of Array.from(element.attributes)) {
      if (!['href', 'src'].includes(name) || !/^https?:/.test(value)) element.removeAttribute(name);
    }
  }
  return body.innerHTML;
}

/** @param {ClipboardEvent} event */
function onPaste(event) {
  // The gate has put a fill's text in the place of the clipboard's.
  if (Object.hasOwn(event, 'clipboardData')) return;
  const real = event.clipboardData;
  if (!event.isTrusted || !real || Date.now() > watchedUntil || isOwn(real.getData(PLAIN), real.types.includes('Files'))) return;
  event.stopImmediatePropagation();
  event.preventDefault();
  const clipboardData = new DataTransfer();
  for (const [type, text] of ownTexts()) clipboardData.setData(type, text);
  const target = /** @type {HTMLElement} */ (composedPath(event)[0]);
  const paste = new ClipboardEvent('paste', { bubbles: true, cancelable: true, composed: true });
  Object.defineProperty(paste, 'clipboardData', { value: clipboardData });
  if (clipboardData.types.length === 0 || !dispatch(target, paste)) return;
  const { [PLAIN]: text, [HTML]: html } = latest.data;
  let isInserted = false;
  if (html && target.isContentEditable) ignoringErrors(() => (isInserted = execCommand(document, 'insertHTML', false, formattingOf(html))));
  if (!isInserted && text) execCommand(document, 'insertText', false, text);
}

/** @param {ClipboardItem[]} items @returns {Promise<Copy['data']>} */
async function dataOf(items) {
  const textOf = async (/** @type {ClipboardItem} */ item, /** @type {string} */ type) => (type.startsWith('text/') ? (await item.getType(type)).text() : '');
  return Object.fromEntries(await Promise.all([...items].flatMap((item) => item.types.map(async (type) => [type, await textOf(item, type)]))));
}

/** @param {ClipboardItem[]} items */
async function ownItems(items) {
  const real = await dataOf(items);
  if (isOwn(real[PLAIN] ?? '', 'image/png' in real)) return items;
  const blobs = ownTexts().map(([type, text]) => [type, new Blob([text], { type })]);
  return blobs.length > 0 ? [new ClipboardItem(Object.fromEntries(blobs))] : [];
}

/** Call it again after `document.open()`, which erases listeners. */
function listenForCopies() {
  for (const type of ['copy', 'cut']) listen(window, type, onCopy);
  listen(window, 'paste', onPaste, { capture: true });
}

export function hookClipboard() {
  listenForCopies();
  wrap(window.DataTransfer?.prototype, 'setData', (call, args, self) => {
    if (copying && self === copying.event.clipboardData) copying.given[/^text$/i.test(args[0]) ? PLAIN : args[0]] = String(args[1]);
    return call(...args);
  });
  const clipboard = window.Clipboard?.prototype;
  wrap(clipboard, 'writeText', (call, args) => whenSettled(call(...args), () => ignoringErrors(() => remember({ [PLAIN]: String(args[0]) }))));
  wrap(clipboard, 'write', (call, args) => whenSettled(call(...args), () => whenSettled(dataOf(args[0]), remember, () => {})));
  wrap(clipboard, 'readText', (call, args) => whenSettled(call(...args), (text) => (isOwn(text) ? text : (latest.data[PLAIN] ?? ''))));
  wrap(clipboard, 'read', (call, args) => whenSettled(call(...args), ownItems));
}

/** What this document has copied since it was last asked. */
export function takeCopied() {
  finishCopy();
  const copy = untold;
  untold = undefined;
  return copy;
}

/** @param {{copy: Copy | null, pasting: boolean}} request the task's last copy, and whether keys are about to paste it */
export function offerClipboard({ copy, pasting }) {
  finishCopy();
  listenForCopies();
  if (copy && copy.at > latest.at) latest = copy;
  if (pasting) watchedUntil = Date.now() + PASTE_WINDOW;
}
