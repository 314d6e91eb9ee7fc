// ARIA roles, after https://www.w3.org/TR/html-aam-1.0/, and the states that go with them.

import { hasEditContext } from '../shared/elements.js';
import { getAttribute, hasAttribute, matchesCss, tagOf } from '../shared/natives.js';
import { memoized } from './cache.js';
import { mapOf, setOf } from './strings.js';
import { attr, closestDrawn, isInput, isOption, isSelect, isTextArea, selectAll } from './tree.js';
import { isDropdown } from './visibility.js';

export const WIDGET_ROLES = setOf(`button link checkbox radio switch tab menuitem menuitemcheckbox menuitemradio option
  treeitem textbox searchbox combobox slider spinbutton`);

export const KNOWN_ROLES = new Set([
  ...WIDGET_ROLES,
  ...setOf(`alert alertdialog application article banner blockquote caption cell code columnheader complementary
    contentinfo definition deletion dialog document emphasis feed figure form generic grid gridcell group heading img
    insertion list listbox listitem log main mark marquee math menu menubar meter navigation none note paragraph
    progressbar radiogroup region row rowgroup rowheader scrollbar search separator status strong subscript superscript
    table tablist tabpanel term time timer toolbar tooltip tree treegrid`),
]);

export const ROLE_SYNONYMS = new Map([['presentation', 'none'], ['image', 'img'], ['directory', 'list']]);

const TAG_ROLES = mapOf(`article:article aside:complementary blockquote:blockquote button:button caption:caption
  code:code datalist:listbox dd:definition del:deletion details:group dfn:term dialog:dialog dt:term em:emphasis
  fieldset:group figure:figure form:form h1:heading h2:heading h3:heading h4:heading h5:heading h6:heading hr:separator
  ins:insertion li:listitem main:main mark:mark math:math menu:list meter:meter nav:navigation ol:list optgroup:group
  option:option output:status p:paragraph progress:progressbar search:search strong:strong sub:subscript summary:button
  sup:superscript svg:img table:table tbody:rowgroup textarea:textbox tfoot:rowgroup thead:rowgroup time:time tr:row
  ul:list`);

const INPUT_ROLES = mapOf(`button:button submit:button reset:button image:button file:button checkbox:checkbox
  radio:radio range:slider number:spinbutton search:searchbox hidden:none`);

const CHECKABLE_ROLES = setOf('checkbox radio switch menuitemcheckbox menuitemradio');

/** The outermost element of a rich-text editor. In a document that is editable as a whole, that is the body. */
export const isEditingHost = (/** @type {Element} */ element) =>
  element instanceof HTMLElement && element.isContentEditable && element !== document.documentElement && (element === document.body || !element.parentElement?.isContentEditable);

/** @type {(element: Element) => boolean} An editing host, or an element with an edit context. */
export const isTextHost = (element) => ((hasAttribute(element, 'contenteditable') || tagOf(element) === 'body') && isEditingHost(element)) || hasEditContext(element);

/** @type {(anchor: Element) => boolean} */
export const isLink = (anchor) => hasAttribute(anchor, 'href') || hasAttribute(anchor, 'xlink:href');

/** @param {Element} element */
function implicitRole(element) {
  if (isInput(element)) return element.list ? 'combobox' : (INPUT_ROLES.get(element.type) ?? 'textbox');
  if (isSelect(element)) return isDropdown(element) ? 'combobox' : 'listbox';
  switch (tagOf(element)) {
    case 'a':
    case 'area':
      return isLink(element) ? 'link' : '';
    case 'img':
      return getAttribute(element, 'alt') === '' ? 'none' : 'img';
    case 'header':
    case 'footer':
      if (element.parentElement?.closest('article, aside, main, nav, section')) return '';
      return tagOf(element) === 'header' ? 'banner' : 'contentinfo';
    case 'section':
      return matchesCss(element, '[aria-label], [aria-labelledby], [title]') ? 'region' : '';
    case 'td':
      return element.closest('table')?.matches('[role=grid], [role=treegrid]') ? 'gridcell' : 'cell';
    case 'th':
      if (hasAttribute(element, 'scope')) return attr(element, 'scope').startsWith('row') ? 'rowheader' : 'columnheader';
      return element.parentElement?.querySelector(':scope > td') ? 'rowheader' : 'columnheader';
    default:
      if (isTextHost(element)) return 'textbox';
      return TAG_ROLES.get(tagOf(element)) ?? '';
  }
}

