// What `wait_for_stable` compares from one look to the next.

/**
 * @param {Element} scope
 * @param {string} spinners CSS for the signs that content is still to come.
 */
function watchedContent(scope, spinners) {
  const shown = (/** @type {string} */ css) => selectAll(css).filter((element) => encloses(scope, element) && isVisible(element));
  const values = shown('input, select, textarea').map((field) => [shownValue(field), checkedState(field)]);
  return { text: readableText(scope), values, spinning: shown(spinners).length > 0 };
}
