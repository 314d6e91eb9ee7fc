// TCP plumbing on loopback: published ports, added delay and cut links.
import { randomInt } from 'node:crypto';
import { once } from 'node:events';
import net from 'node:net';

function forward(from, to, delayMs) {
  const later = (step) => (delayMs > 0 ? setTimeout(step, delayMs) : step());
  from.on('data', (chunk) => later(() => to.write(chunk)));
  from.on('close', () => later(() => to.end()));
  from.on('error', () => {});
}

/**
 * Relays connections to `target` (options of `net.connect`), adding `roundTripMs` to each round trip.
 * `silence()` makes it a dead link: connections stay open and nothing passes.
 */
export async function startRelay(target, { listen = { host: '127.0.0.1', port: 0 }, roundTripMs = 0 } = {}) {
  const sockets = new Set();
  let silent = false;
  const server = net.createServer({ noDelay: true }, (client) => {
    const upstream = net.connect({ ...target, noDelay: true });
    forward(client, upstream, roundTripMs / 2);
    forward(upstream, client, roundTripMs / 2);
    for (const socket of [client, upstream]) {
      sockets.add(socket.on('close', () => sockets.delete(socket)));
      if (silent) socket.pause();
    }
  });
  await once(server.listen(listen), 'listening');
  const { port } = server.address();
  return {
    port,
    url: `http://127.0.0.1:${port}`,
    silence() {
      silent = true;
      for (const socket of sockets) socket.pause();
    },
    async stop() {
      server.close();
      for (const socket of sockets) socket.destroy();
    },
  };
}

/** A driver URL that leads to `url` over a link with `roundTripMs` of added delay. */
export function startDelayedLink(url, roundTripMs = 20) {
  return startRelay({ host: '127.0.0.1', port: Number(new URL(url).port) }, { roundTripMs });
}

/** Below the range that the system gives to outgoing connections, any of which could take a port meanwhile. */
const UNASSIGNED = { first: 20_000, count: 12_000 };

/** Distinct loopback ports that were free a moment ago, for programs that cannot pick their own. */
export async function freePorts(count) {
  const servers = [];
  while (servers.length < count) {
    const server = net.createServer().listen(UNASSIGNED.first + randomInt(UNASSIGNED.count), '127.0.0.1');
    await once(server, 'listening').then(() => servers.push(server), () => {});
  }
  const ports = servers.map((server) => server.address().port);
  await Promise.all(servers.map((server) => once(server.close(), 'close')));
  return ports;
}
