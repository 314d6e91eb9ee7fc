// ARIA roles, after https://www.w3.org/TR/html-aam-1.0/, and the states that go with them.

const WIDGET_ROLES = setOf(`button link checkbox radio switch tab menuitem menuitemcheckbox menuitemradio option
  treeitem textbox searchbox combobox slider spinbutton`);

const KNOWN_ROLES = new Set([
  ...WIDGET_ROLES,
  ...setOf(`alert alertdialog application article banner blockquote caption cell code columnheader complementary
    contentinfo definition deletion dialog document emphasis feed figure form generic grid gridcell group heading img
    insertion list listbox listitem log main mark marquee math menu menubar meter navigation none note paragraph
    progressbar radiogroup region row rowgroup rowheader scrollbar search separator status strong subscript superscript
    table tablist tabpanel term time timer toolbar tooltip tree treegrid`),
]);

const ROLE_SYNONYMS = new Map([['presentation', 'none'], ['image', 'img'], ['directory', 'list']]);

/** @type {(pairs: string) => Map<string, string>} */
const mapOf = (pairs) => new Map([...setOf(pairs)].map((pair) => /** @type {[string, string]} */ (pair.split(':'))));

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

/** The outermost element of a rich-text editor. */
const isEditingHost = (/** @type {Element} */ element) =>
  element instanceof HTMLElement && element.isContentEditable && !element.parentElement?.isContentEditable;

/** @param {Element} element */
function implicitRole(element) {
  if (isInput(element)) return element.list ? 'combobox' : (INPUT_ROLES.get(element.type) ?? 'textbox');
  if (isSelect(element)) return isDropdown(element) ? 'combobox' : 'listbox';
  switch (element.localName) {
    case 'a':
    case 'area':
      return element.hasAttribute('href') ? 'link' : '';
    case 'img':
      return element.getAttribute('alt') === '' ? 'none' : 'img';
    case 'header':
    case 'footer':
      if (element.parentElement?.closest('article, aside, main, nav, section')) return '';
      return element.localName === 'header' ? 'banner' : 'contentinfo';
    case 'section':
      return element.matches('[aria-label], [aria-labelledby], [title]') ? 'region' : '';
    case 'td':
      return element.closest('table')?.matches('[role=grid], [role=treegrid]') ? 'gridcell' : 'cell';
    case 'th':
      if (element.hasAttribute('scope')) return attr(element, 'scope').startsWith('row') ? 'rowheader' : 'columnheader';
      return element.parentElement?.querySelector(':scope > td') ? 'rowheader' : 'columnheader';
    default:
      if (element.hasAttribute('contenteditable') && isEditingHost(element)) return 'textbox';
      return TAG_ROLES.get(element.localName) ?? '';
  }
}

/** The tags whose role depends on their attributes or place, by each role that they can have. */
const VARIABLE_TAGS = mapOf(`link:a,area img:img none:img,input banner:header contentinfo:footer region:section cell:td
  gridcell:td rowheader:th columnheader:th listbox:select combobox:select,input textbox:input,[contenteditable]`);

/**
 * CSS for every element that could have the role.
 * @param {string} role
 */
function mayHaveRole(role) {
  const tags = [...TAG_ROLES.keys()].filter((tag) => TAG_ROLES.get(tag) === role);
  return ['[role]', ...tags, VARIABLE_TAGS.get(role) ?? 'input'].join();
}

/**
 * The role, or an empty string for none worth naming.
 * @param {Element} element
 */
function roleOf(element) {
  const written = element.getAttribute('role');
  if (!written) return implicitRole(element);
  const role = written.toLowerCase().split(/\s+/).map((word) => ROLE_SYNONYMS.get(word) ?? word).find((word) => KNOWN_ROLES.has(word));
  // What takes focus cannot give up its role.
  const overruled = role === 'none' && element instanceof HTMLElement && element.tabIndex >= 0;
  return role && !overruled ? role : implicitRole(element);
}

/** @param {Element} element @returns {element is HTMLInputElement & {type: 'checkbox' | 'radio'}} */
const isToggleInput = (element) => isInput(element) && (element.type === 'checkbox' || element.type === 'radio');

/**
 * @param {Element} element
 * @returns {boolean | 'mixed' | null} Null if it cannot be checked.
 */
function checkedState(element) {
  if (isToggleInput(element)) return element.indeterminate && element.type === 'checkbox' ? 'mixed' : element.checked;
  const state = element.getAttribute('aria-checked') ?? element.getAttribute('aria-pressed');
  if (state === null) return CHECKABLE_ROLES.has(roleOf(element)) ? false : null;
  return state === 'mixed' ? state : state === 'true';
}

/** Disabled itself, or part of something disabled. */
function isDisabled(/** @type {Element} */ element) {
  // A disabled fieldset disables its fields, which `:disabled` knows, and not its links or its legend.
  const disables = (/** @type {Element} */ ancestor) =>
    ancestor.getAttribute('aria-disabled') === 'true' ||
    ((ancestor === element || ancestor.localName !== 'fieldset') && ancestor.matches(':disabled'));
  return closestDrawn(element, disables) !== null;
}

/** @type {(element: Element) => boolean} */
const isReadOnly = (element) =>
  ((isInput(element) || isTextArea(element)) && element.readOnly) || attr(element, 'aria-readonly') === 'true';

/**
 * A state as `role=name[state=value]` compares it.
 * @param {Element} element
 * @param {string} state
 */
function ariaState(element, state) {
  if (state === 'checked') return String(checkedState(element));
  if (state === 'disabled') return String(isDisabled(element));
  if (state === 'selected' && isOption(element)) return String(element.selected);
  if (state === 'expanded' && element.localName === 'summary') return String(element.parentElement?.hasAttribute('open'));
  if (state === 'level') return element.getAttribute('aria-level') ?? /^h(\d)$/.exec(element.localName)?.[1] ?? '';
  return element.getAttribute(`aria-${state}`) ?? 'false';
}

/** @type {(root: Document) => Set<Element>} */
const ariaHiders = memoized(() => new Set(selectAll('[aria-hidden=true]')));

/** @type {(element: Element) => boolean} */
const isAriaHidden = (element) => {
  const hiders = ariaHiders(document);
  return hiders.size > 0 && closestDrawn(element, (ancestor) => hiders.has(ancestor)) !== null;
};
