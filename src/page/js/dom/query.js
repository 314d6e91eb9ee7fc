// Evaluates the parts of a selector, which the service has parsed.

import { parentOf } from '../shared/elements.js';
import { memoized } from './cache.js';
import { faceOf } from './controls.js';
import { labelTexts, nameOf, TEST_ID_ATTRIBUTES } from './names.js';
import { ariaState, isAriaHidden, KNOWN_ROLES, mayHaveRole, ROLE_SYNONYMS, roleOf } from './roles.js';
import { FIT, setOf, textMatcher, tidy } from './strings.js';
import { findByText, textOf, textPrefilter } from './text.js';
import { allElements, attr, closestDrawn, drawnParent, isElement, isFrame, pageBody, selectAll, shadowHosts } from './tree.js';
import { isRendered, isVisible } from './visibility.js';

/** @type {(elements: Iterable<Element>) => Matches} */
export const wholeMatches = (elements) => new Map([...elements].map((element) => [element, FIT.whole]));

/**
 * @param {Element[]} elements
 * @param {(element: Element) => number} fitOf
 * @returns {Matches}
 */
function fitting(elements, fitOf) {
  const matches = new Map();
  for (const element of elements) {
    const fit = fitOf(element);
    if (fit !== FIT.none) matches.set(element, fit);
  }
  return matches;
}

/**
 * @param {Element[]} elements
 * @param {Set<Element> | null} scopes Null for the whole document.
 */
function inside(elements, scopes) {
  if (!scopes) return elements;
  if (scopes.size === 1 && shadowHosts(document).length === 0) {
    const [scope] = scopes;
    return elements.filter((element) => element !== scope && scope.contains(element));
  }
  return elements.filter((element) => closestDrawn(drawnParent(element), (ancestor) => scopes.has(ancestor)));
}

/** @type {(elements: Set<Element>) => Element[]} */
const inDocumentOrder = (elements) => (elements.size < 2 ? [...elements] : allElements(document).filter((element) => elements.has(element)));

/**
 * @param {Element[]} elements
 * @param {TextPattern} pattern
 */
function havingText(elements, pattern) {
  const mayHold = textPrefilter(pattern);
  const fitOf = textMatcher(pattern);
  // Exact text may be the whole of any part of the element, such as one cell of a row.
  const holds = (/** @type {Element} */ element) => fitOf(textOf(element)) || (pattern.mode === 'exact' && [...findByText([element], pattern).keys()].some(isRendered));
  return elements.filter((element) => mayHold(element) && holds(element));
}

/**
 * One compound selector at a time, so that combinators cross shadow boundaries.
 * @param {Set<Element> | null} previous
 * @param {CssStep} step
 */
function followCssStep(previous, { combinator, compound, hasText = [], visible }) {
  let found;
  if (compound === ':scope') found = [...(previous ?? [document.documentElement])];
  else if (combinator === ' ' || !previous) found = inside(selectAll(compound), previous);
  else if (combinator === '>') found = selectAll(compound).filter((element) => previous.has(parentOf(element) ?? element) && parentOf(element));
  else {
    const followers = new Set();
    for (const element of previous) {
      for (let next = element.nextElementSibling; next && !followers.has(next); next = combinator === '~' ? next.nextElementSibling : null) {
        followers.add(next);
      }
    }
    found = selectAll(compound).filter((element) => followers.has(element));
  }
  for (const pattern of hasText) found = havingText(found, pattern);
  return new Set(visible ? found.filter(isVisible) : found);
}

/**
 * @param {string} expression
 * @param {Set<Element> | null} scopes
 */
