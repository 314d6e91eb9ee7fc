// Whether the text that a closed list shows names an option.

import { tidy } from './strings.js';

/** Leaves out letter case, and the crosses and arrows that chips and buttons end with. */
export const bare = (/** @type {string} */ text) => tidy(text.replace(/[\s×✕✖⨯▾▼▴▲⌄✓✔]+$/u, '')).toLowerCase();

/**
 * Whether a text has another in it, as whole words.
 * @param {string} text
 * @param {string} part
 */
function hasWords(text, part) {
  const joins = (/** @type {string} */ pair) => /^[\p{L}\p{N}]{2}$/u.test(pair);
  for (let at = part ? text.indexOf(part) : -1; at >= 0; at = text.indexOf(part, at + 1)) {
    const end = at + part.length;
    if (!(at > 0 && joins(text.slice(at - 1, at + 1))) && !joins(text.slice(end - 1, end + 1))) return true;
  }
  return false;
}

/**
 * The options that a text consists of, alone or in a series such as "Ham, Olives and Onion".
 * @param {string} text
 * @param {string[]} names
 */
export function namedBy(text, names) {
  const whole = bare(text);
  const same = names.filter((name) => bare(name) === whole);
  if (same.length > 0) return same.includes(text) ? [text] : same;
  const parts = whole.split(/\s*[,;]\s*(?:and )?| and /);
  const listed = names.filter((name) => parts.includes(bare(name)));
  return listed.length === parts.length ? listed : [];
}

/**
 * Whether a text dresses an option's name, as "Country: Peru" does, or shortens it, as "+51" does "Peru +51". It must
 * fit no other option as well.
 * @param {string} text
 * @param {string} name
 * @param {string[]} others
 * @param {boolean} isNew It came with the choice. An old text may be a prompt such as "Yes or no?".
 */
export function alludesTo(text, name, others, isNew) {
  const [shown, wanted, rivals] = [bare(text), bare(name), others.map(bare)];
  if (!hasWords(shown, wanted)) return isNew && hasWords(wanted, shown) && !rivals.some((rival) => hasWords(rival, shown));
  return !rivals.some((rival) => hasWords(shown, rival) && !hasWords(wanted, rival) && (!isNew || hasWords(rival, wanted)));
}
