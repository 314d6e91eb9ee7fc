// Which fields hold a password, also after a "show password" button has turned one into plain text or replaced it.

import { listen, querySelectorAll } from '../shared/natives.js';
import { attr, isElement, isInput, isTextArea } from './tree.js';

/** @type {WeakSet<Element>} */
export const secretFields = new WeakSet();

const KEPT_FIELDS = 16;

/** @type {Set<HTMLInputElement>} The latest password fields. One that has left the page still tells what it held. */
const originals = new Set();

/** @param {HTMLInputElement} field */
function remember(field) {
  secretFields.add(field);
  originals.add(field);
  if (originals.size > KEPT_FIELDS) originals.delete([...originals][0]);
}

/**
 * Whether a plain field has taken the place of a password field that is now gone or hidden.
 * @param {HTMLInputElement | HTMLTextAreaElement} field
 * @param {HTMLInputElement} original
 */
function standsIn(field, original) {
  const same = (/** @type {string} */ name) => attr(original, name) !== '' && attr(original, name) === attr(field, name);
  const alike = same('id') || same('name') || (original.value !== '' && original.value === field.value);
  // A user name may equal the password beside it.
  return alike && !original.checkVisibility();
}

/** @param {Element} element */
export function isSecret(element) {
  if (secretFields.has(element)) return true;
  if (isInput(element) && (element.type === 'password' || /-password\b/i.test(attr(element, 'autocomplete')))) {
    remember(element);
    return true;
  }
  if (originals.size === 0 || !(isInput(element) || isTextArea(element))) return false;
  const isStandIn = [...originals].some((original) => standsIn(element, original));
  if (isStandIn) secretFields.add(element);
  return isStandIn;
}

/** Notes the password fields before input can replace them. */
function survey() {
  for (const field of querySelectorAll(document, 'input[type=password i]')) isSecret(field);
}

survey();
for (const type of ['pointerdown', 'keydown']) listen(window, type, (event) => event.key?.length === 1 || survey());

new MutationObserver((changes) => {
  for (const { target, oldValue } of changes) {
    if (oldValue?.toLowerCase() === 'password' && isElement(target) && isInput(target)) remember(target);
  }
}).observe(document, { subtree: true, attributeFilter: ['type'], attributeOldValue: true });
