// Finds the file input that an upload is for, and fills it where the browser cannot read the service's disk.

import { hooks, pageHooks } from '../shared/hooks.js';

/** @typedef {{multiple: boolean, disabled: boolean, connected: boolean}} InputState */

const { composedPath, dispatchEdits, matchesCss, queryDescendants, querySelectorAll, unlisten } = pageHooks.dom;

/** @type {HTMLInputElement | null} */
let input = null;
/** The bytes of each file so far. @type {Uint8Array<ArrayBuffer>[][]} */
let pieces = [];
/** Ends the watch for a file chooser. */
let disarm = () => {};
let wake = () => {};

/** @param {any} node @returns {node is HTMLInputElement} */
const isFileInput = (node) => node?.localName === 'input' && node.type === 'file';

/** @returns {InputState | null} */
const inputState = () => input && { multiple: input.multiple, disabled: matchesCss(input, ':disabled'), connected: input.isConnected };

/** @param {HTMLInputElement} opened */
function take(opened) {
  input = opened;
  wake();
}

/** @param {Event} click */
function stopChooser(click) {
  const [target] = composedPath(click);
  if (!isFileInput(target)) return;
  click.preventDefault();
  take(target);
}

/**
 * @param {any} owner
 * @param {string} name
 * @param {(call: () => unknown, self: HTMLInputElement) => unknown} around called in the method's place on a file input
 * @returns {() => void} what undoes it
 */
function divert(owner, name, around) {
  const original = owner[name];
  owner[name] = new Proxy(original, {
    apply: (_, self, args) => (isFileInput(self) ? around(() => original.apply(self, args), self) : original.apply(self, args)),
  });
  return () => (owner[name] = original);
}

hooks.libraries.upload = {
  /** @param {{handle: number}} request the input itself, its label, or an element with just one inside */
  choose({ handle }) {
    const element = /** @type {HTMLLabelElement | null} */ (pageHooks.node(handle));
    const css = 'input[type=file]';
    const inside = element ? [...queryDescendants(element, css), ...(element.shadowRoot ? querySelectorAll(element.shadowRoot, css) : [])] : [];
    input = [element, element?.control, inside.length === 1 && inside[0]].find(isFileInput) ?? null;
    return inputState();
  },

  /** @param {{timeout: number}} request how long to take any input that would open the chooser, in its place */
  arm({ timeout }) {
    disarm();
    input = null;
    // An input outside the document sends no click to the window.
    /** @type {Parameters<typeof divert>[2]} */
    const listening = (call, self) => {
      hooks.listen(self, 'click', stopChooser, {});
      try {
        return call();
      } finally {
        unlisten(self, 'click', stopChooser);
      }
    };
    const undo = [
      divert(HTMLElement.prototype, 'click', listening),
      divert(EventTarget.prototype, 'dispatchEvent', listening),
      divert(HTMLInputElement.prototype, 'showPicker', (_, self) => take(self)),
    ];
    hooks.listen(window, 'click', stopChooser, { capture: true });
    const timer = hooks.native.setTimeout(() => disarm(), timeout);
    disarm = () => {
      hooks.native.clearTimeout(timer);
      unlisten(window, 'click', stopChooser, true);
      for (const restore of undo.splice(0)) restore();
    };
  },

  /** @param {{slice: number}} request */
  async taken({ slice }) {
    if (!input) await new Promise((done) => hooks.native.setTimeout((wake = () => done(null)), slice));
    return inputState();
  },

  disarm: () => disarm(),

  /** Empties the input, since classic WebDriver adds to the files that it has. */
  emptied() {
    if (input) input.value = '';
    return input;
  },

  /** @param {{file: number, first: boolean, base64: string}} piece */
  receive({ file, first, base64 }) {
    if (first) pieces[file] = [];
    const text = atob(base64);
    const bytes = new Uint8Array(text.length);
    for (let index = 0; index < text.length; index++) bytes[index] = text.charCodeAt(index);
    pieces[file].push(bytes);
  },

  /** @param {{name: string, type: string}[]} files */
  deliver(files) {
    const transfer = new DataTransfer();
    for (const [index, { name, type }] of files.entries()) transfer.items.add(new File(pieces[index] ?? [], name, { type }));
    pieces = [];
    if (!input) throw new Error('the file input is gone');
    input.files = transfer.files;
    dispatchEdits(input);
  },
};
