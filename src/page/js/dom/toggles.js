// Checkboxes, radio buttons and switches.

import { framesDrawn } from './cache.js';
import { faceOf } from './controls.js';
import { mention } from './describe.js';
import { notReady } from './not-ready.js';
import { appoint } from './procedures.js';
import { checkedState, roleOf } from './roles.js';
import { reveal } from './scroll.js';
import { judgeOf } from './successor.js';

/** @param {Element} element */
export function toggleState(element) {
  const state = checkedState(element);
  return state === null ? notReady('notCheckable', mention(element)) : { state: String(state), radio: roleOf(element).endsWith('radio') };
}

/**
 * Reads a toggle that is about to be set, and appoints its judge.
 * @param {Element} element
 * @param {{wanted: boolean, scroll: boolean}} request
 * @returns {Promise<object | null>} Null if it had to be scrolled to, which may have given its element to another row.
 */
export async function watchToggle(element, { wanted, scroll }) {
  const toggle = toggleState(element);
  if ('outcome' in toggle) return toggle;
  if (scroll && toggle.state !== String(wanted) && reveal(faceOf(element), 'nearest')) return framesDrawn().then(() => null);
  const judge = judgeOf(element, (control) => {
    const state = checkedState(control);
    return state === wanted ? { value: wanted } : { failure: `did not keep the change; its checked state is ${state}`, data: { checked: state === true } };
  });
  return { ...toggle, ...appoint(judge) };
}
