// Reading a page's content: bounded text, links, searches and tables.

import { pageTitle } from '../shared/elements.js';
import { captionOf } from './describe.js';
import { tableGrid } from './markdown.js';
import { notReady } from './not-ready.js';
import { shortened, tidy, unlessEmpty } from './strings.js';
import { readableText } from './text.js';
import { attr, encloses, selectAll } from './tree.js';
import { isRendered } from './visibility.js';

const MAX_LINKS = 1000;
const MAX_TABLES = 500;

/** @param {Element} scope */
export function linksIn(scope) {
  const links = selectAll('a[*|href], area[href]').filter((link) => encloses(scope, link) && isRendered(link));
  const records = links.slice(0, MAX_LINKS).map((link) => ({
    text: shortened(captionOf(link), 200),
    href: shortened(link instanceof HTMLAnchorElement || link instanceof HTMLAreaElement ? link.href : attr(link, 'href') || attr(link, 'xlink:href'), 2000),
  }));
  return { links: records, linkCount: links.length };
}

/**
 * @param {Element} scope
 * @param {{text: string, regex: boolean, contextChars: number, maxMatches: number}} search
 */
export function searchText(scope, { text, regex, contextChars, maxMatches }) {
  let pattern;
  try {
    pattern = regex ? new RegExp(text, 'gm') : new RegExp(text.trim().replace(/[$()*+.?[\\\]^{|}]/g, '\\$&').replace(/\s+/g, '\\s+'), 'gi');
  } catch (error) {
    return notReady('badValue', /** @type {Error} */ (error).message);
  }
  const content = readableText(scope);
  const matches = [];
  let [matchCount, line, lineStart] = [0, 1, 0];
  for (const { 0: match, index } of content.matchAll(pattern)) {
    if (match === '' || ++matchCount > maxMatches) continue;
    for (let next = content.indexOf('\n', lineStart); next >= 0 && next < index; next = content.indexOf('\n', lineStart)) [line, lineStart] = [line + 1, next + 1];
    const end = index + match.length;
    matches.push({ index, line, match: shortened(match, 2000), before: content.slice(Math.max(0, index - contextChars), index), after: content.slice(end, end + contextChars) });
  }
  return { matchCount, returned: matches.length, truncated: matchCount > matches.length, matches, textLength: content.length };
}

/** @param {Element} scope */
export function tableListing(scope) {
  const all = selectAll('table');
  const tables = all.slice(0, MAX_TABLES).flatMap((table, index) => {
    if (!(table instanceof HTMLTableElement) || !isRendered(table) || !encloses(scope, table)) return [];
    const { grid, columns } = tableGrid(table);
    const text = tidy(readableText(table));
    return {
      index,
      selector: `table >> nth=${index}`,
      rows: grid.length,
      cols: columns,
      textLength: text.length,
      imageCount: table.querySelectorAll('img').length,
      preview: text.slice(0, 120),
      id: unlessEmpty(attr(table, 'id')),
      className: unlessEmpty(attr(table, 'class')),
    };
  });
  return { count: tables.length, tables, truncated: all.length > MAX_TABLES, url: location.href, title: pageTitle() };
}
