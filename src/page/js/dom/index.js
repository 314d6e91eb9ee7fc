// The functions that the service calls.

import { hooks } from '../shared/hooks.js';
import { clearCaches, framesDrawn } from './cache.js';
import { carryNextDrag, wasCarried } from './carried-drag.js';
import { choose, matchesOf } from './choose.js';
import { faceOf, fieldOf, holdsTypedValue, isWidget, shownValue } from './controls.js';
import { brief } from './describe.js';
import { editorOf } from './editors.js';
import { continueFill } from './filling.js';
import { frameListing } from './frames.js';
import { awaitDelivery, endGuard } from './guard.js';
import { drawHighlights } from './highlight.js';
import { identityOf } from './identity.js';
import { guardKeys, insertAtCaret } from './key-guard.js';
import { locatorAt, locatorOf } from './locator.js';
import { notReady } from './not-ready.js';
import { MAX_READ_CHARS, operations } from './operations.js';
import { guardPoint, guardTarget } from './press-guard.js';
import { readiness } from './ready.js';
import { handleOf, handles } from './registry.js';
import { awaitScroll, expectScroll, pageLayout } from './scroll.js';
import { isSecret } from './secrets.js';
import { textOf } from './text.js';
import { closestDrawn, pageBody } from './tree.js';
import { dropdownOf, isVisible } from './visibility.js';
/** @import {Choice} from './choose.js' */
/** @import {Press} from './press-guard.js' */

/**
 * @typedef {object} ElementRequest
 * @property {Query | null} query Null for the page's body.
 * @property {Actionability} needs
 * @property {keyof typeof operations | null} operation
 * @property {unknown} argument
 * @property {boolean} describe Say what was hit, and how to find it again.
 * @property {boolean} first Take the first of several equally good matches.
 * @property {Press | null} guard Guard this press on it.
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
  const element = needs.field ? (editorOf(choice.element) ?? fieldOf(choice.element)) : choice.element;
  const identity = needs.point ? identityOf(choice.element, query, first) : null;
  const recheck = () => (identity?.holds() === false ? notReady(query?.parts ? 'detached' : 'stale', 'its element shows another record now') : null);
  const ready = await readiness(element, needs, recheck);
  if (ready.outcome === 'miss') return ready;
  const report = describe ? hitReport(element, query) : {};
  const inDropdown = dropdownOf(element) !== null;
  const operate = operation && /** @type {(element: Element, argument: unknown) => any} */ (operations[operation]);
  const value = await operate?.(element, argument);
  if (value?.outcome === 'miss') return value;
  const { point, cover, scrolled } = ready;
  const guardId = guard && point && identity && !inDropdown ? guardTarget(element, point, guard, needs.uncovered ? identity : null) : undefined;
  const facts = { point, scrolled, inDropdown, password: isSecret(element), coveredBy: cover && brief(cover), ...report };
  const begun = begin ? hooks.begin({ point: point ?? null, guarded: guardId !== undefined }) : undefined;
  return { outcome: 'found', handle: handleOf(element), matched: choice.matched, value, begun, guard: guardId, ...facts };
}

/**
 * Begins a step that presses at a point. A frame there is left to guard the press itself.
 * @param {{point: Point, press: Press}} request
 */
function beginPress(request) {
  const begun = hooks.begin({ point: request.point, guarded: true });
  return { begun, locator: locatorAt(request.point), guard: begun.frameOrigin ? null : guardPoint(request) };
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
  return { outcome: 'found', count: elements.length, visible: shown.length, text, secret: withText && shown.some(isSecret) };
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
  beginPress: uncached(beginPress),
  guardPoint: uncached(guardPoint),
  guardKeys: uncached(guardKeys),
  insertAtCaret: uncached(insertAtCaret),
  continueFill: uncached(continueFill),
  awaitDelivery,
  endGuard,
  layout: pageLayout,
  locatorAt: uncached(locatorAt),
  carryNextDrag,
  wasCarried,
  awaitScroll,
  expectScroll,
  framesDrawn,
  node: (/** @type {number} */ handle) => handles.find(handle),
};
