// The floor: chromedriver or geckodriver called directly, with nothing in between.
import { once } from 'node:events';
import http from 'node:http';
import { json } from 'node:stream/consumers';
import { freePorts } from '../../tests/support/elsewhere/relay.js';
import { WebSocket } from 'ws';
import { startServer } from './child.js';
import { SANDBOX_ARGS, VIEWPORT, program } from './machine.js';

/**
 * @typedef {import('./scope.js').Scope} Scope
 * @typedef {(method: string, path: string, body?: object) => Promise<any>} Classic
 *
 * @typedef {object} BareDriver One window, and the least that each kind of command needs.
 * @property {(url: string) => Promise<unknown>} navigate Returns after the load event.
 * @property {() => Promise<unknown>} reload
 * @property {() => Promise<unknown>} back
 * @property {(expression: string) => Promise<any>} evaluate The value must be a primitive.
 * @property {() => Promise<string>} title
 * @property {() => Promise<string>} url
 * @property {(source: object) => Promise<unknown>} perform One input source with its actions.
 * @property {() => Promise<string>} capture Base64 PNG, by the fastest way that the driver has.
 * @property {() => Promise<string>} openWindow
 * @property {(handle: string) => Promise<unknown>} closeWindow
 */

const CHROME_ARGS = [
  '--headless=new',
  '--enable-features=CDPScreenshotNewSurface',
  '--disable-features=WebUIOmniboxPopup,WebUIOmniboxAimPopup,WebUIOmniboxFullPopup,Translate,OptimizationHints,MediaRouter,' +
    'AutofillServerCommunication,NetworkTimeServiceQuerying,HttpsUpgrades,PaintHolding',
  '--disable-background-networking',
  '--disable-component-update',
  '--disable-component-extensions-with-background-pages',
  '--disable-back-forward-cache',
  ...SANDBOX_ARGS,
];
const FAST_CAPTURE = { format: 'png', optimizeForSpeed: true };

/** @param {{x: number, y: number}} point */
export const clickAt = ({ x, y }) => ({
  type: 'pointer',
  id: 'mouse',
  actions: [
    { type: 'pointerMove', x, y, duration: 0 },
    { type: 'pointerDown', button: 0 },
    { type: 'pointerUp', button: 0 },
  ],
});

/** @param {Scope} scope @param {string} browser @returns {Promise<string>} the driver's URL */
export async function startDriver(scope, browser) {
  const [port] = await freePorts(1);
  if (browser === 'chrome') await startServer(scope, program('chromedriver'), [`--port=${port}`], /started successfully/);
  else await startServer(scope, program('geckodriver'), [`--port=${port}`, '--websocket-port=0'], /Listening on/);
  return `http://127.0.0.1:${port}`;
}

/** JSON over a kept-alive connection; `fetch` would add a millisecond of its own. @param {Scope} scope */
export function httpClient(scope) {
  const agent = new http.Agent({ keepAlive: true, noDelay: true });
  scope.defer(() => agent.destroy());
  /** @param {string} method @param {string} url @param {object} [body] @returns {Promise<any>} */
  return async (method, url, body) => {
    const request = http.request(url, { method, agent, headers: { 'content-type': 'application/json' } });
    const [response] = await once(request.end(body && JSON.stringify(body)), 'response');
    return json(response);
  };
}

/** @param {Classic} call @param {string} browser @returns {Promise<BareDriver>} */
async function overClassic(call, browser) {
  /** @param {string} script */
  const evaluate = (script) => call('POST', '/execute/sync', { script: `return ${script}`, args: [] });
  /** @param {string} cmd @param {object} params */
  const devtools = (cmd, params) => call('POST', '/goog/cdp/execute', { cmd, params });
  const home = await call('GET', '/window');
  if (browser === 'chrome') {
    await devtools('Emulation.setDeviceMetricsOverride', { ...VIEWPORT, deviceScaleFactor: 1, mobile: false });
  } else {
    const [width, height] = await evaluate('[outerWidth - innerWidth, outerHeight - innerHeight]');
    await call('POST', '/window/rect', { width: VIEWPORT.width + width, height: VIEWPORT.height + height });
  }
  return {
    evaluate,
    navigate: (url) => call('POST', '/url', { url }),
    reload: () => call('POST', '/refresh', {}),
    back: () => call('POST', '/back', {}),
    title: () => call('GET', '/title'),
    url: () => call('GET', '/url'),
    perform: (source) => call('POST', '/actions', { actions: [source] }),
    capture: async () =>
      browser === 'chrome' ? (await devtools('Page.captureScreenshot', FAST_CAPTURE)).data : call('GET', '/screenshot'),
    openWindow: async () => (await call('POST', '/window/new', { type: 'window' })).handle,
    async closeWindow(handle) {
      await call('POST', '/window', { handle });
      await call('DELETE', '/window');
      await call('POST', '/window', { handle: home });
    },
  };
}

