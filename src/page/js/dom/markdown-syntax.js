// Writing Markdown.

/** @type {(text: string) => string} */
export const escapeMarkdown = (text) => text.replace(/[\\`*[\]]|<(?=[a-z/!])|(?<![\p{L}\p{N}])_|_(?![\p{L}\p{N}])|~(?=~)/giu, '\\$&');

/** Text must not start a heading, list or quote by accident. */
export const escapeLineStart = (/** @type {string} */ text) => text.replace(/^(\s*)(#+ |[-+] |>)/, '$1\\$2').replace(/^(\s*\d+)([.)] )/, '$1\\$2');

/** @type {(text: string) => string} */
export const asBlock = (text) => (text.trim() ? `\n\n${text.trim()}\n\n` : '');

/** @type {(text: string) => string} */
export const oneLine = (text) => text.replace(/\s+/g, ' ').trim();

/** @type {(url: string) => string} */
export const markdownUrl = (url) => url.replace(/[()\s]/g, (character) => `%${character.charCodeAt(0).toString(16).padStart(2, '0')}`);

/** Marks go inside the spaces around their text. */
export const wrapped = (/** @type {string} */ text, /** @type {string} */ open, /** @type {string} */ close) => {
  const core = oneLine(text);
  return core ? `${/^\s/.test(text) ? ' ' : ''}${open}${core}${close}${/\s$/.test(text) ? ' ' : ''}` : text;
};

/** @type {(code: string, least: number) => string} */
export const fenceFor = (code, least) => '`'.repeat((code.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length + 1), least));

/**
 * Joins pieces with at most one blank line between blocks and no stray spaces around them.
 * @param {string[]} pieces
 */
export function joinMarkdown(pieces) {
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