/** The tags whose role depends on their attributes or place, by each role that they can have. */
const VARIABLE_TAGS = mapOf(`link:a,area img:img none:img,input banner:header contentinfo:footer region:section cell:td
  gridcell:td rowheader:th columnheader:th listbox:select combobox:select,input textbox:input,body,[contenteditable]`);

/**
 * CSS for every element that could have the role.
 * @param {string} role
 */
export function mayHaveRole(role) {
  const tags = [...TAG_ROLES.keys()].filter((tag) => TAG_ROLES.get(tag) === role);
  return ['[role]', ...tags, VARIABLE_TAGS.get(role) ?? 'input'].join();
}

/**
 * The role, or an empty string for none worth naming.
 * @param {Element} element
 */
export function roleOf(element) {
  const written = getAttribute(element, 'role');
  if (!written) return implicitRole(element);
  const role = written.toLowerCase().split(/\s+/).map((word) => ROLE_SYNONYMS.get(word) ?? word).find((word) => KNOWN_ROLES.has(word));
  // What takes focus cannot give up its role.
  const overruled = role === 'none' && element instanceof HTMLElement && element.tabIndex >= 0;
  return role && !overruled ? role : implicitRole(element);
}

/** @param {Element} element @returns {element is HTMLInputElement & {type: 'checkbox' | 'radio'}} */
export const isToggleInput = (element) => isInput(element) && (element.type === 'checkbox' || element.type === 'radio');

/**
 * @param {Element} element
 * @returns {boolean | 'mixed' | null} Null if it cannot be checked.
 */
export function checkedState(element) {
  // A switch that cancels its input's click keeps its state in ARIA.
  if (isToggleInput(element) && !(getAttribute(element, 'role') === 'switch' && hasAttribute(element, 'aria-checked'))) return element.indeterminate && element.type === 'checkbox' ? 'mixed' : element.checked;
  const state = getAttribute(element, 'aria-checked') ?? getAttribute(element, 'aria-pressed');
  if (state === null) return CHECKABLE_ROLES.has(roleOf(element)) ? false : null;
  return state === 'mixed' ? state : state === 'true';
}

/** Disabled itself, or part of something disabled. */
export function isDisabled(/** @type {Element} */ element) {
  // A disabled fieldset disables its fields, which `:disabled` knows, and not its links or its legend.
  const disables = (/** @type {Element} */ ancestor) =>
    getAttribute(ancestor, 'aria-disabled') === 'true' ||
    ((ancestor === element || tagOf(ancestor) !== 'fieldset') && matchesCss(ancestor, ':disabled'));
  return closestDrawn(element, disables) !== null;
}

/** @type {(element: Element) => boolean} */
export const isReadOnly = (element) =>
  ((isInput(element) || isTextArea(element)) && element.readOnly) || attr(element, 'aria-readonly') === 'true';

/**
 * A state as `role=name[state=value]` compares it.
 * @param {Element} element
 * @param {string} state
 */
export function ariaState(element, state) {
  if (state === 'checked') return String(checkedState(element));
  if (state === 'disabled') return String(isDisabled(element));
  if (state === 'selected' && isOption(element)) return String(element.selected);
  if (state === 'expanded' && tagOf(element) === 'summary') return String(element.parentElement?.hasAttribute('open'));
  if (state === 'level') return getAttribute(element, 'aria-level') ?? /^h(\d)$/.exec(tagOf(element))?.[1] ?? '';
  return getAttribute(element, `aria-${state}`) ?? 'false';
}

/** @type {(root: Document) => Set<Element>} */
const ariaHiders = memoized(() => new Set(selectAll('[aria-hidden=true]')));

/** @type {(element: Element) => boolean} */
export const isAriaHidden = (element) => {
  const hiders = ariaHiders(document);
  return hiders.size > 0 && closestDrawn(element, (ancestor) => hiders.has(ancestor)) !== null;
};
