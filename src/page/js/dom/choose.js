// Picks the one element that a query means, or says why there is none.

/** @typedef {{index?: number, handle?: number, parts?: Part[]}} Query */
/**
 * @typedef {object} Miss
 * @property {'miss'} outcome
 * @property {string} state What was in the way.
 * @property {string} [detail]
 * @property {object} [data] Fields for the error reply.
 */
/** @typedef {{outcome: 'frame', handle: number, used: number}} Hop The rest of the selector applies in this frame. */
/** @typedef {{outcome: 'chosen', element: Element, matched: number}} Choice */

/** @type {(state: string, detail?: string, data?: object) => Miss} */
const miss = (state, detail, data) => ({ outcome: 'miss', state, detail, data });

const MAX_CANDIDATES = 5;

/** Hit tests are slow, and so many equal matches are ambiguous wherever they are. */
const MAX_HIT_TESTED = 50;

/**
 * Inert, or under the backdrop of a dialog that it is not part of.
 * @param {Element} element
 */
function isBehindModal(element) {
  if (closestDrawn(element, (ancestor) => ancestor.hasAttribute('inert'))) return true;
  const { x, y } = centreOf(boxOf(element));
  const point = { x: Math.min(Math.max(x, 1), innerWidth - 20), y: Math.min(Math.max(y, 1), innerHeight - 20) };
  const top = elementAt(point);
  if (encloses(element, top)) return false;
  const layer = closestDrawn(top, (ancestor) => {
    const { position, zIndex } = styleOf(ancestor);
    if (ancestor.matches(':modal, [aria-modal=true]')) return true;
    return position === 'fixed' && !zIndex.startsWith('-') && fillsViewport(ancestor.getBoundingClientRect(), 0.9);
  });
  if (!layer || encloses(layer, element)) return false;
  // A dialog is often a sibling of its backdrop, and may scroll inside.
  const own = closestDrawn(element, (ancestor) => styleOf(ancestor).position === 'fixed');
  return !own || !encloses(own, elementAt(centreOf(own.getBoundingClientRect())));
}

/**
 * Keeps the elements with the highest score.
 * @param {Element[]} elements
 * @param {(element: Element) => number | boolean} score
 */
function keepBest(elements, score) {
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
  return miss('ambiguous', `${best.length} elements`, { matched: matches.size, candidates });
}

/**
 * Everything that a query matches in this document.
 * @param {Query} query
 * @param {boolean} withHidden Let roles match hidden elements if no other has them.
 * @returns {Miss | Hop | {outcome: 'matches', matches: Matches}}
 */
function matchesOf({ index, handle, parts }, withHidden) {
  if (!parts) {
    const element = index === undefined ? handles.find(handle ?? -1) : indices.find(index);
    return element ? { outcome: 'matches', matches: wholeMatches([element]) } : miss('stale');
  }
  let result;
  try {
    result = runQuery(parts);
    const retry = withHidden && result.matches.size === 0 && parts.some((part) => part.kind === 'role');
    // Positions count what is shown, so they mean nothing among hidden matches.
    if (retry && !parts.some((part) => part.kind === 'nth')) result = runQuery(parts, true);
  } catch (error) {
    const { name, message } = /** @type {Error} */ (error);
    if (name === 'SyntaxError' || parts.some((part) => part.kind === 'xpath')) return miss('invalid', message);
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
 * @returns {Miss | Hop | Choice}
 */
function choose(query, first) {
  const found = matchesOf(query, true);
  if (found.outcome !== 'matches') return found;
  const { matches } = found;
  if (matches.size === 0) return miss('missing', window.length > 0 ? 'frames are searched only when `frame` or the selector names one' : undefined);
  const best = bestMatches(matches, query.parts ?? []);
  if (best.length === 1 || first) return { outcome: 'chosen', element: best[0], matched: matches.size };
  return isLaidOut(faceOf(best[0])) ? ambiguity(best, matches) : miss('hidden', `all ${matches.size} matches are hidden`, { matched: matches.size });
}
