// Tidying, cutting and matching text.

/** @type {(words: string) => Set<string>} */
export const setOf = (words) => new Set(words.trim().split(/\s+/));

/** @type {(pairs: string) => Map<string, string>} */
export const mapOf = (pairs) => new Map([...setOf(pairs)].map((pair) => /** @type {[string, string]} */ (pair.split(/:(.*)/, 2))));

const UNTIDY = /^ | $| {2}|[^\S ]|[\u200b\u00ad]/;

/** @type {(text: string) => string} */
export const tidy = (text) => (UNTIDY.test(text) ? text.replace(/[\u200b\u00ad]/g, '').replace(/\s+/g, ' ').trim() : text);

/** @type {(text: string, limit: number) => string} */
export const shortened = (text, limit) => (text.length > limit ? `${text.slice(0, limit).toWellFormed()}...` : text);

/** @type {(text: string | null) => string | undefined} */
export const unlessEmpty = (text) => text || undefined;

/**
 * A stretch of a text that splits no character.
 * @param {string} text
 * @param {Span} span
 */
export function excerpt(text, { offset, maxChars }) {
  let end = Math.min(text.length, offset + maxChars);
  if (end > offset + 1 && (text.codePointAt(end - 1) ?? 0) > 0xffff) end--;
  const truncated = end < text.length;
  return { text: text.slice(offset, end), length: text.length, truncated, nextOffset: truncated ? end : undefined };
}

/** How well a text fits a pattern. Better fits win over worse ones when one element must be chosen. */
export const FIT = { none: 0, part: 1, otherCase: 2, whole: 3 };

/**
 * @param {TextPattern} pattern
 * @returns {(tidied: string) => number} One of `FIT`.
 */
export function textMatcher({ mode, value, flags }) {
  if (mode === 'regex') {
    const expression = new RegExp(value, flags);
    return (text) => (text.search(expression) >= 0 ? FIT.whole : FIT.none);
  }
  const wanted = tidy(value);
  const lower = wanted.toLowerCase();
  return (text) => {
    if (text === wanted) return FIT.whole;
    if (mode === 'exact') return FIT.none;
    const folded = text.toLowerCase();
    if (folded === lower) return FIT.otherCase;
    return mode === 'contains' && folded.includes(lower) ? FIT.part : FIT.none;
  };
}
