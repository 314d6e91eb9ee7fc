// A client that holds the service to one reply for each request, by its deadline.
import { once } from 'node:events';
import { setTimeout as delay } from 'node:timers/promises';
import WebSocket from 'ws';

const LONGEST_DEAFNESS_MS = 2000;
/** For the reply's way back, on a busy machine and past a client that has stopped reading. */
const GRACE_MS = 5000 + LONGEST_DEAFNESS_MS;

/** Stands for the reply to a request whose connection was dropped. */
export const DROPPED = { ok: false, msg: 'the soak dropped the connection', data: { errorCode: 'DROPPED' } };

export class Line {
  #waiting = new Map();
  #lastRequest = 0;
  #socket;

  constructor(url, ledger) {
    Object.assign(this, { url, ledger });
    this.#connect();
  }

  #connect() {
    const socket = new WebSocket(this.url, { maxPayload: 0 });
    socket.on('message', (data) => this.#receive(JSON.parse(data)));
    socket.on('close', () => this.ledger.violate('the service closed a connection'));
    this.#socket = once(socket, 'open').then(() => socket);
    this.send(undefined, 'subscribe', { commandTimeoutMs: 30_000 });
  }

  #receive(message) {
    this.ledger.checkOwner(message);
    if (message.event) return;
    if (!this.#waiting.has(message.requestId)) this.ledger.violate(`a reply that nobody awaits: ${JSON.stringify(message).slice(0, 300)}`);
    this.#waiting.get(message.requestId)?.(message);
  }

  /** `ahead` is how many ms the commands before it in its task's queue may take. */
  async send(id, method, params, ahead = 0) {
    let socket;
    do socket = await this.#socket;
    while (socket.readyState !== WebSocket.OPEN);
    const requestId = ++this.#lastRequest;
    const answered = new Promise((resolve) => this.#waiting.set(requestId, resolve));
    const overdue = setTimeout(() => this.ledger.violate(`${id}: no reply to ${method} by its deadline`), ahead + params.commandTimeoutMs + GRACE_MS);
    socket.send(JSON.stringify({ requestId, id, method, params }));
    return answered.finally(() => (clearTimeout(overdue), this.#waiting.delete(requestId)));
  }

  async close() {
    (await this.#socket).removeAllListeners().terminate();
  }

  async drop() {
    const socket = await this.#socket;
    socket.removeAllListeners().terminate();
    this.#waiting.forEach((resolve) => resolve(DROPPED));
    this.#connect();
  }

  async stopReading() {
    const socket = await this.#socket;
    socket.pause();
    await delay(LONGEST_DEAFNESS_MS);
    socket.resume();
  }
}
