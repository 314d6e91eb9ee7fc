// The visible content of an element as GitHub-flavoured Markdown.

const EMPHASIS_MARKS = mapOf('strong:** b:** em:* i:* del:~~ s:~~');

/** @type {(text: string) => string} */
const escapeMarkdown = (text) => text.replace(/[\\`*[\]]|<(?=[a-z/!])|(?<![\p{L}\p{N}])_|_(?![\p{L}\p{N}])|~(?=~)/giu, '\\$&');

/** Text must not start a heading, list or quote by accident. */
const escapeLineStart = (/** @type {string} */ text) => text.replace(/^(\s*)(#+ |[-+] |>)/, '$1\\$2').replace(/^(\s*\d+)([.)] )/, '$1\\$2');

/** @type {(text: string) => string} */
const asBlock = (text) => (text.trim() ? `\n\n${text.trim()}\n\n` : '');

/** @type {(text: string) => string} */
const oneLine = (text) => text.replace(/\s+/g, ' ').trim();

/** @type {(url: string) => string} */
const markdownUrl = (url) => url.replace(/[()\s]/g, (character) => `%${character.charCodeAt(0).toString(16).padStart(2, '0')}`);

/** Marks go inside the spaces around their text. */
const wrapped = (/** @type {string} */ text, /** @type {string} */ open, /** @type {string} */ close) => {
  const core = oneLine(text);
  return core ? `${/^\s/.test(text) ? ' ' : ''}${open}${core}${close}${/\s$/.test(text) ? ' ' : ''}` : text;
};

/** @type {(code: string, least: number) => string} */
const fenceFor = (code, least) => '`'.repeat((code.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length + 1), least));

/**
 * Joins pieces with at most one blank line between blocks and no stray spaces around them.
 * @param {string[]} pieces
 */
function joinMarkdown(pieces) {
  /** @type {string[]} */
  const joined = [];
  for (let piece of pieces) {
    if (piece.startsWith('\n\n')) {
      while (joined.length > 0 && !joined[joined.length - 1].trim()) joined.pop();
      if (joined.length > 0) joined[joined.length - 1] = joined[joined.length - 1].trimEnd();
    } else if (/\s/.test(joined.at(-1)?.at(-1) ?? '')) piece = piece.replace(/^ +/, '');
    if (piece) joined.push(piece);
  }
  return joined.join('');
}

/** @param {Element} element */
function childrenMarkdown(element) {
  const showsText = styleOf(element).visibility === 'visible' && !isClosedDetails(element);
  /** @type {string[]} */
  const pieces = [];
  eachDrawnChild(element, (child) => {
    if (isElement(child)) pieces.push(markdownOf(child));
    else if (child.nodeType === 3 && showsText) {
      const text = escapeMarkdown((child.nodeValue ?? '').replace(/\s+/g, ' '));
      pieces.push(pieces.length === 0 || pieces[pieces.length - 1].endsWith('\n') ? escapeLineStart(text) : text);
    }
  });
  return joinMarkdown(pieces);
}

/** @param {Element} list */
function listMarkdown(list) {
  let number = list instanceof HTMLOListElement ? list.start : null;
  const items = [...list.children].flatMap((item) => {
    const content = markdownOf(item).trim().replace(/\n\n(?=(- |\d+\. ))/g, '\n');
    if (!content) return [];
    // Old pages put a nested list beside its item, not in it.
    if (item.matches('ul, ol')) return content.replace(/^/gm, '  ');
    const marker = number === null ? '- ' : `${number++}. `;
    return marker + content.replace(/\n(?=.)/g, `\n${' '.repeat(marker.length)}`);
  });
  return asBlock(items.join('\n'));
}

/**
 * The cells by row and column. A cell that spans stands in its first place, with null in the others.
 * @param {HTMLTableElement} table
 */
function tableGrid(table) {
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

/**
 * @param {Element} element
 * @returns {string}
 */
function markdownOf(element) {
  const tag = element.localName;
  if (tag === 'br') return '  \n';
  const { display } = styleOf(element);
  if (TEXTLESS_TAGS.has(tag) || (display !== 'contents' && !element.checkVisibility()) || display === 'none') return '';
  if (isField(element)) return isRendered(element) ? ` ${escapeMarkdown(textOf(element))} ` : '';
  if (tag === 'hr') return asBlock('---');
  if (tag === 'ul' || tag === 'ol') return listMarkdown(element);
  if (element instanceof HTMLImageElement) {
    const source = element.src.startsWith('data:') ? '' : markdownUrl(element.currentSrc || element.src);
    return element.alt || (source && !element.hasAttribute('alt')) ? `![${escapeMarkdown(oneLine(element.alt))}](${source})` : '';
  }
  // A table that holds tables lays out the page.
  if (element instanceof HTMLTableElement && roleOf(element) !== 'none' && !element.querySelector('table')) return tableMarkdown(element);
  if (tag === 'pre') {
    const code = (element instanceof HTMLElement ? element.innerText : '').replace(/\n$/, '');
    const language = /\blang(?:uage)?-([\w+#-]+)/.exec(`${attr(element, 'class')} ${element.firstElementChild?.className}`)?.[1] ?? '';
    return asBlock(`${fenceFor(code, 3)}${language}\n${code}\n${fenceFor(code, 3)}`);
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
  if (element instanceof HTMLAnchorElement && element.href && element.protocol !== 'javascript:') text = wrapped(text, '[', `](${markdownUrl(element.href)})`);
  if (tag === 'button') return ` ${text.trim()} `;
  return flowsInline(display) ? text : asBlock(text);
}
