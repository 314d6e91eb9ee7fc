// A small web app with a login, an upload, a report to download and a JSON API.
import { createHash, randomUUID } from 'node:crypto';
import { once } from 'node:events';
import http from 'node:http';
import https from 'node:https';
import { buffer } from 'node:stream/consumers';
import { after, before } from 'node:test';

export const PASSWORD = 'c0rrect h&rse "é"';
export const REPORT = 'item,total\r\nbolts,12\r\n';

const LOGIN = `<title>Sign in</title><form method=post action=/login>
  <label>User <input id=user name=user></label> <label>Password <input id=password name=password type=password></label>
  <button id=sign-in>Sign in</button></form>`;

const home = (user) => `<title>Home of ${user}</title>
  <input id=file type=file hidden multiple onchange="send(this.files)">
  <button id=attach onclick="file.click()">Attach</button>
  <a id=report href=/report>Report</a>
  <button id=orders onclick="fetch('/api/orders').then((r) => r.text()).then((text) => (out.textContent = text))">Orders</button>
  <p id=out></p>
  <script>
    if (location.search === '?welcome') localStorage.theme = 'dark';
    async function send(files) {
      for (const file of files) await fetch('/upload?name=' + encodeURIComponent(file.name), { method: 'POST', body: file });
      out.textContent = 'sent ' + files.length;
    }
  </script>`;

/** `tls` is `{key, cert}`. Requests in proxy form are answered too, so the app can stand in for a proxy. */
export async function startPortal({ tls } = {}) {
  const sessions = new Map();
  const portal = { requests: [], uploads: [] };

  async function handle(request, response) {
    const url = new URL(request.url, `http://${request.headers.host}`);
    const query = Object.fromEntries(url.searchParams);
    const body = await buffer(request).catch(() => Buffer.alloc(0));
    const { method, headers } = request;
    portal.requests.push({ method, headers, host: url.hostname, path: url.pathname, proxied: !request.url.startsWith('/') });
    const send = (status, content = '', extra = {}) =>
      response.writeHead(status, { 'content-type': 'text/html; charset=utf-8', ...extra }).end(content);
    const json = (value) => send(200, JSON.stringify(value), { 'content-type': 'application/json', 'access-control-allow-origin': '*' });
    const attachment = (name) => ({ 'content-type': query.type ?? 'text/csv', 'content-disposition': `attachment; filename="${name}"` });
    const user = sessions.get(/session=([\w-]+)/.exec(headers.cookie ?? '')?.[1]);

    switch (url.pathname) {
      case '/login': {
        const form = new URLSearchParams(body.toString());
        if (form.get('password') !== PASSWORD) return send(method === 'POST' ? 403 : 200, LOGIN);
        const session = randomUUID();
        sessions.set(session, form.get('user'));
        return send(303, '', { location: '/?welcome', 'set-cookie': [`session=${session}; HttpOnly`, 'seen=yes; Max-Age=3600'] });
      }
      case '/':
        return user ? send(200, home(user)) : send(302, '', { location: '/login' });
      case '/api/orders':
        return user ? json({ user, orders: [7, 9] }) : send(401, 'sign in');
      case '/report':
        return user ? send(200, REPORT, attachment('report.csv')) : send(401, 'sign in');
      case '/upload':
        portal.uploads.push({ user, name: query.name, type: headers['content-type'], sha256: sha256(body) });
        return json({ size: body.length });
      case '/page':
        return send(200, query.html ?? '<title>Page</title>', query.csp ? { 'content-security-policy': query.csp } : {});
      case '/file':
        response.writeHead(200, { ...attachment(query.name), 'content-length': 2048 }).write(query.text.padEnd(1024));
        return setTimeout(() => response.end(' '.repeat(1024)), Number(query.delay ?? 0));
      case '/echo':
        return json({ headers, body: body.toString() });
      case '/redirect':
        return send(302, '', { location: query.to });
      case '/guarded': {
        const [, encoded = ''] = (headers.authorization ?? '').split(' ');
        if (atob(encoded) === 'ann:open sesame') return send(200, '<title>Inside</title>', { 'cache-control': 'no-store' });
        return send(401, '<title>Outside</title>Outside', { 'www-authenticate': 'Basic realm="staging"' });
      }
      case '/reset':
        return request.socket.destroy();
      default:
        return send(404, 'Not found');
    }
  }

  const server = (tls ? https.createServer(tls, handle) : http.createServer(handle)).listen(0, '127.0.0.1');
  server.on('connect', (_, socket) => socket.destroy());
  await once(server, 'listening');
  const { port } = server.address();
  const origin = `${tls ? 'https' : 'http'}://127.0.0.1:${port}`;
  return Object.assign(portal, {
    port,
    origin,
    /** The same app on a second origin. */
    otherOrigin: origin.replace('127.0.0.1', 'localhost'),
    page: (html, base = origin) => `${base}/page?html=${encodeURIComponent(html)}`,
    stop: () => server.close().closeAllConnections(),
  });
}

/** Gives a suite's tests `world.portal`, and `world.visit`, which starts a task on one of its pages. */
export function usePortal(world) {
  before(async () => (world.portal = await startPortal()));
  after(() => world.portal.stop());
  world.visit = async (html = '<title>Page</title>', params = {}) => {
    const task = await world.start(params);
    await task.call('navigate', { url: world.portal.page(html), waitUntil: 'load' });
    return task;
  };
}

export async function logIn(task, portal, password = { text: PASSWORD }) {
  await task.call('navigate', { url: portal.origin });
  await task.call('input_text_by_selector', { selector: '#user', text: 'ann' });
  await task.call('input_text_by_selector', { selector: '#password', ...password });
  await task.call('click_element_by_selector', { selector: '#sign-in' });
}

export async function titleAt(task, url) {
  await task.call('navigate', { url });
  return (await task.call('get_title')).title;
}

/** The awaited value of an expression in the task's page. */
export const evaluate = async (task, body) => (await task.call('execute_js', { body })).result;

export const sha256 = (bytes) => createHash('sha256').update(bytes).digest('hex');
