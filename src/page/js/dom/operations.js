// What can be done with an element once it is chosen and ready. A result with `outcome: 'miss'` is a failure.

import { pageTitle, placementOf } from '../shared/elements.js';
import { framesDrawn } from './cache.js';
import { linksIn, searchText, tableListing } from './content.js';
import { faceOf, fieldOf, fillMethod, isClickable, REDACTED, shownValue } from './controls.js';
import { mention, safeHtml } from './describe.js';
import { watchDrag } from './drag.js';
import { fillByScript, focusForTyping, takeFocus } from './fields.js';
import { beginFill } from './filling.js';
import { endFill } from './read-back.js';
import { formState } from './forms.js';
import { pointThroughFrame } from './frames.js';
import { hasSize } from './geometry.js';
import { markdownOf } from './markdown.js';
import { notReady } from './not-ready.js';
import { optionRecord, optionsOf } from './options.js';
import { nextMove, verdict } from './procedures.js';
import { blockingState } from './ready.js';
import { handles } from './registry.js';
import { checkedState } from './roles.js';
import { reveal, scrollPages } from './scroll.js';
import { isSecret, secretFields } from './secrets.js';
import { beginChoice, beginLeaving, beginValue, fieldKind } from './setting.js';
import { takeSnapshot } from './snapshot.js';
import { excerpt, shortened } from './strings.js';
import { clickByScript, dragByScript } from './synthetic.js';
import { readableText } from './text.js';
import { toggleState, watchToggle } from './toggles.js';
import { closestDrawn, isTextArea } from './tree.js';
import { boxOf, isVisible } from './visibility.js';
import { watchedContent } from './watch.js';

/** Keeps a reply from stalling the driver, through which all tasks' traffic passes. */
export const MAX_READ_CHARS = 1_000_000;

export const operations = {
  /** @type {(element: Element, span: Span) => object} */
  text: (element, span) => excerpt(isTextArea(element) ? (shownValue(element) ?? '') : readableText(element), span),

  /** @type {(element: Element, span: Span) => object} */
  html: (element, span) => excerpt(safeHtml(element, 'innerHTML'), span),

  /** @param {Element} element */
  value(element) {
    const value = shownValue(element) ?? shownValue(fieldOf(element));
    return value === null ? notReady('noValue', mention(element)) : shortened(value, MAX_READ_CHARS);
  },

  /** @type {(element: Element, name: string) => string | null} */
  attribute(element, name) {
    const value = element.getAttribute(name);
    if (value && name.toLowerCase() === 'value' && isSecret(element)) return REDACTED;
    return value && shortened(value, MAX_READ_CHARS);
  },

  /** @param {Element} element */
  box(element) {
    const box = boxOf(faceOf(element));
    return hasSize(box) ? { x: box.x, y: box.y, width: box.width, height: box.height } : notReady('hidden', mention(element));
  },

  visible: (/** @type {Element} */ element) => isVisible(faceOf(element)),

  enabled: (/** @type {Element} */ element) => blockingState(element, { enabled: true }) === null,

  options: (/** @type {Element} */ element) => optionsOf(element)?.slice(0, 10_000).map(optionRecord) ?? notReady('notList', mention(element)),

  /** @type {(element: Element, options: Span & {links: boolean, markdown: boolean}) => object} */
  content: (element, options) => ({
    ...excerpt(options.markdown ? markdownOf(element).trim() : readableText(element), options),
    ...(options.links && linksIn(element)),
    url: location.href,
    title: pageTitle(),
  }),

  /** @type {(element: Element, args: {target: number, position: Point | null}) => NotReady | null} */
  dragByScript(element, { target, position }) {
    const destination = handles.find(target);
    return destination ? dragByScript(element, destination, position) : notReady('refused', 'a scripted drag cannot leave its frame');
  },

  /** @type {(element: Element, args: {point: Point, needs: Actionability}) => Promise<object>} */
  throughFrame: (element, { point, needs }) => pointThroughFrame(element, point, needs),

  /** A button, or something that acts as one. A field or a link to another page is none. */
  mayOpenChooser: (/** @type {Element} */ element) =>
    closestDrawn(element, isClickable) !== null && !element.matches('select, a[href]:not([href^="#"], [href^="javascript:"])') && !fillMethod(element) && checkedState(element) === null,

  /** Treats a field as a password from now on. */
  conceal: (/** @type {Element} */ element) => void secretFields.add(element),

  reveal: (/** @type {Element} */ element) => reveal(faceOf(element), boxOf(element).height > innerHeight / 2 ? 'start' : 'center'),

  /** @param {Element} element */
  async revealAll(element) {
    if (reveal(faceOf(element), 'nearest')) await framesDrawn();
  },

  snapshot: takeSnapshot,
  placement: placementOf,
  focus: takeFocus,
  tables: tableListing,
  checked: toggleState,
  beginChoice,
  beginFill,
  beginLeaving,
  beginValue,
  clickByScript,
  endFill,
  fieldKind,
  fillByScript,
  focusForTyping,
  formState,
  nextMove,
  scrollPages,
  searchText,
  verdict,
  watchDrag,
  watchedContent,
  watchToggle,
};
