// Picks the one element that a query means, or says why there is none.

import { faceOf, isClickable, isWidget } from './controls.js';
import { brief } from './describe.js';
import { locatorOf } from './locator.js';
import { notReady } from './not-ready.js';
import { FILTER_KINDS, runQuery, wholeMatches } from './query.js';
import { isBehindModal } from './ready.js';
import { handleOf, handles, indices } from './registry.js';
import { isRecycled } from './rows.js';
import { FIT } from './strings.js';
import { closestDrawn, drawnParent } from './tree.js';
import { dropdownOf, isLaidOut, isTransparent } from './visibility.js';

/** @typedef {{outcome: 'frame', handle: number, used: number}} FrameStep The rest of the selector applies in this frame. */
/** @typedef {{outcome: 'chosen', element: Element, matched: number}} Choice */

export const MAX_CANDIDATES = 5;

/** Hit tests are slow, and so many equal matches are ambiguous wherever they are. */
const MAX_HIT_TESTED = 50;

/**
 * Keeps the elements with the highest score.
 * @param {Element[]} elements
 * @param {(element: Element) => number | boolean} score
 */
export function keepBest(elements, score) {
  if (elements.length < 2) return elements;
  const scores = elements.map((element) => Number(score(element)));
  const best = scores.reduce((a, b) => Math.max(a, b));
  return elements.filter((_, i) => scores[i] === best);
}

/** @param {Element[]} elements */
function innermost(elements) {
  const outer = new Set();
  for (const element of elements) closestDrawn(drawnParent(element), (ancestor) => outer.has(ancestor) || !outer.add(ancestor));
  return elements.filter((element) => !outer.has(element));
}

/**
 * The matches that no other match beats.
 * @param {Matches} matches
 * @param {Part[]} parts
 */
function bestMatches(matches, parts) {
  let best = keepBest([...matches.keys()], (element) => isLaidOut(faceOf(element)));
  best = keepBest(best, (element) => matches.get(element) ?? FIT.none);
  best = keepBest(best, (element) => !isTransparent(element));
  if (best.length <= MAX_HIT_TESTED) best = keepBest(best, (element) => !isBehindModal(faceOf(element)));
  if (parts.at(-1)?.kind === 'hasText') best = innermost(best);
  const kind = parts.findLast((part) => !FILTER_KINDS.has(part.kind))?.kind;
  if (kind === 'label') return keepBest(best, isWidget);
  if (kind !== 'text') return best;
  best = keepBest(best, (element) => !dropdownOf(element));
  return keepBest(best, (element) => closestDrawn(element, isClickable) !== null);
}

/**
 * @param {Element[]} best
 * @param {Matches} matches
 */
function ambiguity(best, matches) {
  const all = [...matches.keys()];
  const candidates = best.slice(0, MAX_CANDIDATES).map((element) => ({ nth: all.indexOf(element), ...brief(element), locator: locatorOf(element) }));
  return notReady('ambiguous', `${best.length} elements`, { matched: matches.size, candidates });
}

/**
 * Everything that a query matches in this document.
 * @param {Query} query
 * @param {boolean} withHidden Let roles match hidden elements if no other has them.
 * @returns {NotReady | FrameStep | {outcome: 'matches', matches: Matches}}
 */
export function matchesOf({ index, handle, parts }, withHidden) {
  if (!parts) {
    const element = index === undefined ? handles.find(handle ?? -1) : indices.find(index);
    if (element && index !== undefined && isRecycled(element)) return notReady('stale', 'its element shows another record now');
    return element ? { outcome: 'matches', matches: wholeMatches([element]) } : notReady('stale');
  }
  let result;
  try {
    result = runQuery(parts);
    const retry = withHidden && result.matches.size === 0 && parts.some((part) => part.kind === 'role');
    // Positions count what is shown, so they mean nothing among hidden matches.
    if (retry && !parts.some((part) => part.kind === 'nth')) result = runQuery(parts, true);
  } catch (error) {
    const { name, message } = /** @type {Error} */ (error);
    if (name === 'SyntaxError' || parts.some((part) => part.kind === 'xpath')) return notReady('invalid', message);
    throw error;
  }
  const { matches, used } = result;
  if (used === parts.length) return { outcome: 'matches', matches };
  const frames = bestMatches(matches, parts.slice(0, used));
  return frames.length > 1 ? ambiguity(frames, matches) : { outcome: 'frame', handle: handleOf(frames[0]), used };
}

/**
 * @param {Query} query
 * @param {boolean} first Whether a tie goes to the first.
 * @returns {NotReady | FrameStep | Choice}
 */
export function choose(query, first) {
  const found = matchesOf(query, true);
  if (found.outcome !== 'matches') return found;
  const { matches } = found;
  if (matches.size === 0) return notReady('missing', window.length > 0 ? 'frames are searched only when `frame` or the selector names one' : undefined);
  const best = bestMatches(matches, query.parts ?? []);
  if (best.length === 1 || first) return { outcome: 'chosen', element: best[0], matched: matches.size };
  return isLaidOut(faceOf(best[0])) ? ambiguity(best, matches) : notReady('hidden', `all ${matches.size} matches are hidden`, { matched: matches.size });
}
