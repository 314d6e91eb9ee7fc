// The first half of a snapshot: one walk that lists the visible text and everything that may be a control.

import { areasOf } from '../shared/areas.js';
import { firstElementChildOf, getBoundingClientRect, getPropertyValue, hasAttribute, hasAttributes, matchesCss, nextElementSiblingOf, nodeTypeOf, nodeValueOf, shadowRootOf, tagOf, textContentOf } from '../shared/natives.js';
import { faceOf, hasClickHandler, inputsBehind, isWidget, POINTING_CURSORS } from './controls.js';
import { undrawnMarkup } from './documents.js';
import { grown, hasSize, intersection, isTiny, overlaps, surrounds } from './geometry.js';
import { rememberBox } from './motion.js';
import { ownHint } from './names.js';
import { outOfView } from './scroll.js';
import { setOf, tidy } from './strings.js';
import { drawnText, flowsInline, isClosedDetails, TEXTLESS_TAGS } from './text.js';
import { attr, eachDrawnChild, isElement, isField, isFrame, isLabel, isOption, isSelect, walk } from './tree.js';
import { boxOf, clipperOf, clipsContent, isBeyondLayout, isDropdown, isRendered, ownBox, pageArea, textBox, viewportArea } from './visibility.js';

/**
 * Why an element is listed. The first five are certain; the others are guesses that `pruneGuesses` reviews.
 * @typedef {'widget' | 'pane' | 'frame' | 'image' | 'unread' | 'pointer' | 'handler' | 'icon'} Reason
 */
/**
 * @typedef {object} Entry
 * @property {Element | null} element Null for a line of text.
 * @property {Reason | null} reason
 * @property {string} text
 * @property {Entry | null} owner The nearest listed ancestor.
 * @property {number} depth How many structural ancestors it has.
 * @property {number} end The position after its last descendant.
 * @property {Area} clip
 */
/**
 * What an element hands down to its children.
 * @typedef {object} Inherited
 * @property {Entry | null} owner
 * @property {number} depth
 * @property {Area} clip What can be seen of content in the normal flow.
 * @property {Area} absoluteClip The same for absolutely positioned content.
 * @property {string} cursor
 * @property {boolean} inWidget
 * @property {boolean} transparent
 * @property {boolean} muted Its text is listed elsewhere, as a field's name.
 * @property {boolean} delegates Its items are clickable through one handler.
 */

const STRUCTURAL_TAGS = setOf('form fieldset table thead tbody tr td th ul ol li nav section dialog');
const LIST_TAGS = setOf('ul ol table tbody');
const ICON_TAGS = setOf('i span svg img div a em');
const ICON_SIZE = 64;
const ACTION_WORDS = /(^|[^a-z])(trash|delete|remove|close|star|edit|pencil|reply|forward|like|heart|share|menu|more|search|settings|add|plus|minus|copy|download|upload|refresh|send|play|pause|bookmark|favou?rite|archive|flag|pin|retweet|next|prev|back|toggle|expand|collapse)([^a-z]|$)/i;

/** @type {Area} */
export const EVERYWHERE = { left: -Infinity, top: -Infinity, right: Infinity, bottom: Infinity };

/** Stands between the cells of a row until the line is complete. */
const CELL_BREAK = '\0';

export class Outline {
  /** @type {Entry[]} */
  entries = [];
  #run = '';
  /** @type {Inherited | null} */
  #runsIn = null;
  #viewport = viewportArea();
  #margin;
  #fixedClip;
  /** @type {(step: () => void) => void} */
  #then = () => {};

