// A fixture web server with two origins. Any URL takes `?delay=MS`.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { setTimeout as delay } from 'node:timers/promises';

const BUILT_IN = {
  '/hang': () => {},
  '/ok': (_, response) => response.end('ok'),
  '/status': (_, response, query) => response.writeHead(Number(query.get('code')), { 'content-type': 'text/html' }).end(query.get('body') ?? ''),
  '/redirect': (_, response, query) => response.writeHead(302, { location: query.get('to') }).end(),
  '/download': (_, response) => response.writeHead(200, { 'content-disposition': 'attachment; filename="report.txt"' }).end('report'),
  '/events': (_, response) => {
    response.writeHead(200, { 'content-type': 'text/event-stream' });
    const timer = setInterval(() => response.write(`data: ${Date.now()}\n\n`), 20);
    response.on('close', () => clearInterval(timer));
  },
};

export async function startSite() {
  const routes = new Map(Object.entries(BUILT_IN));
  const requests = [];
  const server = createServer(async (request, response) => {
    const { pathname, searchParams } = new URL(request.url, 'http://site');
    requests.push(request.url);
    response.setHeader('cache-control', 'no-store');
    if (searchParams.has('delay')) await delay(Number(searchParams.get('delay')));
    (routes.get(pathname) ?? (() => response.writeHead(404).end('not found')))(request, response, searchParams);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = server.address();
  const site = {
    server,
    port,
    /** Two origins that are also different sites. */
    a: `http://127.0.0.1:${port}`,
    b: `http://localhost:${port}`,
    /** The path and query of every request so far. */
    requests,
    /** Serves `handler(request, response, query)` at a path, and gives its URL on origin A. */
    route(path, handler) {
      routes.set(path, handler);
      return site.a + path;
    },
    /** Serves a body at a fresh path, and gives its URL. */
    file(body, type, { origin = site.a, headers = {} } = {}) {
      const path = `/p${routes.size}`;
      site.route(path, (_, response) => response.writeHead(200, { 'content-type': type, ...headers }).end(body));
      return origin + path;
    },
    page: (html, options) => site.file(`<!doctype html>${html}`, 'text/html; charset=utf-8', options),
    close() {
      server.closeAllConnections();
      server.close();
    },
  };
  return site;
}
