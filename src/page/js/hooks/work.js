// Hooks each way in which a page starts work that ends later.

import { apply, listen, whenSettled } from '../shared/natives.js';
import { carry, currentCause, endWork, enter, resume, sources, startRepeatable, startWork } from './causes.js';
import { logFailedRequest, logIfErrorStatus, logIfFailed } from './console.js';
import { bareUrl } from './format.js';
import { now } from './schedule.js';
import { beginRequest, endRequest, inFlightUntil } from './traffic.js';
import { ignoringErrors, wrap, wrapConstructor } from './wrap.js';
/** @import {Work} from './causes.js' */

const globals = /** @type {any} */ (window);

const MAX_AWAITED_TIMER = 1000;
/** How long the DOM must be still after work whose end cannot be seen. */
export const STILL_TIME = 300;

/**
 * @param {string} name
 * @param {string[]} cancellers
 * @param {(args: any[]) => Work | null} start
 */
function hookScheduler(name, cancellers, start) {
  /** @type {Map<number, Work>} */
  const scheduled = new Map();
  wrap(window, name, (call, args) => {
    const [callback, ...rest] = args;
    if (typeof callback !== 'function') return call(...args);
    const work = start(rest);
    /** @this {unknown} @param {unknown[]} passed */
    function run(...passed) {
      if (work) ignoringErrors(() => scheduled.delete(id));
      resume(work);
      return apply(callback, this, passed);
    }
    const id = call(run, ...rest);
    if (work) scheduled.set(id, work);
    return id;
  });
  for (const canceller of cancellers) {
    wrap(window, canceller, (call, args) => {
      endWork(scheduled.get(args[0]));
      scheduled.delete(args[0]);
      return call(...args);
    });
  }
}

/** @param {any} owner @param {string[]} names @param {string} label */
function hookPromises(owner, names, label) {
  for (const name of names) wrap(owner, name, (call, args) => carry(call(...args), startWork(label)));
}

/** @template {EventTarget} T @param {T} source @param {string} label @param {string[]} endings @returns {T} */
function awaitEvents(source, label, endings) {
  const work = startWork(label);
  sources.set(source, work);
  for (const type of endings) listen(source, type, () => endWork(work), { once: true });
  return source;
}

/** @param {object} channel an object whose answer, if one comes, belongs to the sender's cause */
function sentUnseen(channel) {
  const cause = currentCause();
  if (!cause) return;
  sources.set(channel, cause);
  cause.action.lastUnseen = now();
  cause.action.workCount++;
}

/** @param {unknown} given @returns {Work | null} */
function startTimer(given) {
  const delay = typeof given === 'object' ? 0 : Number(given) || 0;
  return delay > MAX_AWAITED_TIMER ? null : startRepeatable(`timer of ${delay} ms`, delay);
}

export function hookTimers() {
  hookScheduler('setTimeout', ['clearTimeout', 'clearInterval'], ([delay]) => startTimer(delay));
  hookScheduler('setInterval', [], () => null);
  hookScheduler('requestAnimationFrame', ['cancelAnimationFrame'], () => startRepeatable('animation frame', 16));
  hookScheduler('requestIdleCallback', ['cancelIdleCallback'], () => startRepeatable('idle callback', 16));
  hookPromises(globals.Scheduler?.prototype, ['yield'], 'scheduler task');
  wrap(globals.Scheduler?.prototype, 'postTask', (call, [callback, ...rest]) => {
    const work = startTimer(rest[0]?.delay);
    return carry(call(typeof callback === 'function' ? () => (enter(work), callback()) : callback, ...rest), work);
  });
}

