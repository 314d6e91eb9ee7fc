// The functions that the service calls.

/**
 * @typedef {object} ElementRequest
 * @property {Query | null} query Null for the page's body.
 * @property {Needs} needs
 * @property {keyof typeof operations | null} operation
 * @property {unknown} argument
 * @property {boolean} describe Say what was hit, and how to find it again.
 * @property {boolean} first Take the first of several equally good matches.
 * @property {boolean} guard Watch where the next press lands.
 */

/**
 * @param {Element} element
 * @param {Query | null} query
 */
function hitReport(element, query) {
  // Text is clicked where it stands, but what is hit is the control around it.
  const byText = query?.parts?.at(-1)?.kind === 'text';
  const subject = (byText && closestDrawn(element, isWidget)) || element;
  return { hit: brief(subject), locator: locatorOf(subject) };
}

/**
 * Chooses an element, checks that it is ready and operates on it, in one call.
 * @param {ElementRequest} request
 */
async function useElement({ query, needs, operation, argument, describe, first, guard }) {
  const choice = query ? choose(query, first) : /** @type {Choice} */ ({ outcome: 'chosen', element: pageBody(), matched: 1 });
  if (choice.outcome !== 'chosen') return choice;
  if (!choice.element) return miss('missing');
  const element = needs.field ? fieldOf(choice.element) : choice.element;
  const ready = await readiness(element, needs);
  if (ready.outcome === 'miss') return ready;
  const report = describe ? hitReport(element, query) : {};
  const inDropdown = dropdownOf(element) !== null;
  const operate = operation && /** @type {(element: Element, argument: unknown) => any} */ (operations[operation]);
  const value = await operate?.(element, argument);
  if (value?.outcome === 'miss') return value;
  const { point, cover, scrolled } = ready;
  if (guard && point && !inDropdown) armGuard(element, point);
  return { outcome: 'found', handle: handleOf(element), matched: choice.matched, point, scrolled, inDropdown, password: isSecret(element), coveredBy: cover && brief(cover), value, ...report };
}

/**
 * @param {{query: Query, withText: boolean}} request
 */
function probe({ query, withText }) {
  const found = matchesOf(query, false);
  if (found.outcome !== 'matches') return found;
  const elements = [...found.matches.keys()];
  const shown = elements.filter((element) => isVisible(faceOf(element)));
  const textOrValue = (/** @type {Element} */ element) => (holdsTypedValue(element) ? (shownValue(element) ?? '') : textOf(element));
  const text = withText ? shown.map(textOrValue).join('\n').slice(0, MAX_READ_CHARS) : '';
  return { outcome: 'found', count: elements.length, visible: shown.length, text };
}

/**
 * The page may have changed since the last call, and no cache may keep its elements alive after this one.
 * @template A, R
 * @param {(argument: A) => R} call
 */
const fresh = (call) => async (/** @type {A} */ argument) => {
  forgetPage();
  try {
    return await call(argument);
  } finally {
    forgetPage();
  }
};

const api = {
  element: fresh(useElement),
  probe: fresh(probe),
  frames: fresh(frameListing),
  highlight: drawHighlights,
  verdict: guardVerdict,
  layout: pageLayout,
  locatorAt: fresh(locatorAt),
  awaitScroll,
  expectScroll,
  framesDrawn,
  node: (/** @type {number} */ handle) => handles.find(handle),
};
