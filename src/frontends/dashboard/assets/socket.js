// The page's one connection to the service. It reconnects by itself, and keeps the token for the life of the tab.

const TOKEN_KEY = 'tabwire.token';
const MAX_RETRY_MS = 5000;

/** @type {Map<string, ((id: string, data: any) => void)[]>} */
const listeners = new Map();
/** @type {Map<number, (reply: any) => void>} */
const awaited = new Map();
/** @type {WebSocket | undefined} */
let socket;
let lastRequestId = 0;
let retryMs = 250;

/**
 * Hears one of the protocol's events, or the connection's own `open`, `lost` and `unauthorized`.
 * @param {string} event
 * @param {(id: string, data: any) => void} listener
 */
export function on(event, listener) {
  listeners.set(event, [...(listeners.get(event) ?? []), listener]);
}

/** @param {string} event @param {string} [id] @param {unknown} [data] */
function emit(event, id = '', data = {}) {
  for (const listener of listeners.get(event) ?? []) listener(id, data);
}

/**
 * @param {string} method
 * @param {string} [id]
 * @param {unknown} [params]
 * @returns {Promise<{ok: boolean, id?: string, msg?: string, data?: any}>} the whole reply, failed or not
 */
export function send(method, id, params) {
  return new Promise((resolve) => {
    if (socket?.readyState !== WebSocket.OPEN) return resolve({ ok: false, msg: 'The service is not connected.' });
    awaited.set(++lastRequestId, resolve);
    socket.send(JSON.stringify({ requestId: lastRequestId, id, method, params }));
  });
}

/**
 * @param {string} method
 * @param {string} [id]
 * @param {unknown} [params]
 * @returns {Promise<any>} the reply's data; a failure rejects
 */
export async function call(method, id, params) {
  const reply = await send(method, id, params);
  if (!reply.ok) throw new Error(reply.msg, { cause: reply.data?.errorCode });
  return reply.data;
}

/** @param {string} token */
export function rememberToken(token) {
  sessionStorage.setItem(TOKEN_KEY, token);
}

/** Firefox closes the socket of a page that is being left, which is no failure to report. */
let leaving = false;
addEventListener('beforeunload', () => (leaving = true));

export function connect() {
  const url = new URL('ws', location.href);
  const token = sessionStorage.getItem(TOKEN_KEY);
  if (token) url.searchParams.set('token', token);
  socket = new WebSocket(url.href.replace(/^http/, 'ws'));
  socket.onopen = () => {
    retryMs = 250;
    emit('open');
  };
  socket.onmessage = ({ data }) => {
    const message = JSON.parse(data);
    if (message.event) return emit(message.event, message.id, message.data);
    awaited.get(message.requestId)?.(message);
    awaited.delete(message.requestId);
  };
  socket.onclose = async () => {
    if (!leaving) for (const resolve of awaited.values()) resolve({ ok: false, msg: 'The connection was lost; the command may have run.' });
    awaited.clear();
    leaving = false;
    emit('lost');
    // A WebSocket does not tell why it was refused, but a plain request to its URL does.
    const refusal = await fetch(url).catch(() => undefined);
    if (refusal?.status === 401) return emit('unauthorized', '', { tried: Boolean(token) });
    setTimeout(connect, retryMs);
    retryMs = Math.min(retryMs * 2, MAX_RETRY_MS);
  };
}
