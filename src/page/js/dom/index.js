// The functions that the service calls.

import { hooks } from '../shared/hooks.js';
import { clearCaches, framesDrawn } from './cache.js';
import { choose, matchesOf } from './choose.js';
import { faceOf, fieldOf, holdsTypedValue, isSecret, isWidget, shownValue } from './controls.js';
import { brief } from './describe.js';
import { frameListing } from './frames.js';
import { armGuard, settleAfterPress } from './guard.js';
import { drawHighlights } from './highlight.js';
import { locatorAt, locatorOf } from './locator.js';
import { notReady } from './not-ready.js';
import { MAX_READ_CHARS, operations } from './operations.js';
import { readiness } from './ready.js';
import { handleOf, handles } from './registry.js';
import { awaitScroll, expectScroll, pageLayout } from './scroll.js';
import { textOf } from './text.js';
import { closestDrawn, pageBody } from './tree.js';
import { dropdownOf, isVisible } from './visibility.js';
/** @import {Choice} from './choose.js' */

/**
 * @typedef {object} ElementRequest
 * @property {Query | null} query Null for the page's body.
 * @property {Actionability} needs
 * @property {keyof typeof operations | null} operation
 * @property {unknown} argument
 * @property {boolean} describe Say what was hit, and how to find it again.
 * @property {boolean} first Take the first of several equally good matches.
 * @property {boolean} guard Watch where the next press lands.
 * @property {boolean} [begin] Open an action that is aimed at the point, or without one at the focus.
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
async function useElement({ query, needs, operation, argument, describe, first, guard, begin }) {
  const choice = query ? choose(query, first) : /** @type {Choice} */ ({ outcome: 'chosen', element: pageBody(), matched: 1 });
  if (choice.outcome !== 'chosen') return choice;
  if (!choice.element) return notReady('missing');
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
  const facts = { point, scrolled, inDropdown, password: isSecret(element), coveredBy: cover && brief(cover), ...report };
  const begun = begin ? hooks.begin({ point: point ?? null }) : undefined;
  return { outcome: 'found', handle: handleOf(element), matched: choice.matched, value, begun, ...facts };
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
const uncached = (call) => async (/** @type {A} */ argument) => {
  clearCaches();
  try {
    return await call(argument);
  } finally {
    clearCaches();
  }
};

hooks.libraries.dom = {
  element: uncached(useElement),
  probe: uncached(probe),
  frames: uncached(frameListing),
  highlight: drawHighlights,
  settleAfterPress,
  layout: pageLayout,
  locatorAt: uncached(locatorAt),
  awaitScroll,
  expectScroll,
  framesDrawn,
  node: (/** @type {number} */ handle) => handles.find(handle),
};
