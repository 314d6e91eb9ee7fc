// What `wait_for_stable` compares from one look to the next.

import { shownValue } from './controls.js';
import { checkedState } from './roles.js';
import { readableText } from './text.js';
import { encloses, selectAll } from './tree.js';
import { isVisible } from './visibility.js';

/**
 * @param {Element} scope
 * @param {string} spinners CSS for the signs that content is still to come.
 */
export function watchedContent(scope, spinners) {
  const shown = (/** @type {string} */ css) => selectAll(css).filter((element) => encloses(scope, element) && isVisible(element));
  const values = shown('input, select, textarea').map((field) => [shownValue(field), checkedState(field)]);
  return { text: readableText(scope), values, spinning: shown(spinners).length > 0 };
}
