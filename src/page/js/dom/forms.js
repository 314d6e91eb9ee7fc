// The state of a form's fields, with the errors that it shows.

import { memoized } from './cache.js';
import { faceOf, isWidget, shownValue } from './controls.js';
import { nameOf } from './names.js';
import { optionRecord, optionsOf } from './options.js';
import { indices } from './registry.js';
import { checkedState, isDisabled, isReadOnly, roleOf } from './roles.js';
import { isSecret } from './secrets.js';
import { shortened, unlessEmpty } from './strings.js';
import { textOf } from './text.js';
import { attr, encloses, isField, isLabel, referencedBy, selectAll } from './tree.js';
import { isVisible } from './visibility.js';

const FORM_FIELDS = `input:not([type=button], [type=submit], [type=reset], [type=image]), select, textarea,
  [contenteditable], [role=textbox], [role=searchbox], [role=combobox], [role=checkbox], [role=radio], [role=switch],
  [role=slider], [role=spinbutton]`;

const ERROR_MESSAGES = '[role=alert], [class*=error i], [class*=invalid-feedback]';

/**
 * The message that the page shows for a field: the one it points to, or one in a wrapper that it has to itself.
 * @param {Element} field
 */
function shownError(field) {
  const flagged = attr(field, 'aria-invalid') === 'true';
  const described = [...referencedBy(field, 'aria-errormessage'), ...referencedBy(field, 'aria-describedby')];
  let messages = described.filter((message) => flagged || message.matches(ERROR_MESSAGES));
  let wrapper = field.parentElement;
  for (let depth = 0; messages.length === 0 && wrapper && depth < 4; depth++, wrapper = wrapper.parentElement) {
    if (fieldCount(wrapper) > 1) break;
    messages = [...wrapper.querySelectorAll(ERROR_MESSAGES)].filter((message) => !message.contains(field) && !isLabel(message));
  }
  return messages.filter(isVisible).map(textOf).find(Boolean) ?? '';
}

const fieldCount = memoized((/** @type {Element} */ wrapper) => wrapper.querySelectorAll(FORM_FIELDS).length);

/** @param {Element} field */
function fieldRecord(field) {
  const checked = checkedState(field);
  const selected = optionsOf(field)?.map(optionRecord).filter((option) => option.selected);
  const validationMessage = isField(field) && !isSecret(field) ? field.validationMessage : '';
  const error = shownError(field);
  const displayed = roleOf(field) === 'combobox' ? textOf(field) : '';
  return {
    index: indices.numberOf(field),
    label: shortened(nameOf(field), 200),
    id: unlessEmpty(attr(field, 'id')),
    name: unlessEmpty(attr(field, 'name')),
    type: isField(field) ? field.type : roleOf(field),
    value: shortened(shownValue(field) ?? displayed, 2000),
    selectedOptions: selected?.map(({ text, value }) => ({ text, value })),
    checked: checked === null ? undefined : checked === true,
    disabled: isDisabled(field),
    readOnly: isReadOnly(field),
    required: field.matches(':required, [aria-required=true]'),
    visible: isVisible(faceOf(field)),
    invalid: error !== '' || attr(field, 'aria-invalid') === 'true' || (isField(field) && field.willValidate && !field.validity.valid),
    validationMessage: unlessEmpty(validationMessage),
    error: unlessEmpty(shortened(error, 500)),
    placeholder: unlessEmpty(attr(field, 'placeholder')),
  };
}

/**
 * @param {Element} scope
 * @param {{includeHidden: boolean, max: number}} options
 */
export function formState(scope, { includeHidden, max }) {
  const owned = (/** @type {Element} */ field) => encloses(scope, field) || (isField(field) && field.form === scope);
  const all = selectAll(FORM_FIELDS).filter((field) => isWidget(field) && owned(field) && (includeHidden || isVisible(faceOf(field))));
  const fields = all.slice(0, max).map(fieldRecord);
  const errors = fields.filter((field) => field.invalid).map(({ label, id, error, validationMessage }) => ({ label, id, error: error ?? validationMessage ?? 'invalid' }));
  return { count: fields.length, total: all.length, fields, errorCount: errors.length, errors, truncated: all.length > max, url: location.href };
}
