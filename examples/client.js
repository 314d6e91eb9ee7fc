// Opens a page, reads it and saves a screenshot.
// Run `tabwire serve` and `npm install ws`, then: node client.js URL [BROWSER]
import { once } from 'node:events';
import { writeFile } from 'node:fs/promises';
import WebSocket from 'ws';

const [url, browser = 'auto'] = process.argv.slice(2);
const id = `node-${process.pid}`;
const socket = new WebSocket(process.env.TABWIRE_WS ?? 'ws://127.0.0.1:10049/ws');
await once(socket, 'open');

/** @type {Map<number, (reply: any) => void>} */
const waiting = new Map();
let sent = 0;
socket.on('message', (frame) => {
  const reply = JSON.parse(String(frame));
  waiting.get(reply.requestId)?.(reply);
  waiting.delete(reply.requestId);
});

/**
 * @param {string} method
 * @param {object} params
 */
async function call(method, params = {}) {
  const requestId = ++sent;
  socket.send(JSON.stringify({ requestId, id, method, params }));
  const reply = await new Promise((resolve) => waiting.set(requestId, resolve));
  if (!reply.ok) throw new Error(`${reply.data.errorCode}: ${reply.msg}`);
  return reply.data;
}

await call('start', { browser, headless: true, isolated: true });
try {
  // A task runs its commands in the order sent, so they need not wait for each other's replies.
  const [, { title }, { text }, picture] = await Promise.all([
    call('navigate', { url }),
    call('get_title'),
    call('get_browser_state'),
    call('screenshot', { format: 'png', inline: true }),
  ]);
  console.log(`${title}\n${text}`);
  await writeFile('page.png', Buffer.from(picture.base64, 'base64'));
} finally {
  await call('close');
  socket.close();
}
