// A driver as a provider hosts it: behind TLS, a path prefix and Basic auth, advertising a socket that is out of reach.
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { createServer } from 'node:https';
import net from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { driverStatus, ROOT_ARGS, startDaemon } from './daemon.js';
import { freePorts } from './relay.js';

export const PASSWORD = 'p@ss:w/rd=é';
const AUTHORIZATION = `Basic ${Buffer.from(`ada:${PASSWORD}`).toString('base64')}`;
const PREFIX = '/team/wd';

/** A bare chromedriver or geckodriver on loopback. */
export async function startDriver(browser) {
  const [port] = await freePorts(1);
  const folder = mkdtempSync(join(tmpdir(), 'tw-'));
  const [program, ...args] = browser === 'chrome' ? ['chromedriver'] : ['geckodriver', '--websocket-port=0'];
  const daemon = startDaemon(program, [`--port=${port}`, ...args], { HOME: folder, TMPDIR: folder });
  const url = `http://127.0.0.1:${port}`;
  await daemon.ready(() => driverStatus(url));
  return {
    url,
    folder,
    args: ['--driver', `${browser}=${url}`, ...ROOT_ARGS],
    async stop() {
      await daemon.stop();
      rmSync(folder, { recursive: true, force: true, maxRetries: 10 });
    },
  };
}

function makeCertificate(folder) {
  const [key, cert] = [join(folder, 'key.pem'), join(folder, 'cert.pem')];
  const request = 'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 1 -subj /CN=driver';
  const extensions = ['-addext', 'subjectAltName=IP:127.0.0.1', '-addext', 'basicConstraints=critical,CA:FALSE'];
  execFileSync('openssl', [...request.split(' '), ...extensions, '-keyout', key, '-out', cert], { stdio: 'pipe' });
  return { file: cert, key: readFileSync(key), cert: readFileSync(cert) };
}

/** Setting `refusesSockets` on the result makes it a provider without BiDi. */
export async function startHostedDriver(browser) {
  const driver = await startDriver(browser);
  const certificate = makeCertificate(driver.folder);
  const nowhere = net.createServer((socket) => socket.destroy());
  await once(nowhere.listen(0, '127.0.0.1'), 'listening');
  const sockets = new Map();
  const routeOf = ({ url, headers }) => headers.authorization === AUTHORIZATION && url.startsWith(`${PREFIX}/`) && url.slice(PREFIX.length);

  const server = createServer(certificate, async (request, response) => {
    const route = routeOf(request);
    if (!route) return response.writeHead(request.url.startsWith(PREFIX) ? 401 : 404).end(`<pre>${request.headers.authorization}`);
    const body = request.method === 'POST' ? await buffer(request) : undefined;
    const answer = await fetch(driver.url + route, { method: request.method, body }).catch(() => Response.json({}, { status: 502 }));
    const reply = await answer.json();
    if (route === '/session' && answer.ok) {
      hosted.requested.push(JSON.parse(body).capabilities.alwaysMatch);
      hosted.sessions.add(reply.value.sessionId);
      const { capabilities } = reply.value;
      if (capabilities.webSocketUrl) {
        const real = new URL(capabilities.webSocketUrl);
        sockets.set(real.pathname, real);
        capabilities.webSocketUrl = `wss://127.0.0.1:${nowhere.address().port}${real.pathname}`;
      }
    } else if (request.method === 'DELETE') hosted.sessions.delete(route.replace('/session/', ''));
    response.writeHead(answer.status, { 'content-type': 'application/json' }).end(JSON.stringify(reply));
  });
  server.on('upgrade', (request, client) => {
    const real = sockets.get(routeOf(request));
    client.on('error', () => {});
    if (!real || hosted.refusesSockets) return client.end('HTTP/1.1 404 Not Found\r\ncontent-length: 0\r\n\r\n');
    const headers = Object.entries({ ...request.headers, host: real.host }).map(([name, value]) => `${name}: ${value}\r\n`);
    const upstream = net.connect(real.port, '127.0.0.1').on('error', () => client.destroy());
    upstream.write(`GET ${real.pathname} HTTP/1.1\r\n${headers.join('')}\r\n`);
    client.pipe(upstream).pipe(client);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');

  const hosted = {
    driver,
    refusesSockets: false,
    /** The capabilities of each session so far, and the ids of those not yet deleted. */
    requested: [],
    sessions: new Set(),
    /** Makes the service trust the certificate. */
    env: { SSL_CERT_FILE: certificate.file },
    secrets: [PASSWORD, encodeURIComponent(PASSWORD), AUTHORIZATION.slice(6)],
    args({ password = PASSWORD, path = PREFIX } = {}) {
      return ['--driver', `${browser}=https://ada:${encodeURIComponent(password)}@127.0.0.1:${server.address().port}${path}`, ...ROOT_ARGS];
    },
    async stop() {
      server.close().closeAllConnections();
      nowhere.close();
      await driver.stop();
    },
  };
  return hosted;
}