function findByXpath(expression, scopes) {
  const relative = scopes ? expression.replace(/^(\(*)\//, '$1./') : expression;
  /** @type {Set<Element>} */
  const found = new Set();
  for (const scope of scopes ?? [document]) {
    const result = document.evaluate(relative, scope, null, XPathResult.ORDERED_NODE_SNAPSHOT_TYPE);
    for (let i = 0; i < result.snapshotLength; i++) {
      const node = result.snapshotItem(i);
      const element = node && (isElement(node) ? node : node.parentElement);
      if (element) found.add(element);
    }
  }
  return found;
}

export const elementsWithRole = memoized((/** @type {string} */ role) => selectAll(mayHaveRole(role)).filter((element) => roleOf(element) === role));

const cachedName = memoized(nameOf);

/**
 * @param {Extract<Part, {kind: 'role'}>} part
 * @param {Set<Element> | null} scopes
 * @param {boolean} withHidden
 */
function findByRole({ role, name, states = {} }, scopes, withHidden) {
  const wanted = ROLE_SYNONYMS.get(role) ?? role;
  if (!KNOWN_ROLES.has(wanted)) throw new SyntaxError(`"${role}" is not an ARIA role`);
  const fitOf = name && textMatcher(name);
  const conditions = Object.entries(states);
  return fitting(inside(elementsWithRole(wanted), scopes), (element) => {
    const fit = fitOf ? fitOf(cachedName(element)) : FIT.whole;
    if (fit === FIT.none || conditions.some(([state, value]) => ariaState(element, state) !== value)) return FIT.none;
    return (isRendered(faceOf(element)) ? !isAriaHidden(element) : withHidden) ? fit : FIT.none;
  });
}

/**
 * @param {Part} part
 * @param {Matches | null} previous Null for the whole document.
 * @param {boolean} withHidden
 * @returns {Matches}
 */
function applyPart(part, previous, withHidden) {
  const scopes = previous && new Set(previous.keys());
  /** @type {(keep: (elements: Element[]) => Element[]) => Matches} */
  const narrowed = (keep) => new Map(keep([...(scopes ?? [])]).map((element) => [element, previous?.get(element) ?? FIT.whole]));
  switch (part.kind) {
    case 'css': {
      const found = part.alternatives.map((steps) => steps.reduce(followCssStep, scopes) ?? new Set());
      return wholeMatches(found.length === 1 ? found[0] : inDocumentOrder(new Set(found.flatMap((set) => [...set]))));
    }
    case 'xpath':
      return wholeMatches(findByXpath(part.value, scopes));
    case 'text':
      return findByText(scopes ? [...scopes] : [pageBody()], part.pattern);
    case 'role':
      return findByRole(part, scopes, withHidden);
    case 'label': {
      const fitOf = textMatcher(part.pattern);
      const labelled = selectAll('input, select, textarea, button, output, meter, progress, [aria-label], [aria-labelledby]');
      // "Name *" and "Name:" are labelled "Name".
      const fitOfLabel = (/** @type {string} */ text) => Math.max(fitOf(text), fitOf(text.replace(/[\s:*]+$/, '')));
      return fitting(inside(labelled, scopes), (element) => Math.max(FIT.none, ...labelTexts(element).map(fitOfLabel)));
    }
    case 'placeholder': {
      const fitOf = textMatcher(part.pattern);
      return fitting(inside(selectAll('[placeholder]'), scopes), (element) => fitOf(tidy(attr(element, 'placeholder'))));
    }
    case 'testid':
      return wholeMatches(inside(selectAll(TEST_ID_ATTRIBUTES.map((name) => `[${name}="${CSS.escape(part.value)}"]`).join()), scopes));
    case 'hasText':
      return narrowed((elements) => havingText(elements, part.pattern));
    case 'visible':
      return narrowed((elements) => elements.filter((element) => isVisible(element) === part.visible));
    default:
      return narrowed((elements) => [elements.at(part.position) ?? []].flat());
  }
}

export const FILTER_KINDS = setOf('hasText visible nth');

/**
 * Evaluates parts until they end, or until the next one has to look inside a frame.
 * @param {Part[]} parts
 * @param {boolean} [withHidden] Let roles match hidden elements.
 * @returns {{matches: Matches, used: number}}
 */
export function runQuery(parts, withHidden = false) {
  /** @type {Matches | null} */
  let matches = null;
  let used = 0;
  for (const part of parts) {
    const descends = !FILTER_KINDS.has(part.kind) && !(part.kind === 'xpath' && part.value.startsWith('..'));
    if (matches && matches.size > 0 && descends && [...matches.keys()].every(isFrame)) break;
    matches = applyPart(part, matches, withHidden);
    used++;
  }
  return { matches: matches ?? new Map(), used };
}
