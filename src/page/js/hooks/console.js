// Turns console calls, uncaught errors and failed requests into short lines. Everything is bounded here, since one
// page's flood would otherwise stall every task in the browser.

const KEPT_LINES = 200;
const MAX_LINE = 4000;
const NATIVE_CALLS_A_SECOND = 50;
const PUSH_INTERVAL = 50;

const documentId = Math.random().toString(36).slice(2);
/** @type {{seq: number, level: string, text: string}[]} */
let lines = [];
let lineCount = 0;
let pushedCount = 0;
let pushScheduled = false;
let lastPush = -Infinity;

/** @param {any} value @param {number} depth @param {{left: number}} budget @returns {string} */
function describeValue(value, depth, budget) {
  budget.left--;
  if (typeof value === 'string') return depth ? stringifyJson(value.slice(0, MAX_LINE)) : value.slice(0, MAX_LINE + 1);
  if (typeof value === 'function') return `[Function ${value.name}]`;
  if (value === null || typeof value !== 'object') return String(value);
  if (value instanceof Error || value instanceof RegExp || value instanceof Date) return String(value);
  if (value instanceof Node) return `<${value.nodeName.toLowerCase()}${value instanceof Element && value.id ? `#${value.id}` : ''}>`;
  const listed = Array.isArray(value) || value instanceof Set || value instanceof Map || value instanceof Uint8Array;
  if (depth > 3) return listed ? '[…]' : '{…}';
  const parts = [];
  for (const item of listed ? /** @type {Iterable<any>} */ (value) : Object.keys(value)) {
    if (budget.left <= 0) {
      parts.push('…');
      break;
    }
    // Getters are not called, since they may change the page.
    const property = listed ? { value: item } : (Object.getOwnPropertyDescriptor(value, item) ?? {});
    const text = 'value' in property ? describeValue(property.value, depth + 1, budget) : '(getter)';
    parts.push(listed ? text : `${item}: ${text}`);
  }
  return listed ? `[${parts.join(', ')}]` : `{${parts.join(', ')}}`;
}

/** @param {unknown[]} values @returns {string} */
function formatLine(values) {
  const budget = { left: 200 };
  const describe = (/** @type {unknown} */ value) => {
    try {
      return describeValue(value, 0, budget);
    } catch {
      return '[unreadable]';
    }
  };
  const [first, ...rest] = values;
  const substitute = (/** @type {string} */ code) => {
    if (rest.length === 0) return code;
    const text = describe(rest.shift());
    return code === '%c' ? '' : text;
  };
  const head = values.length === 0 ? '' : describe(first);
  const line = [typeof first === 'string' ? head.replace(/%[sdifoOc]/g, substitute) : head, ...rest.slice(0, 50).map(describe)].join(' ');
  return line.length > MAX_LINE ? `${line.slice(0, MAX_LINE)}…` : line;
}

/** @param {string} level @param {unknown[]} values */
function record(level, values) {
  lines.push({ seq: ++lineCount, level, text: formatLine(values) });
  if (lines.length >= 2 * KEPT_LINES) lines = lines.slice(-KEPT_LINES);
  if (!send || pushScheduled) return;
  pushScheduled = true;
  if (now() - lastPush > PUSH_INTERVAL) apply(nativeThen, resolved, [pushLines]);
  else native.setTimeout(pushLines, PUSH_INTERVAL);
}

/** Sends a copy of the new lines, so that they outlive this document. The service drops those it gets twice. */
function pushLines() {
  const fresh = lines.slice(-KEPT_LINES).filter((line) => line.seq > pushedCount);
  pushScheduled = false;
  pushedCount = lineCount;
  lastPush = now();
  if (fresh.length > 0) send?.(toJson({ document: documentId, lines: fresh }));
}

function takeLines() {
  const batch = { document: documentId, lines: lines.slice(-KEPT_LINES) };
  lines = [];
  return batch;
}

/** @param {unknown} resource @param {string} cause */
function logFailedRequest(resource, cause) {
  record('error', ['Failed to load %s: %s', bareUrl(resource), cause]);
}

/** @param {string} url @param {number} status */
function logIfErrorStatus(url, status) {
  if (status >= 400) logFailedRequest(url, `status ${status}`);
}

/** @param {Promise<Response>} request @param {unknown} resource @returns {Promise<Response>} */
function logIfFailed(request, resource) {
  apply(nativeThen, request, [
    (/** @type {Response} */ response) => logIfErrorStatus(response.url, response.status),
    (/** @type {any} */ error) => error?.name !== 'AbortError' && logFailedRequest(resource, 'network error'),
  ]);
  return request;
}

/** @param {ErrorEvent} event */
function onError({ target, error, message }) {
  if (target instanceof Element) logFailedRequest(Reflect.get(target, 'src') || Reflect.get(target, 'href'), `<${target.localName}>`);
  else record('pageerror', [error ?? message]);
}

/** @param {PromiseRejectionEvent} event */
function onRejection(event) {
  record('pageerror', ['Unhandled rejection:', event.reason]);
}

function hookConsole() {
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
function hookDialogs() {
  /** @type {object[]} */
  const shown = (globals[Symbol.for('tabwire.dialogs')] = []);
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
