// Accessible names, after https://www.w3.org/TR/accname-1.2/, and hints for controls that have none.

import { firstElementChildOf, hasAttribute, matchesCss, nodeTypeOf, nodeValueOf, tagOf, textContentOf } from '../shared/natives.js';
import { holdsTypedValue, selectedText } from './controls.js';
import { roleOf } from './roles.js';
import { isSecret } from './secrets.js';
import { mapOf, setOf, shortened, tidy } from './strings.js';
import { buttonCaption, drawnText, isButtonInput, TEXTLESS_TAGS } from './text.js';
import { attr, eachDrawnChild, isElement, isField, isLabel, isOption, isSelect, labelsOf, referencedBy } from './tree.js';
import { isRendered, styleOf } from './visibility.js';

export const NAMED_BY_CONTENT = setOf(`button cell checkbox columnheader gridcell heading link menuitem menuitemcheckbox
  menuitemradio option radio row rowheader switch tab tooltip treeitem`);

const CAPTION_TAGS = mapOf('fieldset:legend figure:figcaption table:caption svg:title');

const PLAIN_CONTROL = ':is(a[href], button):not([aria-label], [aria-labelledby], [role])';

/** Deeper content counts by its text alone, which spares the stack. */
const MAX_NAMING_DEPTH = 100;

export const TEST_ID_ATTRIBUTES = ['data-testid', 'data-test-id', 'data-test', 'data-cy', 'data-qa'];

/**
 * @typedef {object} Naming
 * @property {Set<Element>} seen What has had its say, so that references cannot loop.
 * @property {boolean} referenced Inside the target of an `aria-labelledby`.
 * @property {boolean} withHidden The walk began at a hidden element, so hidden content counts.
 * @property {number} [depth] How many elements the walk has entered.
 */

/**
 * @param {Element} element
 * @param {'::before' | '::after'} pseudo
 */
function generatedText(element, pseudo) {
  const { content } = getComputedStyle(element, pseudo);
  if (!content.endsWith('"')) return '';
  const spoken = content.slice(content.lastIndexOf(' / "') + 1);
  // Icon fonts draw from the private use area, which says nothing.
  return [...spoken.matchAll(/"((?:[^"\\]|\\.)*)"/g)].map((match) => match[1].replace(/\\a |\\|\p{Co}/gu, '')).join('');
}

/**
 * @param {Element} element
 * @param {Naming} naming
 * @returns {string}
 */
export function contentName(element, naming) {
  if (TEXTLESS_TAGS.has(tagOf(element))) return '';
  const { depth = 0 } = naming;
  if (depth > MAX_NAMING_DEPTH) return drawnText(element);
  const inner = { ...naming, depth: depth + 1 };
  let text = '';
  eachDrawnChild(element, (child) => {
    if (nodeTypeOf(child) === 3) text += nodeValueOf(child);
    if (!isElement(child)) return;
    if (!naming.withHidden && (attr(child, 'aria-hidden') === 'true' || !isRendered(child))) return;
    const part = alternativeText(child, inner, true);
    const joins = tagOf(child) !== 'br' && tagOf(child) !== 'img' && /^(inline|contents)$/.test(styleOf(child).display);
    text += joins ? part : ` ${part} `;
  });
  // Reading pseudo-elements is slow, and beside real text they are decoration that no one types into a selector.
  return /\S/.test(text) ? text : generatedText(element, '::before') + text + generatedText(element, '::after');
}

/**
 * @param {Element[]} sources
 * @param {Naming} naming
 */
function joinedNames(sources, naming) {
  return sources.map((source) => alternativeText(source, { ...naming, withHidden: !isRendered(source) }, true)).join(' ').trim();
}

/**
 * The name that HTML itself gives.
 * @param {Element} element
 * @param {Naming} naming
 */
