#!/usr/bin/env node
// Stands in for chromedriver or geckodriver: it runs the real one behind a relay, whose connections SIGUSR2 cuts.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import net from 'node:net';
import { createInterface } from 'node:readline';

const args = process.argv.slice(2);
const engine = args.includes('--websocket-port') ? 'firefox' : 'chrome';
const driver = spawn(engine === 'chrome' ? 'chromedriver' : 'geckodriver', args, { stdio: ['ignore', 'pipe', 'inherit'] });
driver.on('exit', () => process.exit(1));
const port = await new Promise((resolve) => {
  createInterface(driver.stdout).on('line', (line) => /(?:successfully on port |Listening on 127.0.0.1:)(\d+)/.test(line) && resolve(RegExp.$1));
});

let bidiPort = port;
const sockets = new Set();
const edited = (chunk, pattern, replacement) => Buffer.from(chunk.toString('latin1').replace(pattern, replacement), 'latin1');

/** Tells the soak of a new session, and leads its BiDi through the relay. */
function noteSession(chunk) {
  const field = (name) => new RegExp(`"${name}":"([^"]+)`).exec(chunk)?.[1];
  const facts = { engine, port, relay: process.pid, driver: driver.pid, session: field('sessionId'), debuggerAddress: field('debuggerAddress') };
  writeFileSync(`${process.env.TMPDIR}/soak.json`, JSON.stringify(facts));
  return edited(chunk, /(?<="webSocketUrl":"ws:\/\/[^:]+:)\d+/, (real) => ((bidiPort = real), relay.address().port));
}

const relay = net.createServer({ noDelay: true }, (client) => {
  client.on('error', () => {});
  client.once('data', (first) => {
    const isBidi = /^upgrade: websocket/im.test(first);
    const target = isBidi ? bidiPort : port;
    const upstream = net.connect({ host: '127.0.0.1', port: target, noDelay: true }).on('error', () => {});
    // geckodriver wants its own port in `Host`.
    const forward = (chunk) => upstream.write(edited(chunk, /(?<=^host: [^:]+:)\d+/im, target));
    forward(first);
    client.on('data', isBidi ? (chunk) => upstream.write(chunk) : forward);
    upstream.on('data', (chunk) => client.write(!isBidi && chunk.includes('"capabilities":') ? noteSession(chunk) : chunk));
    for (const [one, other] of [[client, upstream], [upstream, client]]) sockets.add(one.on('close', () => (sockets.delete(one), other.end())));
  });
});
await once(relay.listen(0, '127.0.0.1'), 'listening');
process.on('SIGUSR2', () => sockets.forEach((socket) => socket.resetAndDestroy()));
console.log(`Listening on 127.0.0.1:${relay.address().port}`);