  /**
   * @param {Element} root
   * @param {number} margin How far beyond the viewport, and beyond each pane, to look.
   * @param {Area} bounds The part of this frame that its parent shows.
   */
  constructor(root, margin, bounds) {
    this.#margin = margin;
    this.#fixedClip = intersection(this.#viewport, bounds);
    const clip = intersection(intersection(grown(this.#viewport, margin), bounds), pageArea());
    const flags = { inWidget: false, transparent: false, muted: false, delegates: false };
    const outermost = { owner: null, depth: 0, clip, absoluteClip: clip, cursor: 'auto', ...flags };
    walk((then) => {
      this.#then = then;
      this.#visit(root, outermost);
    });
    for (const line of undrawnMarkup(root)?.split(/\n|(?<=>)(?=<[^/])/) ?? []) {
      this.#endLine();
      this.#write(line, outermost);
    }
    this.#endLine();
  }

  /**
   * @param {string} text
   * @param {Inherited} around
   */
  #write(text, around) {
    if (this.#runsIn) this.#run += text;
    else if (/\S/.test(text)) [this.#run, this.#runsIn] = [text, around];
  }

  #endLine() {
    if (!this.#runsIn) return;
    const { owner, depth, clip } = this.#runsIn;
    const cells = this.#run.includes(CELL_BREAK) ? this.#run.replace(/[\0\s]+$/, '').replaceAll(CELL_BREAK, ' | ') : this.#run;
    const text = tidy(cells);
    this.#runsIn = null;
    if (text) this.entries.push({ element: null, reason: null, text, owner, depth, end: 0, clip });
  }

  /**
   * Looks for descendants that are in view though the element is not. Boxes are cheaper to read than styles.
   * @param {Element} element
   * @param {Inherited} around
   */
  #visitEscapees(element, around) {
    if (shadowRootOf(element) || tagOf(element) === 'slot') {
      eachDrawnChild(element, (child) => isElement(child) && this.#visitNext(child, around));
    } else if (!TEXTLESS_TAGS.has(tagOf(element)) && !isSelect(element)) {
      for (let child = firstElementChildOf(element); child; child = nextElementSiblingOf(child)) this.#visitNext(child, around);
    }
  }

  /**
   * @param {Element} element
   * @param {Inherited} around
   */
  #visitNext(element, around) {
    this.#then(() => this.#visit(element, around));
  }

  /**
   * @param {Element} element
   * @param {Inherited} around
   */
  #visit(element, around) {
    const tag = tagOf(element);
    if (tag === 'br') return this.#endLine();
    if (tag === 'area') return;
    const box = ownBox(element);
    const sized = box.width > 0 && box.height > 0;
    if (sized && !overlaps(box, around.clip) && !overlaps(box, around.absoluteClip) && !overlaps(box, this.#fixedClip)) {
      return this.#visitEscapees(element, around);
    }
    const style = getComputedStyle(element);
    const display = getPropertyValue(style, 'display');
    if (display === 'none' || (!sized && TEXTLESS_TAGS.has(tag))) return;
    if (!sized && isBeyondLayout(element)) return this.#write(drawnText(element), around);
    const inner = this.#inheritedIn(element, style, box, around);
    if (!inner) return;
    const { clip } = inner;
    const shown = getPropertyValue(style, 'visibility') === 'visible';
    const inView = shown && (sized ? overlaps(box, clip) : this.#showsContent(element, clip));
    const breaksLine = display !== 'table-cell' && !flowsInline(display);
    if (breaksLine) this.#endLine();
    else if (display === 'table-cell' && this.#runsIn) this.#run += CELL_BREAK;

    const clips = display !== 'inline' && clipsContent(element, style);
    const reason = inView ? this.#reasonToList(element, style, box, around, inner, clips) : null;
    const entry = reason && this.#list(element, reason, around, inner);
    if (entry && reason !== 'image' && this.#margin !== Infinity) rememberBox(element, box);
    if (tag === 'label' && isLabel(element)) this.#listLabelled(element, inView, around, inner);
    if (inView) inputsBehind(element)?.forEach((input) => this.#list(input, 'widget', around, { ...inner }));
    if (tag === 'img' && inView && hasAttribute(element, 'usemap')) this.#listAreas(element, around, inner);
    if (clips) this.#narrow(inner, box, style);
    if (STRUCTURAL_TAGS.has(tag)) inner.depth++;
    if (reason !== 'frame' && reason !== 'unread' && this.#hasContent(element, style, display)) this.#visitChildren(element, inner, shown, sized && surrounds(inner.clip, box) && !clips);
    if (!entry && !breaksLine) return;
    this.#then(() => {
      this.#endLine();
      if (entry) entry.end = this.entries.length;
    });
  }

  /**
   * @param {Element} element
   * @param {CSSStyleDeclaration} style
   * @param {Box & Area} box
   * @param {Inherited} around
   * @returns {Inherited | null} Null if nothing in the element can be seen or used.
   */
  #inheritedIn(element, style, box, around) {
    const inner = { ...around, cursor: getPropertyValue(style, 'cursor'), delegates: false };
    const position = getPropertyValue(style, 'position');
    if (position !== 'static') {
      if (position === 'fixed' && clipperOf(element) === 'viewport') {
        inner.clip = this.#fixedClip;
      } else if (position === 'absolute') {
        if (style.clip !== 'auto' && isTiny(box)) return null;
        inner.clip = around.absoluteClip;
      }
      inner.absoluteClip = inner.clip;
    }
    if (getPropertyValue(style, 'opacity') === '0' && !isField(element)) {
      if (style.pointerEvents === 'none') return null;
      // Further down the page, transparent content is waiting to fade in when it is scrolled to.
      inner.transparent ||= overlaps(box, this.#viewport);
    }
    return inner;
  }

  /**
   * For an element without a box of its own.
   * @param {Element} element
   * @param {Area} clip
   */
  #showsContent(element, clip) {
    const box = element.firstChild || shadowRootOf(element) ? boxOf(element) : null;
    return box !== null && hasSize(box) && overlaps(box, clip);
  }

  /**
   * @param {Inherited} inner
   * @param {Box & Area} box
   * @param {CSSStyleDeclaration} style
   */
  #narrow(inner, box, style) {
    const carriesAbsolute = style.position !== 'static' || style.transform !== 'none';
    if (isTiny(box) || !overlaps(box, inner.clip)) inner.clip = { left: Infinity, top: Infinity, right: -Infinity, bottom: -Infinity };
    else inner.clip = this.#margin === Infinity ? EVERYWHERE : grown(intersection(grown(inner.clip, -this.#margin), box), this.#margin);
    if (carriesAbsolute) inner.absoluteClip = inner.clip;
  }

  /**
   * @param {Element} element
   * @param {CSSStyleDeclaration} style
   * @param {string} display
   */
  #hasContent(element, style, display) {
    if (TEXTLESS_TAGS.has(tagOf(element)) || isOption(element) || (isSelect(element) && isDropdown(element))) return false;
    return display !== 'block' || getPropertyValue(style, 'content-visibility') !== 'hidden';
  }

  /**
   * @param {Element} element
   * @param {Inherited} inner
   * @param {boolean} shown
   * @param {boolean} whollyInView
   */
  #visitChildren(element, inner, shown, whollyInView) {
    const closed = isClosedDetails(element);
    const showsText = shown && !closed && !inner.muted && !inner.transparent;
    const unclipped = whollyInView || inner.clip === EVERYWHERE;
    eachDrawnChild(element, (child) => {
      if (isElement(child)) {
        if (!closed || tagOf(child) === 'summary') this.#visitNext(child, inner);
      } else if (showsText && nodeTypeOf(child) === 3) {
        const text = nodeValueOf(child) ?? '';
        if (unclipped || !/\S/.test(text) || overlaps(textBox(child), inner.clip)) this.#then(() => this.#write(text, inner));
      }
    });
  }

  /**
   * @param {Element} element
   * @param {CSSStyleDeclaration} style
   * @param {Box & Area} box
   * @param {Inherited} around
   * @param {Inherited} inner
   * @param {boolean} clips
   * @returns {Reason | null}
   */
  #reasonToList(element, style, box, around, inner, clips) {
    const tag = tagOf(element);
    if (isWidget(element)) return tag === 'input' && faceOf(element) !== element ? null : 'widget';
    if (isFrame(element)) return 'frame';
    // An object that could not be loaded shows its children.
    if (tag === 'embed' || (tag === 'object' && !hasSize(textBox(element)))) return 'unread';
    if (clips && /auto|scroll/.test(style.overflow) && Object.values(outOfView(element)).some((pixels) => pixels > 1)) return 'pane';
    if (tag === 'body' || tag === 'html' || (isLabel(element) && element.control)) return null;
    if (around.inWidget) return null;
    if (inner.cursor !== around.cursor && POINTING_CURSORS.has(inner.cursor)) return 'pointer';
    if (around.delegates && (tag === 'li' || tag === 'tr')) return 'handler';
    if (LIST_TAGS.has(tag)) inner.delegates = around.delegates || hasClickHandler(element);
    else if (hasClickHandler(element) || (hasAttributes(element) && matchesCss(element, '[tabindex]:not([tabindex^="-"]), [draggable=true]'))) return 'handler';
    if (box.width <= ICON_SIZE && box.height <= ICON_SIZE && ICON_TAGS.has(tag) && !around.muted && around.owner?.reason !== 'icon') {
      const textless = tag === 'svg' || (!firstElementChildOf(element) && !/[^\s\p{S}\p{Co}]/u.test(textContentOf(element) ?? ''));
      if (textless && ACTION_WORDS.test(ownHint(element))) return 'icon';
    }
    const pictured = tag === 'img' ? attr(element, 'alt') : attr(element, 'role') === 'img' && attr(element, 'aria-label');
    return pictured && !inner.transparent && !around.muted ? 'image' : null;
  }

  /**
   * @param {Element} element
   * @param {Reason} reason
   * @param {Inherited} around
   * @param {Inherited} inner
   */
  #list(element, reason, around, inner) {
    this.#endLine();
    /** @type {Entry} */
    const entry = { element, reason, text: '', owner: around.owner, depth: around.depth, end: this.entries.length + 1, clip: inner.clip };
    this.entries.push(entry);
    inner.owner = entry;
    if (reason === 'widget') {
      // The items of a tree and the options of a list hold controls of their own.
      inner.inWidget = !isSelect(element) && attr(element, 'role') !== 'treeitem';
      inner.muted = false;
    }
    return entry;
  }

  /**
   * @param {Element} image
   * @param {Inherited} around
   * @param {Inherited} inner
   */
  #listAreas(image, around, inner) {
    for (const area of areasOf(image)) {
      const box = boxOf(area);
      if ((isWidget(area) || hasClickHandler(area)) && hasSize(box) && overlaps(box, inner.clip)) this.#list(area, 'widget', around, { ...inner });
    }
  }

  /**
   * A label's text is listed as its field's name, and a label stands in for a hidden checkbox.
   * @param {HTMLLabelElement} label
   * @param {boolean} inView
   * @param {Inherited} around
   * @param {Inherited} inner
   */
  #listLabelled(label, inView, around, inner) {
    const { control } = label;
    if (!control || !inView || !isField(control)) return;
    const face = faceOf(control);
    if (face === label) this.#list(control, 'widget', around, { ...inner });
    const box = getBoundingClientRect(face);
    const listed = hasSize(box) && overlaps(box, inner.clip) && isRendered(face);
    inner.muted = listed && !hasAttribute(control, 'aria-label') && !hasAttribute(control, 'aria-labelledby');
    inner.inWidget ||= listed;
  }
}
