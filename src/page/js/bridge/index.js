// Stands in for the hooks in an isolated world, so that a library is the same code in either.

import { answer } from '../shared/answer.js';
import { CONNECT_EVENT, openChannel, sendElement } from '../shared/channel.js';
import { listen, native, querySelectorAll } from '../shared/natives.js';
/** @import {Positions} from '../hooks/listeners.js' */

/** @type {Record<string, any>} */
const libraries = {};
/** @type {ReturnType<typeof openChannel>} */
let ask = () => undefined;

/** Says whether the hooks answer. A port dies with its document, which this realm may outlive. */
function connect() {
  if (ask('renew') === true) return true;
  const port = document.createElementNS('http://www.w3.org/1999/xhtml', 'span');
  ask = openChannel(port, 'isolated', { node: (handle) => libraries.dom?.node(handle) });
  sendElement(window, CONNECT_EVENT, port);
  return ask('renew') === true;
}

/** @type {(root: Node, positions: Positions) => Element[]} */
function elementsAt(root, { own, shadows }) {
  const all = querySelectorAll(root, '*');
  const inner = shadows.flatMap(([host, positions]) => {
    const shadowRoot = all[host]?.shadowRoot;
    return shadowRoot ? elementsAt(shadowRoot, positions) : [];
  });
  return own.map((position) => all[position]).concat(inner);
}

export const bridge = {
  libraries,
  native,
  listen,
  parse: JSON.parse,
  /** The hooks would not answer the bridge otherwise. */
  scriptsDisabled: false,
  /** @type {(call: () => unknown, maxChars: number) => Promise<string> | string} `~` if the hooks do not answer. */
  run: (call, maxChars) => (connect() ? answer(call, maxChars) : '~'),
  /** @type {(aim: {point: Point | null, guarded: boolean}) => {frameOrigin: Point | null}} */
  begin: (aim) => ask('begin', aim),
  /** @type {(request: object) => Promise<object>} */
  settle: (request) => ask('settle', request),
  /** @type {(on: boolean) => void} */
  setGuarded: (on) => ask('setGuarded', on),
  /** @type {(ruling: Ruling) => void} */
  rule: (ruling) => ask('rule', ruling),
  /** @type {() => void} */
  aimAtFocus: () => ask('aimAtFocus'),
  /** @type {() => void} */
  closeOtherGates: () => ask('closeOtherGates'),
  /** @type {(id: number) => void} A wire with an isolated world has a witness, and needs no trace. */
  leaveTrace: () => {},
  /** @type {() => Element | true | null} */
  takeAimedFocus: () => ask('takeAimedFocus'),
  /** @type {(editor: Element) => string | null} */
  copiedFrom: (editor) => ask('copiedFrom', editor),
  /** @type {(element: Element) => string | null} A custom element has its properties only in the page's world. */
  valueProperty: (element) => (element instanceof HTMLElement ? ask('valueProperty', element) : null),
  /** @type {() => boolean} */
  hasShadowHosts: () => ask('hasShadowHosts'),
  /** @type {() => object[]} */
  cspViolations: () => ask('cspViolations'),
  /** @returns {(element: Element) => boolean} One question for the whole document, since one for each element is slow. */
  clickHandlerTest() {
    const found = new Set(elementsAt(document, ask('clickHandlerPositions')));
    return (element) => found.has(element);
  },
};

Reflect.set(window, 'tabwire.hooks', bridge);