/** @param {Scope} scope @param {string} url */
async function bidiClient(scope, url) {
  const socket = new WebSocket(url, { perMessageDeflate: false });
  await once(socket, 'open');
  scope.defer(() => socket.terminate());
  /** @type {Map<number, (reply: any) => void>} */
  const pending = new Map();
  let lastId = 0;
  socket.on('message', (frame) => {
    const reply = JSON.parse(String(frame));
    pending.get(reply.id)?.(reply);
    pending.delete(reply.id);
  });
  /** @param {string} method @param {object} params @returns {Promise<any>} */
  return (method, params) =>
    new Promise((resolve, reject) => {
      pending.set(++lastId, (reply) => (reply.error ? reject(new Error(`${method}: ${reply.message}`)) : resolve(reply.result)));
      socket.send(JSON.stringify({ id: lastId, method, params }));
    });
}

/** @param {Awaited<ReturnType<typeof bidiClient>>} send @param {string} browser @returns {Promise<BareDriver>} */
async function overBidi(send, browser) {
  const openWindow = async () => (await send('browsingContext.create', { type: 'window' })).context;
  const context = await openWindow();
  await send('browsingContext.setViewport', { context, viewport: VIEWPORT });
  const session = browser === 'chrome' && (await send('goog:cdp.getSession', { context })).session;
  /** @param {string} expression */
  const evaluate = async (expression) =>
    (await send('script.evaluate', { expression, target: { context }, awaitPromise: true })).result.value;
  return {
    evaluate,
    openWindow,
    navigate: (url) => send('browsingContext.navigate', { context, url, wait: 'complete' }),
    reload: () => send('browsingContext.reload', { context, wait: 'complete' }),
    async back() {
      const from = await evaluate('location.href');
      await send('browsingContext.traverseHistory', { context, delta: -1 });
      // Chrome answers before the page is there.
      while ((await evaluate('location.href').catch(() => from)) === from);
    },
    title: () => evaluate('document.title'),
    url: () => evaluate('location.href'),
    perform: (source) => send('input.performActions', { context, actions: [source] }),
    capture: async () =>
      session
        ? (await send('goog:cdp.sendCommand', { session, method: 'Page.captureScreenshot', params: FAST_CAPTURE })).result.data
        : (await send('browsingContext.captureScreenshot', { context })).data,
    closeWindow: (handle) => send('browsingContext.close', { context: handle }),
  };
}

/** Starts a driver and a headless session of its own. @param {Scope} scope @param {{browser: string, wire: string}} target */
export async function startBareDriver(scope, { browser, wire }) {
  const driver = await startDriver(scope, browser);
  const request = httpClient(scope);
  /** @param {string} prefix @returns {Classic} */
  const under = (prefix) => async (method, path, body) => {
    const { value } = await request(method, driver + prefix + path, body);
    if (value?.error) throw new Error(`${method} ${path}: ${value.message}`);
    return value;
  };
  const options =
    browser === 'chrome'
      ? { 'goog:chromeOptions': { binary: program('chrome'), args: CHROME_ARGS } }
      : { 'moz:firefoxOptions': { binary: program('firefox'), args: ['-headless'] } };
  const alwaysMatch = { ...options, ...(wire === 'bidi' && { webSocketUrl: true }) };
  const { sessionId, capabilities } = await under('')('POST', '/session', { capabilities: { alwaysMatch } });
  const call = under(`/session/${sessionId}`);
  scope.defer(() => call('DELETE', ''));
  return wire === 'bidi' ? overBidi(await bidiClient(scope, capabilities.webSocketUrl), browser) : overClassic(call, browser);
}

/** The bare driver that a target's sections share, on a page of the site. @param {import('./suite.js').Bench} bench @param {string} page */
export async function openBareDriver({ shared, target, site }, page) {
  const driver = await shared.once('bare driver', () => startBareDriver(shared, target));
  await driver.navigate(site + page);
  return driver;
}
