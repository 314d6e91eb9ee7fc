// Checks that an element which was chosen a moment ago is still the one that its query means.

import { clearCaches } from './cache.js';
import { choose } from './choose.js';
import { wordsOf } from './rows.js';

/**
 * @param {Element} element
 * @param {Query | null} query
 * @param {boolean} first
 */
export function identityOf(element, query, first) {
  let before = wordsOf(element);
  return {
    /** Takes its present words for its own. */
    renew() {
      clearCaches();
      before = wordsOf(element);
    },
    holds() {
      const { own, rows } = wordsOf(element);
      // A tooltip adds words, and takes none away.
      if (!query || (rows === before.rows && before.own.every((text) => own.includes(text)))) return true;
      if (query.handle !== undefined) return false;
      const again = choose(query, first);
      return again.outcome === 'chosen' && again.element === element;
    },
  };
}
