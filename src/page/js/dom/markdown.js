// The visible content of an element as GitHub-flavoured Markdown.

import { checkVisibility, getPropertyValue, hasAttribute, matchesCss, nodeTypeOf, nodeValueOf, tagOf } from '../shared/natives.js';
import { memoized } from './cache.js';
import { undrawnMarkup } from './documents.js';
import { asBlock, escapeLineStart, escapeMarkdown, fenceFor, joinMarkdown, markdownUrl, oneLine, wrapped } from './markdown-syntax.js';
import { roleOf } from './roles.js';
import { mapOf } from './strings.js';
import { drawnText, flowsInline, isClosedDetails, TEXTLESS_TAGS, textOf } from './text.js';
import { attr, eachDrawnChild, isElement, isField } from './tree.js';
import { isBeyondLayout, isRendered, styleOf } from './visibility.js';

const EMPHASIS_MARKS = mapOf('strong:** b:** em:* i:* del:~~ s:~~');

/** @param {Element} element */
function childrenMarkdown(element) {
  const showsText = getPropertyValue(styleOf(element), 'visibility') === 'visible' && !isClosedDetails(element);
  /** @type {string[]} */
  const pieces = [];
  eachDrawnChild(element, (child) => {
    if (isElement(child)) pieces.push(markdownOf(child));
    else if (nodeTypeOf(child) === 3 && showsText) {
      const text = escapeMarkdown((nodeValueOf(child) ?? '').replace(/\s+/g, ' '));
      pieces.push(pieces.length === 0 || pieces[pieces.length - 1].endsWith('\n') ? escapeLineStart(text) : text);
    }
  });
  return joinMarkdown(pieces);
}

/** @type {(code: string, language: string) => string} */
const codeBlock = (code, language) => asBlock(`${fenceFor(code, 3)}${language}\n${code}\n${fenceFor(code, 3)}`);

/** @param {Element} list */
function listMarkdown(list) {
  let number = list instanceof HTMLOListElement ? list.start : null;
  const items = [...list.children].flatMap((item) => {
    const content = markdownOf(item).trim().replace(/\n\n(?=(- |\d+\. ))/g, '\n');
    if (!content) return [];
    // Old pages put a nested list beside its item, not in it.
    if (matchesCss(item, 'ul, ol')) return content.replace(/^/gm, '  ');
    const marker = number === null ? '- ' : `${number++}. `;
    return marker + content.replace(/\n(?=.)/g, `\n${' '.repeat(marker.length)}`);
  });
  return asBlock(items.join('\n'));
}

/**
 * The cells by row and column. A cell that spans stands in its first place, with null in the others.
 * @param {HTMLTableElement} table
 */
export function tableGrid(table) {
  const rows = [...table.rows].filter(isRendered);
  /** @type {(Element | null)[][]} */
  const grid = rows.map(() => []);
  rows.forEach((row, y) => {
    let x = 0;
    for (const cell of [...row.cells].filter(isRendered)) {
      while (grid[y][x] !== undefined) x++;
      for (const spanned of grid.slice(y, y + (cell.rowSpan || rows.length))) for (let i = 0; i < cell.colSpan; i++) spanned[x + i] = null;
      grid[y][x] = cell;
    }
  });
  return { grid, columns: grid.reduce((most, row) => Math.max(most, row.length), 0) };
}

/** @param {HTMLTableElement} table */
function tableMarkdown(table) {
  const { grid, columns } = tableGrid(table);
  if (columns === 0) return '';
  const line = (/** @type {(x: number) => string} */ cell) => `| ${[...Array(columns).keys()].map(cell).join(' | ')} |`;
  const cellText = (/** @type {Element | null | undefined} */ cell) => (cell ? childrenMarkdown(cell).trim().replace(/\s*\n\s*/g, '<br>').replaceAll('|', '\\|') : '');
  const lines = grid.map((row) => line((x) => cellText(row[x])));
  lines.splice(1, 0, line(() => '---'));
  return joinMarkdown([table.caption ? markdownOf(table.caption) : '', asBlock(lines.join('\n'))]);
}

/** @type {(element: Element) => string} */
export const markdownOf = memoized(convert);

/**
 * @param {Element} element
 * @returns {string}
 */
function convert(element) {
  const tag = tagOf(element);
  if (tag === 'br') return '  \n';
  const markup = undrawnMarkup(element);
  if (markup) return codeBlock(markup, 'xml');
  const display = getPropertyValue(styleOf(element), 'display');
  if (TEXTLESS_TAGS.has(tag) || (display !== 'contents' && !checkVisibility(element) && !isBeyondLayout(element)) || display === 'none') return '';
  if (isField(element)) return isRendered(element) ? ` ${escapeMarkdown(textOf(element))} ` : '';
  if (tag === 'hr') return asBlock('---');
  if (tag === 'ul' || tag === 'ol') return listMarkdown(element);
  if (tag === 'img' && element instanceof HTMLImageElement) {
    const source = element.src.startsWith('data:') ? '' : markdownUrl(element.currentSrc || element.src);
    return element.alt || (source && !hasAttribute(element, 'alt')) ? `![${escapeMarkdown(oneLine(element.alt))}](${source})` : '';
  }
  // A table that holds tables lays out the page.
  if (tag === 'table' && element instanceof HTMLTableElement && roleOf(element) !== 'none' && !element.querySelector('table')) return tableMarkdown(element);
  if (tag === 'pre') {
    const code = (element instanceof HTMLElement ? element.innerText : '').replace(/\n$/, '');
    const language = /\blang(?:uage)?-([\w+#-]+)/.exec(`${attr(element, 'class')} ${element.firstElementChild?.className}`)?.[1] ?? '';
    return codeBlock(code, language);
  }
  if (tag === 'code' || tag === 'kbd') {
    const code = drawnText(element);
    const padding = code.includes('`') ? ' ' : '';
    return wrapped(code, fenceFor(code, 1) + padding, padding + fenceFor(code, 1));
  }
  let text = childrenMarkdown(element);
  if (/^h[1-6]$/.test(tag)) return oneLine(text) && asBlock(`${'#'.repeat(Number(tag[1]))} ${oneLine(text).replace(/^(\d+)\\/, '$1')}`);
  if (tag === 'blockquote') return asBlock(text.trim().replace(/^/gm, '> '));
  const mark = EMPHASIS_MARKS.get(tag);
  if (mark && !text.includes('\n\n')) text = wrapped(text, mark, mark);
  if (tag === 'a' && element instanceof HTMLAnchorElement && element.href && element.protocol !== 'javascript:') text = wrapped(text, '[', `](${markdownUrl(element.href)})`);
  if (tag === 'button') return ` ${text.trim()} `;
  return flowsInline(display) ? text : asBlock(text);
}