function nativeName(element, naming) {
  const labelled = joinedNames(labelsOf(element), naming);
  if (labelled) return labelled;
  if (isButtonInput(element)) return buttonCaption(element);
  if (isOption(element) || tagOf(element) === 'optgroup') return attr(element, 'label');
  const captionTag = CAPTION_TAGS.get(tagOf(element));
  if (!captionTag) return attr(element, 'alt');
  const caption = element.querySelector(`:scope > ${captionTag}`);
  if (!caption) return '';
  return captionTag === 'title' ? (textContentOf(caption) ?? '') : joinedNames([caption], naming);
}

/**
 * @param {Element} element
 * @param {Naming} naming
 * @param {boolean} nested Part of another element's name.
 * @returns {string}
 */
function alternativeText(element, naming, nested) {
  if (naming.seen.has(element)) return '';
  if (!naming.referenced && hasAttribute(element, 'aria-labelledby')) {
    const name = joinedNames(referencedBy(element, 'aria-labelledby'), { ...naming, referenced: true });
    if (name) return name;
  }
  naming.seen.add(element);
  if (nested && isSelect(element)) return selectedText(element);
  if (nested && holdsTypedValue(element)) return isSecret(element) ? '' : element.value;
  const given = attr(element, 'aria-label').trim() || nativeName(element, naming);
  if (given) return given;
  const content = nested || NAMED_BY_CONTENT.has(roleOf(element)) ? contentName(element, naming) : '';
  return /\S/.test(content) ? content : attr(element, 'title') || attr(element, 'placeholder') || content;
}

/** @param {Element} element */
export function nameOf(element) {
  // Most controls of a huge page are links and buttons with nothing but text.
  if ((tagOf(element) === 'a' || tagOf(element) === 'button') && !firstElementChildOf(element) && matchesCss(element, PLAIN_CONTROL)) {
    const text = labelsOf(element).length === 0 && tidy(textContentOf(element) ?? '');
    if (text) return text;
  }
  const withHidden = firstElementChildOf(element) !== null && !isRendered(element);
  return tidy(alternativeText(element, { seen: new Set(), referenced: false, withHidden }, false));
}

/**
 * The texts that `label=` compares: each label, without the field's own content, and the ARIA name.
 * @param {Element} element
 */
export function labelTexts(element) {
  // Many forms put a label before its field and never tie the two.
  const before = isField(element) ? element.previousElementSibling : null;
  const labels = before && isLabel(before) && !before.control ? [before, ...labelsOf(element)] : labelsOf(element);
  const texts = labels.map((label) => joinedNames([label], { seen: new Set([element]), referenced: false, withHidden: false }));
  if (hasAttribute(element, 'aria-label') || hasAttribute(element, 'aria-labelledby')) texts.push(nameOf(element));
  return texts.map(tidy);
}

/** @param {Element} element */
export function testIdOf(element) {
  for (const name of TEST_ID_ATTRIBUTES) if (hasAttribute(element, name)) return attr(element, name);
  return '';
}

/** Classes that say how a thing looks, not what it is. */
export const STYLING_CLASS = /[:[]|^(css|sc|jsx|svelte|ng)-|^-?([mp][trblxyse]?|[wh]|gap|text|bg|border|rounded|flex|items|justify|size)(-|$)/;

/** @param {Element} element */
export function ownHint(element) {
  const classes = attr(element, 'class').split(/\s+/).filter((name) => name && !STYLING_CLASS.test(name));
  const file = tagOf(element) === 'use' ? attr(element, 'href') || attr(element, 'xlink:href') : attr(element, 'src');
  const picture = file.startsWith('data:') ? '' : file.replace(/\?.*|.*[/#]/g, '');
  const id = attr(element, 'id');
  // A numbered id tells rows apart, but only the class says what the control does.
  const words = [id, ...(id && !/\d/.test(id) ? [] : [...classes.slice(-3), attr(element, 'data-icon'), picture])];
  return testIdOf(element) || words.join(' ').trim();
}

/**
 * What the markup calls a control and the icon inside it.
 * @param {Element} element
 */
export function hintOf(element) {
  const icons = testIdOf(element) ? [] : [...element.querySelectorAll('i, svg, use, img, span')].slice(0, 3);
  return shortened([...setOf([element, ...icons].map(ownHint).join(' '))].join(' '), 60);
}
