// How replies describe an element.

import { parentOf } from '../shared/elements.js';
import { memoized } from './cache.js';
import { faceOf, REDACTED, shownValue } from './controls.js';
import { placedBox } from './geometry.js';
import { hintOf, nameOf } from './names.js';
import { indices } from './registry.js';
import { checkedState, roleOf } from './roles.js';
import { isSecret } from './secrets.js';
import { shortened, unlessEmpty } from './strings.js';
import { textOf } from './text.js';
import { attr, isField, isInput, positionOf } from './tree.js';
import { boxOf } from './visibility.js';

/** The name or else the text, without reading through a whole page's worth of it. */
export function captionOf(/** @type {Element} */ element) {
  const name = nameOf(element);
  if (name || isField(element)) return name;
  const raw = element.textContent ?? '';
  return raw.length > 20_000 ? '' : textOf(element);
}

/** @param {Element} element */
export function brief(element) {
  return {
    tag: element.tagName.toUpperCase(),
    id: unlessEmpty(shortened(attr(element, 'id'), 120)),
    className: unlessEmpty(shortened(attr(element, 'class'), 120)),
    text: unlessEmpty(shortened(captionOf(element), 120)),
  };
}

/** For messages: `<div id="veil"> "Loading"`. */
export function mention(/** @type {Element} */ element) {
  const { id, className, text } = brief(element);
  const mark = id ? ` id="${id}"` : className ? ` class="${className}"` : '';
  return `<${element.localName}${mark}>${text ? ` "${shortened(text, 60)}"` : ''}`;
}

/**
 * Markup without the `value` attributes of password fields, which frameworks keep in step with what is typed.
 * @param {Element} element
 * @param {'innerHTML' | 'outerHTML'} side
 */
export function safeHtml(element, side) {
  let html = element[side];
  for (const field of [element, ...element.querySelectorAll('input[value]')]) {
    if (!isSecret(field) || !attr(field, 'value')) continue;
    const tag = field.outerHTML;
    html = html.replaceAll(tag, () => tag.replace(/ value="[^"]*"/, ` value="${REDACTED}"`));
  }
  return html;
}

/** @type {(element: Element) => string} */
const xpathOf = memoized((element) => {
  const parent = parentOf(element);
  return parent ? `${xpathOf(parent)}/${element.localName}[${positionOf(element)}]` : element.localName;
});

/**
 * An entry of a snapshot's `elements`.
 * @param {Element} element
 * @param {Placement} placement
 */
export function elementRecord(element, placement) {
  const role = roleOf(element);
  const text = captionOf(element);
  const checked = checkedState(element);
  const { x, y, width, height } = placedBox(boxOf(faceOf(element)), placement);
  return {
    index: indices.numberOf(element),
    tag: element.tagName.toUpperCase(),
    role: unlessEmpty(role),
    text: shortened(text, 120),
    hint: text ? undefined : unlessEmpty(hintOf(element)),
    value: unlessEmpty(shortened(shownValue(element) ?? '', 120)),
    id: unlessEmpty(shortened(attr(element, 'id'), 120)),
    className: unlessEmpty(shortened(attr(element, 'class'), 120)),
    href: unlessEmpty(shortened(attr(element, 'href'), 2000)),
    name: unlessEmpty(shortened(attr(element, 'name'), 120)),
    type: isInput(element) ? element.type : unlessEmpty(attr(element, 'type')),
    checked: checked === null ? undefined : checked === true,
    visible: true,
    rect: [x, y, width, height].map(Math.round),
    xpath: xpathOf(element),
  };
}
