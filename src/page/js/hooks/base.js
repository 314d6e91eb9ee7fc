// What every hook needs: the browser's own functions, and a way to wrap them that keeps their names and lengths.

const globals = /** @type {any} */ (window);
const { apply } = Reflect;
const { parse: parseJson, stringify: stringifyJson } = JSON;
const NativePromise = Promise;
const nativeThen = Promise.prototype.then;
const nativeListen = EventTarget.prototype.addEventListener;
const nativeUnlisten = EventTarget.prototype.removeEventListener;
const nativePost = MessagePort.prototype.postMessage;
const now = performance.now.bind(performance);
const native = {
  setTimeout: window.setTimeout.bind(window),
  clearTimeout: window.clearTimeout.bind(window),
  requestAnimationFrame: window.requestAnimationFrame.bind(window),
};

/**
 * Replaces a method, if this browser has it.
 * @param {any} owner
 * @param {string} name
 * @param {(call: (...args: any[]) => any, args: any[], self: any) => any} around
 */
function wrap(owner, name, around) {
  if (typeof owner?.[name] !== 'function') return;
  owner[name] = new Proxy(owner[name], {
    apply: (original, self, args) => around((...passed) => apply(original, self, passed), args, self),
  });
}

/** @param {string} name @param {(made: any) => void} onMade */
function wrapConstructor(name, onMade) {
  globals[name] = globals[name].prototype.constructor = new Proxy(globals[name], {
    construct(original, args, target) {
      const made = Reflect.construct(original, args, target);
      onMade(made);
      return /** @type {object} */ (made);
    },
  });
}

/**
 * @param {EventTarget} target
 * @param {string} type
 * @param {(event: any) => void} listener
 * @param {AddEventListenerOptions} [options]
 */
function listen(target, type, listener, options = { capture: true, passive: true }) {
  apply(nativeListen, target, [type, listener, options]);
}

/** @type {(() => void)[]} */
const taskQueue = [];
const taskChannel = new MessageChannel();
listen(taskChannel.port1, 'message', () => taskQueue.shift()?.());
taskChannel.port1.start();

/** @returns {Promise<void>} resolved once the tasks that are already queued have run */
function nextTask() {
  return new NativePromise((done) => {
    taskQueue.push(done);
    apply(nativePost, taskChannel.port2, [null]);
  });
}

/** @returns {Promise<void>} resolved in the next frame; a hidden page has no frames */
function nextFrame() {
  return new NativePromise((done) => {
    native.requestAnimationFrame(() => done());
    native.setTimeout(done, document.hidden ? 0 : 250);
  });
}

/** @returns {Element | null} the focused element, looking into open shadow roots */
function focusedElement() {
  let element = document.activeElement;
  while (element?.shadowRoot?.activeElement) element = element.shadowRoot.activeElement;
  return element;
}

/** @param {Node} node @returns {Element | null} */
function parentOf(node) {
  return node.parentElement ?? /** @type {ShadowRoot | null} */ (node.parentNode)?.host ?? null;
}

/** @param {any} resource a URL, request or response @returns {string} its URL without the query, which may be secret */
function bareUrl(resource) {
  return String(resource?.url ?? resource).split('?')[0].slice(0, 200);
}
