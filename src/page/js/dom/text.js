// The text that an element shows, and matching text against a selector's pattern.

/** @typedef {{mode: 'contains' | 'equals' | 'exact' | 'regex', value: string, flags?: string}} TextPattern */

/** @type {(words: string) => Set<string>} */
const setOf = (words) => new Set(words.trim().split(/\s+/));

/** Elements whose children are never drawn as the page's text. */
const TEXTLESS_TAGS = setOf(`script style noscript template head title desc metadata defs symbol
  iframe frame canvas video audio textarea datalist progress meter`);

const BUTTON_INPUT_TYPES = setOf('button submit reset');

const UNTIDY = /^ | $| {2}|[^\S ]|[\u200b\u00ad]/;

/** @type {(text: string) => string} */
const tidy = (text) => (UNTIDY.test(text) ? text.replace(/[\u200b\u00ad]/g, '').replace(/\s+/g, ' ').trim() : text);

/** @type {(text: string, limit: number) => string} */
const shortened = (text, limit) => (text.length > limit ? `${text.slice(0, limit).toWellFormed()}...` : text);

/** @type {(display: string) => boolean} */
const flowsInline = (display) => display.startsWith('inline') || display === 'contents' || display.startsWith('ruby');

/** @param {Element} element @returns {element is HTMLInputElement & {type: 'button' | 'submit' | 'reset'}} */
const isButtonInput = (element) => isInput(element) && BUTTON_INPUT_TYPES.has(element.type);

/** @type {(input: HTMLInputElement) => string} */
const buttonCaption = (input) => input.value || { submit: 'Submit', reset: 'Reset' }[input.type] || '';

/** @type {(element: Element) => boolean} */
const isClosedDetails = (element) => element.localName === 'details' && !element.hasAttribute('open');

/**
 * The text as drawn, untidied, with a line break around each block. For a hidden element: what it would show.
 * @type {(element: Element) => string}
 */
const drawnText = memoized((element) => {
  if (TEXTLESS_TAGS.has(element.localName)) return '';
  if (isButtonInput(element)) return buttonCaption(element);
  const shown = isRendered(element);
  if (shown && isSelect(element) && isDropdown(element)) return element.selectedOptions[0]?.label ?? '';
  const showsText = !shown || !isClosedDetails(element);
  let text = '';
  eachDrawnChild(element, (child) => {
    if (!isElement(child)) {
      if (child.nodeType === 3 && showsText) text += child.nodeValue;
    } else if (child.localName === 'br') text += '\n';
    else if (!shown || isRendered(child)) {
      text += flowsInline(styleOf(child).display) ? drawnText(child) : `\n${drawnText(child)}\n`;
    }
  });
  return text;
});

/** @type {(element: Element) => string} */
const textOf = (element) => tidy(drawnText(element));

/**
 * The text with its line breaks, as a person would copy it.
 * @param {Element} element
 */
function readableText(element) {
  const composed = element.localName === 'slot' || census(document).hosts.some((host) => encloses(element, host));
  const native = element instanceof HTMLElement && !composed && !isField(element) && isRendered(element);
  return native ? element.innerText : drawnText(element).split('\n').map(tidy).filter(Boolean).join('\n');
}

/** How well a text fits a pattern. Better fits win over worse ones when one element must be chosen. */
const FIT = { none: 0, part: 1, otherCase: 2, whole: 3 };

/**
 * @param {TextPattern} pattern
 * @returns {(tidied: string) => number} One of `FIT`.
 */
function textMatcher({ mode, value, flags }) {
  if (mode === 'regex') {
    const expression = new RegExp(value, flags);
    return (text) => (text.search(expression) >= 0 ? FIT.whole : FIT.none);
  }
  const wanted = tidy(value);
  const lower = wanted.toLowerCase();
  return (text) => {
    if (text === wanted) return FIT.whole;
    if (mode === 'exact') return FIT.none;
    const folded = text.toLowerCase();
    if (folded === lower) return FIT.otherCase;
    return mode === 'contains' && folded.includes(lower) ? FIT.part : FIT.none;
  };
}

/** The elements whose drawn text holds more than their `textContent`. */
const textComposers = memoized((/** @type {Document} */ root) => {
  /** @type {Set<Element>} */
  const composers = new Set();
  for (const source of [...census(root).hosts, ...selectAll('slot, option[label], input:is([type=button], [type=submit], [type=reset])')]) {
    closestDrawn(source, (element) => composers.has(element) || !composers.add(element));
  }
  return composers;
});

/**
 * A cheap test that rules out most elements before their styles are read.
 * @param {TextPattern} pattern
 * @returns {(element: Element) => boolean}
 */
function textSieve({ mode, value }) {
  if (mode === 'regex') return () => true;
  const words = tidy(value).toLowerCase().split(' ');
  const composers = textComposers(document);
  return (element) => {
    if (composers.has(element)) return true;
    const raw = (element.textContent ?? '').replace(/[\u200b\u00ad]/g, '').toLowerCase();
    return words.every((word) => raw.includes(word));
  };
}

/** @type {(element: Element) => string} */
const ownText = (element) => tidy([...element.childNodes].map((node) => (node.nodeType === 3 ? node.nodeValue : ' ')).join(''));

/**
 * The smallest elements under the scopes, or the scopes themselves, whose text fits.
 * @param {Element[]} scopes
 * @param {TextPattern} pattern
 * @returns {Map<Element, number>}
 */
function findByText(scopes, pattern) {
  const fitOf = textMatcher(pattern);
  const mayHold = textSieve(pattern);
  /** @type {Map<Element, number>} */
  const found = new Map();
  /** @type {(element: Element) => 'shown' | 'hidden' | null} */
  const search = (element) => {
    if (TEXTLESS_TAGS.has(element.localName) || !mayHold(element)) return null;
    /** @type {Set<string | null>} */
    const below = new Set();
    eachDrawnChild(element, (child) => isElement(child) && below.add(search(child)));
    if (below.has('shown')) return 'shown';
    const state = isRendered(element) ? 'shown' : 'hidden';
    if (below.has(state)) return state;
    const fit = fitOf(textOf(element)) || (pattern.mode === 'exact' ? fitOf(ownText(element)) : FIT.none);
    if (fit === FIT.none) return below.has('hidden') ? 'hidden' : null;
    found.set(element.localName === 'slot' ? (parentOf(element) ?? element) : element, fit);
    return state;
  };
  scopes.forEach(search);
  return found;
}
