// The text that an element shows, and finding elements by it.

import { parentOf } from '../shared/elements.js';
import { hasAttribute, nodeTypeOf, nodeValueOf, tagOf, textContentOf } from '../shared/natives.js';
import { memoized } from './cache.js';
import { undrawnMarkup } from './documents.js';
import { FIT, setOf, textMatcher, tidy } from './strings.js';
import { attr, closestDrawn, eachDrawnChild, encloses, isElement, isField, isInput, isSelect, selectAll, shadowHosts, walk } from './tree.js';
import { isBeyondLayout, isDropdown, isRendered, styleOf } from './visibility.js';

/** Elements whose children are never drawn as the page's text. */
export const TEXTLESS_TAGS = setOf(`script style noscript template head title desc metadata defs symbol
  iframe frame canvas video audio textarea datalist progress meter`);

const BUTTON_INPUT_TYPES = setOf('button submit reset');

/** @type {(display: string) => boolean} */
export const flowsInline = (display) => display.startsWith('inline') || display === 'contents' || display.startsWith('ruby');

/** @param {Element} element @returns {element is HTMLInputElement & {type: 'button' | 'submit' | 'reset'}} */
export const isButtonInput = (element) => isInput(element) && BUTTON_INPUT_TYPES.has(element.type);

/** @type {(input: HTMLInputElement) => string} */
export const buttonCaption = (input) => input.value || { submit: 'Submit', reset: 'Reset' }[input.type] || '';

/** @type {(element: Element) => boolean} */
export const isClosedDetails = (element) => tagOf(element) === 'details' && !hasAttribute(element, 'open');

/**
 * The text as drawn, untidied, with a line break around each block. For a hidden element: what it would show.
 * @type {(element: Element) => string}
 */
export const drawnText = memoized((element) => {
  if (TEXTLESS_TAGS.has(tagOf(element))) return '';
  if (isButtonInput(element)) return buttonCaption(element);
  if (tagOf(element) === 'area') return ` ${attr(element, 'alt')} `;
  const shown = isRendered(element);
  if (shown && isSelect(element) && isDropdown(element)) return element.selectedOptions[0]?.label ?? '';
  const showsText = !shown || !isClosedDetails(element);
  let text = '';
  eachDrawnChild(element, (child) => {
    if (!isElement(child)) {
      if (nodeTypeOf(child) === 3 && showsText) text += nodeValueOf(child);
    } else if (tagOf(child) === 'br') text += '\n';
    else if (!shown || isRendered(child) || isBeyondLayout(child)) {
      text += flowsInline(styleOf(child).display) ? drawnText(child) : `\n${drawnText(child)}\n`;
    }
  });
  return text;
});

/** @type {(element: Element) => string} */
export const textOf = (element) => tidy(drawnText(element));

/**
 * The text with its line breaks, as a person would copy it.
 * @param {Element} element
 */
export function readableText(element) {
  const markup = undrawnMarkup(element);
  if (markup) return markup;
  const composed = tagOf(element) === 'slot' || shadowHosts(document).some((host) => encloses(element, host));
  const native = element instanceof HTMLElement && !composed && !isField(element) && isRendered(element);
  return native ? element.innerText : drawnText(element).split('\n').map(tidy).filter(Boolean).join('\n');
}

/** The elements whose drawn text holds more than their `textContent`. */
const textComposers = memoized((/** @type {Document} */ root) => {
  /** @type {Set<Element>} */
  const composers = new Set();
  for (const source of [...shadowHosts(root), ...selectAll('slot, area[alt], option[label], input:is([type=button], [type=submit], [type=reset])')]) {
    closestDrawn(source, (element) => composers.has(element) || !composers.add(element));
  }
  return composers;
});

/**
 * A cheap test that rules out most elements before their styles are read.
 * @param {TextPattern} pattern
 * @returns {(element: Element) => boolean}
 */
export function textPrefilter({ mode, value }) {
  if (mode === 'regex') return () => true;
  const words = tidy(value).toLowerCase().split(' ');
  const composers = textComposers(document);
  return (element) => {
    if (composers.has(element)) return true;
    const raw = (textContentOf(element) ?? '').replace(/[\u200b\u00ad]/g, '').toLowerCase();
    return words.every((word) => raw.includes(word));
  };
}

/** @type {(element: Element) => string} */
const ownText = (element) => tidy([...element.childNodes].map((node) => (nodeTypeOf(node) === 3 ? nodeValueOf(node) : ' ')).join(''));

/**
 * The smallest elements under the scopes, or the scopes themselves, whose text fits.
 * @param {Element[]} scopes
 * @param {TextPattern} pattern
 * @returns {Map<Element, number>}
 */
export function findByText(scopes, pattern) {
  const fitOf = textMatcher(pattern);
  const mayHold = textPrefilter(pattern);
  /** @type {Map<Element, number>} */
  const found = new Map();
  /** @type {(element: Element, below: Set<string | null>) => 'shown' | 'hidden' | null} */
  const judge = (element, below) => {
    if (below.has('shown')) return 'shown';
    const state = isRendered(element) || isBeyondLayout(element) ? 'shown' : 'hidden';
    if (below.has(state)) return state;
    const fit = fitOf(textOf(element)) || (pattern.mode === 'exact' ? fitOf(ownText(element)) : FIT.none);
    if (fit === FIT.none) return below.has('hidden') ? 'hidden' : null;
    found.set(tagOf(element) === 'slot' ? (parentOf(element) ?? element) : element, fit);
    return state;
  };
  walk((then) => {
    /** @type {(element: Element, outcomes: Set<string | null>) => void} */
    const search = (element, outcomes) => {
      if (TEXTLESS_TAGS.has(tagOf(element)) || !mayHold(element)) return;
      then(() => {
        const below = new Set();
        eachDrawnChild(element, (child) => isElement(child) && search(child, below));
        then(() => outcomes.add(judge(element, below)));
      });
    };
    for (const scope of scopes) search(scope, new Set());
  });
  return found;
}
