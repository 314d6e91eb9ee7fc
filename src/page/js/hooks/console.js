// Turns console calls, uncaught errors and failed requests into short lines. Everything is bounded here, since one
// page's flood would otherwise stall every task in the browser.

import { toJson } from '../shared/answer.js';
import { native, whenSettled } from '../shared/natives.js';
import { takeCopied } from './clipboard.js';
import { bareUrl, formatLine } from './format.js';
import { nextMicrotask, now } from './schedule.js';
import { wrap } from './wrap.js';

const KEPT_LINES = 200;
const NATIVE_CALLS_A_SECOND = 50;
const PUSH_INTERVAL = 50;

export const documentId = Math.random().toString(36).slice(2);
/** @type {{seq: number, level: string, text: string, prompt?: string}[]} */
let lines = [];
let lineCount = 0;
let pushedCount = 0;
let pushScheduled = false;
let lastPush = -Infinity;

/** @param {string} level @param {unknown[]} values @param {string} [prompt] */
function record(level, values, prompt) {
  lines.push({ seq: ++lineCount, level, text: formatLine(values), prompt });
  if (lines.length >= 2 * KEPT_LINES) lines = lines.slice(-KEPT_LINES);
  if (!send || pushScheduled) return;
  pushScheduled = true;
  if (now() - lastPush > PUSH_INTERVAL) nextMicrotask(pushLines);
  else native.setTimeout(pushLines, PUSH_INTERVAL);
}

/** @param {string} kind @param {string} message of a dismissed prompt, which travels with the lines and is not logged */
export function recordPrompt(kind, message) {
  record('info', [message], kind);
}

/** Sends a copy of the new lines, so that they outlive this document. The service drops those it gets twice. */
export function pushLines() {
  const fresh = lines.slice(-KEPT_LINES).filter((line) => line.seq > pushedCount);
  pushScheduled = false;
  pushedCount = lineCount;
  lastPush = now();
  if (fresh.length > 0) send?.(toJson({ document: documentId, lines: fresh }));
}

export function takeLines() {
  const batch = { document: documentId, lines: lines.slice(-KEPT_LINES), copied: takeCopied() };
  lines = [];
  return batch;
}

/** @param {unknown} resource @param {string} cause */
export function logFailedRequest(resource, cause) {
  record('error', ['Failed to load %s: %s', bareUrl(resource), cause]);
}

/** @param {string} url @param {number} status */
export function logIfErrorStatus(url, status) {
  if (status >= 400) logFailedRequest(url, `status ${status}`);
}

/** @param {Promise<Response>} request @param {unknown} resource @returns {Promise<Response>} */
export function logIfFailed(request, resource) {
  const onFailure = (/** @type {any} */ error) => error?.name !== 'AbortError' && logFailedRequest(resource, 'network error');
  whenSettled(request, (response) => logIfErrorStatus(response.url, response.status), onFailure);
  return request;
}

/** @param {ErrorEvent} event */
export function onError({ target, error, message }) {
  if (target instanceof Element) logFailedRequest(Reflect.get(target, 'src') || Reflect.get(target, 'href'), `<${target.localName}>`);
  else record('pageerror', [error ?? message]);
}

/** @param {PromiseRejectionEvent} event */
export function onRejection(event) {
  record('pageerror', ['Unhandled rejection:', event.reason]);
}

/** @type {{directive: string, blockedUrl: string}[]} */
export const cspViolations = [];

/** @param {SecurityPolicyViolationEvent} event */
export function onViolation({ effectiveDirective, blockedURI }) {
  if (cspViolations.push({ directive: String(effectiveDirective), blockedUrl: bareUrl(blockedURI) }) > 200) cspViolations.shift();
}

export function hookConsole() {
  let second = 0;
  let nativeCalls = 0;
  /** @type {Record<string, string>} */
  const levelOf = { dir: 'log', table: 'log', assert: 'error' };
  for (const name of ['log', 'info', 'warn', 'error', 'debug', 'trace', ...Object.keys(levelOf)]) {
    wrap(console, name, (call, args) => {
      if (name === 'assert' && args[0]) return;
      record(levelOf[name] ?? name, name === 'assert' ? ['Assertion failed:', ...args.slice(1)] : args);
      if (now() - second > 1000) [second, nativeCalls] = [now(), 0];
      const small = args.every((value) => typeof value !== 'string' || value.length < 100_000);
      if (small && ++nativeCalls <= NATIVE_CALLS_A_SECOND) call(...args);
    });
  }
}

/** Classic WebDriver tells only a dialog's text, so its kind is noted here. */
export function hookDialogs() {
  /** @type {object[]} */
  const shown = [];
  Object.defineProperty(window, 'tabwire.dialogs', { value: shown });
  for (const type of ['alert', 'confirm', 'prompt']) {
    wrap(window, type, (call, args) => {
      // A lone surrogate would lose the driver's message, and the dialog would never be answered.
      const texts = args.map((value) => (typeof value === 'string' ? value.toWellFormed() : value));
      const [message = '', defaultValue = ''] = texts.map((text) => (typeof text === 'object' ? '' : String(text ?? '')));
      if (shown.push({ type, message, defaultValue: type === 'prompt' ? defaultValue : '' }) > 20) shown.shift();
      return call(...texts);
    });
  }
}
