// Finds a control again after the page has redrawn it, or has given its element to another row.

import { tagOf } from '../shared/natives.js';
import { keepBest } from './choose.js';
import { nameOf } from './names.js';
import { shortened, tidy } from './strings.js';
import { attr, closestDrawn, selectAll } from './tree.js';

/** The text of the nearest thing around the element that has any, such as its row. */
function surroundings(/** @type {Element} */ element) {
  const around = closestDrawn(element, (ancestor) => /\S/.test(ancestor.textContent ?? ''));
  return shortened(tidy(around?.textContent?.slice(0, 1000) ?? ''), 200);
}

/** What a person would know the control by. */
const captionOf = (/** @type {Element | undefined} */ element) => element && (nameOf(element) || surroundings(element));

/** The text of the table row or list item, which tells apart controls of one name. */
const rowOf = (/** @type {Element} */ element) => surroundings(element.closest('tr, li, [role=row], [role=listitem]') ?? element);

export class Trail {
  #css;
  #peers;
  #position;
  #caption;
  #row;
  #neighbours;

  /** @param {Element} element */
  constructor(element) {
    this.original = element;
    const kind = ['type', 'role'].filter((name) => attr(element, name)).map((name) => `[${name}="${CSS.escape(attr(element, name))}"]`);
    this.#css = CSS.escape(tagOf(element)) + kind.join('');
    this.#peers = selectAll(this.#css);
    this.#position = this.#peers.indexOf(element);
    this.#caption = captionOf(element);
    this.#row = rowOf(element);
    this.#neighbours = this.#neighboursIn(this.#peers);
  }

  /** @param {Element[]} peers */
  #neighboursIn(peers) {
    return [peers[this.#position - 1], peers[this.#position + 1]].map(captionOf);
  }

  /** Whether there are fewer controls of its kind than there were, as when its row was removed and not redrawn. */
  get thinned() {
    return selectAll(this.#css).length < this.#peers.length;
  }

  /**
   * The element that now stands for the control.
   * @param {boolean} [renamed] Its own change may have given it another name, as "Mute" becomes "Unmute".
   * @returns {Element | null}
   */
  find(renamed = true) {
    const { original } = this;
    if (original.isConnected && captionOf(original) === this.#caption) return original;
    const peers = selectAll(this.#css);
    const sameCount = peers.length === this.#peers.length;
    const old = new Set(this.#peers);
    // A control that was there all along is another one, unless the page moves rows between its elements.
    let named = peers.filter((peer) => (original.isConnected || !old.has(peer)) && captionOf(peer) === this.#caption);
    const hasTwins = this.#neighbours.includes(this.#caption);
    if (hasTwins && !sameCount) named = named.filter((peer) => rowOf(peer) === this.#row);
    named = keepBest(named, (peer) => rowOf(peer) === this.#row);
    for (const name of ['value', 'name', 'id']) named = keepBest(named, (peer) => attr(peer, name) === attr(original, name));
    if (sameCount) named = keepBest(named, (peer) => peer === peers[this.#position]);
    if (named.length === 1 && (!original.isConnected || this.#neighbours.includes(captionOf(original)))) return named[0];
    if (!renamed) return null;
    if (original.isConnected) return this.#neighbours.includes(captionOf(original)) ? null : original;
    const inPlace = sameCount && this.#neighboursIn(peers).every((caption, side) => caption === this.#neighbours[side]);
    return inPlace && !old.has(peers[this.#position]) ? peers[this.#position] : null;
  }
}

/** @type {import('./procedures.js').Verdict} */
export const LOST = { failure: 'left the page before it showed the change', uncertain: true };

/**
 * A judge that reads whichever element stands for the control by then. A control that was removed is judged as it was
 * left, and one that goes after a good verdict keeps that verdict.
 * @template {Element} E
 * @param {E} control
 * @param {(control: E) => import('./procedures.js').Verdict} read
 * @returns {import('./procedures.js').Judge}
 */
export function judgeOf(control, read) {
  let trail = new Trail(control);
  /** @type {import('./procedures.js').Verdict} */
  let verdict = LOST;
  return (again) => {
    const found = /** @type {E | null} */ (trail.find(!again));
    if (found) {
      trail = new Trail(found);
      verdict = read(found);
    } else if (!again && trail.thinned && !control.isConnected && 'value' in read(control)) verdict = read(control);
    return verdict;
  };
}
