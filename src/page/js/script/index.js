// The functions that the service calls.

import { hooks } from '../shared/hooks.js';
import { activity } from './activity.js';
import { describeError, toPlain } from './values.js';

/** @typedef {(vars: object) => Promise<unknown>} Script */

/** @type {Set<number>} The runs that the service has announced to this document: the task's, and a person's beside it. */
const expected = new Set();

/**
 * Firefox's classic driver compiles in a sandbox, which lacks the page's top-level `let`s and has built-ins of its own.
 * @param {Script} script
 * @returns {Script}
 */
function inPageRealm(script) {
  if (script instanceof window.Function) return script;
  try {
    return window.eval(`(${script})`);
  } catch {
    return script;
  }
}

/**
 * @param {{vars: object, call: boolean, truth: boolean, ticket: number | null}} request `call` calls a value that is a function
 * @param {Script} script
 */
async function run({ vars, call, truth, ticket }, script) {
  if (ticket !== null && !expected.delete(ticket)) return null;
  const url = location.href;
  try {
    let value = await inPageRealm(script)(vars);
    if (call && typeof value === 'function') value = await value();
    return { url, value: truth ? Boolean(value) : toPlain(value) };
  } catch (error) {
    return { url, thrown: describeError(error) };
  }
}

hooks.libraries.script = {
  run,
  expect: (/** @type {number} */ ticket) => void expected.add(ticket),
  activity,
  progress: () => ({ url: location.href, parsing: document.readyState === 'loading' }),
  ignore() {},
};