export function hookRequests() {
  wrap(window, 'fetch', (call, args) => {
    const response = inFlightUntil(logIfFailed(call(...args), args[0]), args[0]);
    return carry(response, startWork(`request ${bareUrl(args[0])}`));
  });
  for (const name of ['arrayBuffer', 'blob', 'bytes', 'formData', 'json', 'text']) {
    wrap(Response.prototype, name, (call, args, response) => carry(inFlightUntil(call(...args), response), startWork('request body')));
  }
  wrap(ReadableStreamDefaultReader.prototype, 'read', (call, args) => carry(call(...args), currentCause()));
  /** @type {WeakMap<XMLHttpRequest, unknown>} */
  const urls = new WeakMap();
  wrap(XMLHttpRequest.prototype, 'open', (call, args, request) => {
    if (!urls.has(request)) {
      listen(request, 'load', () => logIfErrorStatus(request.responseURL, request.status));
      listen(request, 'error', () => logFailedRequest(urls.get(request), 'network error'));
      listen(request, 'loadend', () => request.readyState === request.OPENED || endRequest(request));
    }
    // Opening again aborts the earlier request without an event.
    endRequest(request);
    endWork(sources.get(request));
    urls.set(request, args[1]);
    return call(...args);
  });
  wrap(XMLHttpRequest.prototype, 'send', (call, args, request) => {
    call(...args);
    const synchronous = request.readyState === request.DONE;
    if (synchronous) return;
    beginRequest(request, urls.get(request));
    awaitEvents(request, `request ${bareUrl(urls.get(request))}`, ['loadend']);
  });
}

export function hookMessages() {
  /** @type {WeakMap<MessagePort, (Work | null)[]>} What each port has sent that its peer has not yet got. */
  const outboxes = new WeakMap();
  wrapConstructor(window, 'MessageChannel', ({ port1, port2 }) => {
    for (const [port, peer] of [[port1, port2], [port2, port1]]) {
      outboxes.set(port, []);
      listen(peer, 'message', () => {
        const work = outboxes.get(port)?.shift() ?? null;
        sources.set(peer, work);
        endWork(work);
      });
    }
  });
  wrap(MessagePort.prototype, 'postMessage', (call, args, port) => {
    call(...args);
    const outbox = outboxes.get(port);
    // A peer that has moved to a worker or a frame never gets the message here.
    if (outbox && outbox.length < 1000) outbox.push(startWork('scheduler task', currentCause(), STILL_TIME));
    else sentUnseen(port);
  });
  const senders = { postMessage: ['Worker', 'ServiceWorker', 'BroadcastChannel'], send: ['WebSocket', 'RTCDataChannel'] };
  for (const [name, types] of Object.entries(senders)) {
    for (const type of types) wrap(globals[type]?.prototype, name, (call, args, channel) => (call(...args), sentUnseen(channel)));
  }
  wrapConstructor(window, 'WebSocket', sentUnseen);
  wrapConstructor(window, 'Worker', sentUnseen);
}

export function hookStorageAndMedia() {
  const cryptography = ['decrypt', 'deriveBits', 'deriveKey', 'digest', 'encrypt', 'generateKey', 'importKey', 'sign', 'verify'];
  hookPromises(globals.SubtleCrypto?.prototype, cryptography, 'cryptography');
  hookPromises(Blob.prototype, ['arrayBuffer', 'bytes', 'text'], 'file read');
  hookPromises(HTMLImageElement.prototype, ['decode'], 'image decoding');
  hookPromises(window, ['createImageBitmap'], 'image decoding');
  for (const name of ['readAsArrayBuffer', 'readAsDataURL', 'readAsText']) {
    wrap(FileReader.prototype, name, (call, args, reader) => void (call(...args), awaitEvents(reader, 'file read', ['loadend'])));
  }
  wrap(IDBFactory.prototype, 'open', (call, args) => awaitEvents(call(...args), 'IndexedDB', ['success', 'error', 'blocked']));
  wrap(IDBDatabase.prototype, 'transaction', (call, args) => awaitEvents(call(...args), 'IndexedDB', ['complete', 'abort']));
  wrap(Document.prototype, 'startViewTransition', (call, args) => {
    const transition = call(...args);
    const work = startWork('view transition');
    whenSettled(transition.finished, () => endWork(work), () => endWork(work));
    return transition;
  });
}
