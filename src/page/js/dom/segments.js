// Setting a date or time field that is a group of spin buttons, one for each part.

import { focusedElement } from '../shared/elements.js';
import { takeFocus } from './fields.js';
import { nameOf } from './names.js';
import { notReady } from './not-ready.js';
import { press, reach, SETTLE } from './procedures.js';
import { isReadOnly } from './roles.js';
import { judgeOf, Trail } from './successor.js';
import { attr, encloses } from './tree.js';
/** @import {Moves, Procedure} from './procedures.js' */

/** In the order of entry: the year and the month decide which days there are. */
const UNITS = /** @type {const} */ (['year', 'month', 'day', 'hour', 'minute', 'second', 'dayPeriod']);
/** @typedef {typeof UNITS[number]} Unit */

const ISO = /^(?:(?<year>\d{4})-(?<month>\d\d)(?:-(?<day>\d\d))?)?(?:(?:^|[T ])(?<hour>\d\d):(?<minute>\d\d)(?::(?<second>\d\d))?)?$/;

/** @type {(group: Element) => Element[]} */
export const segmentsOf = (group) => [...group.querySelectorAll('[role=spinbutton]')];

/** @type {(segment: Element) => string} */
const textIn = (segment) => (Reflect.get(segment, 'value') ?? segment.textContent ?? '').replace(/[\p{Cf}\s]/gu, '');

/** A segment's number, which it may show as a name or in other digits. NaN while it shows a placeholder. */
const numberIn = (/** @type {Element} */ segment) => (/^\d+$/.test(textIn(segment)) ? Number(textIn(segment)) : parseFloat(attr(segment, 'aria-valuenow')));

/**
 * Which part of a date each segment is, by its name in the page's language or in English, or else by its range.
 * @param {Element[]} segments
 * @returns {Map<Unit, Element>}
 */
function unitsOf(segments) {
  const languages = [segments[0].closest('[lang]')?.getAttribute('lang') ?? '', navigator.language, 'en'].filter((tag) => /^[a-z]{2,3}(-[a-z]{2})?$/i.test(tag));
  const dictionaries = languages.map((tag) => new Intl.DisplayNames(tag, { type: 'dateTimeField' }));
  /** @type {Map<Unit, Element>} */
  const units = new Map();
  for (const segment of segments) {
    const name = (attr(segment, 'aria-label') || nameOf(segment)).toLowerCase();
    const max = Number(attr(segment, 'aria-valuemax'));
    const byName = UNITS.filter((unit) => dictionaries.some((words) => name.startsWith(String(words.of(unit)).toLowerCase())));
    /** @type {[boolean, Unit][]} */
    const ranges = [[max > 999, 'year'], [max >= 28 && max <= 31, 'day'], [max === 12, 'month'], [max > 10 && max < 25, 'hour'], [max === 59, 'minute'], [max === 59, 'second'], [units.has('hour'), 'dayPeriod']];
    const unit = [...byName, ...ranges.filter(([fits]) => fits).map(([, each]) => each)].find((each) => !units.has(each));
    if (unit) units.set(unit, segment);
  }
  return units;
}

/**
 * What each segment is to hold, by its position.
 * @param {Element[]} segments
 * @param {string} text
 * @returns {Map<number, string> | NotReady}
 */
function partsFor(segments, text) {
  if (text === '') return new Map(segments.map((_, position) => [position, '']));
  const units = unitsOf(segments);
  const iso = ISO.exec(text)?.groups;
  if (iso && units.size === segments.length) {
    /** @type {Partial<Record<Unit, string>>} */
    const parts = { ...iso, second: iso.second ?? (units.has('second') && iso.hour ? '00' : undefined) };
    if (units.has('dayPeriod') && iso.hour) Object.assign(parts, { hour: String(Number(iso.hour) % 12 || 12).padStart(2, '0'), dayPeriod: Number(iso.hour) < 12 ? 'AM' : 'PM' });
    const given = UNITS.filter((unit) => parts[unit] !== undefined);
    if (given.length === units.size && given.every((unit) => units.has(unit))) return new Map(given.map((unit) => [segments.indexOf(units.get(unit) ?? segments[0]), parts[unit] ?? '']));
  }
  const shown = (!iso && text.match(/\d+|\p{L}+/gu)) || [];
  if (shown.length === segments.length) {
    const order = [...new Set([...UNITS.flatMap((unit) => units.get(unit) ?? []), ...segments])].map((segment) => segments.indexOf(segment));
    return new Map(order.map((position) => [position, shown[position]]));
  }
  const example = [units.has('year') && (units.has('day') ? '2031-12-25' : '2031-12'), units.has('hour') && '13:45'].filter(Boolean).join('T');
  return notReady('badValue', `it takes ${example ? `a value such as ${example}, or ` : ''}its ${segments.length} parts in the order shown`);
}

/** @type {(segment: Element | undefined, part: string) => boolean} */
function holds(segment, part) {
  if (!segment) return false;
  if (part === '') return !/\d/.test(textIn(segment));
  return /^\d+$/.test(part) ? numberIn(segment) === Number(part) : textIn(segment).replaceAll('.', '').toLowerCase() === part.toLowerCase();
}

/**
 * @param {Element} original
 * @param {string} text
 * @returns {Procedure}
 */
export function setSegments(original, text) {
  const trail = new Trail(original);
  const segments = () => segmentsOf(trail.find() ?? original);
  const parts = partsFor(segments(), text.trim());

  /** @returns {Moves} */
  async function* moves() {
    if (!(parts instanceof Map)) return void (yield parts);
    while (segments().every(isReadOnly)) yield notReady('readOnly');
    yield reach(segments()[0]);
    // A day that the month on the way did not have may have changed another part.
    for (const [position, part] of [...parts, ...parts]) {
      const segment = segments()[position];
      if (!segment || holds(segment, part)) continue;
      const refused = takeFocus(segment);
      if (refused) yield refused;
      // The field takes the focus for itself first, and may then hand it to another segment.
      yield SETTLE;
      if (!encloses(segment, focusedElement()) && takeFocus(segment)) break;
      if (part === '') yield press('Backspace', textIn(segment).length);
      else yield { kind: 'type', text: /^\d/.test(part) ? part : part[0] };
    }
    const focused = focusedElement();
    if (!(focused instanceof HTMLElement) || !encloses(trail.find() ?? original, focused)) return;
    focused.blur();
    yield SETTLE;
  }

  const judge = judgeOf(original, (group) => {
    const now = segmentsOf(group);
    if (parts instanceof Map && [...parts].every(([position, part]) => holds(now[position], part))) return { value: text };
    const value = now.map(textIn).join(' ');
    return { failure: `did not keep the value; its parts read "${value}"`, data: { value } };
  });
  return { moves: moves(), judge };
}
