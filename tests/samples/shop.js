// The site that the samples were stored from, and what they hold. It is reached as a proxy, so its origins have no random port.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { buffer } from 'node:stream/consumers';

export const [SHOP, HELP] = ['http://shop.test', 'http://help.test'];
export const STORAGE = { [SHOP]: { cart: '{"tea":2}', 'é "key"': '</script>😀', empty: '' }, [HELP]: { topic: 'returns' } };
const SESSION_COOKIES = ['session=s3ss10n; HttpOnly; SameSite=Strict', 'wide=a%20b; Domain=shop.test; SameSite=Lax', 'deep=1; Path=/account; SameSite=Lax'];
const LASTING_COOKIE = 'remember=yes; Max-Age=86400; SameSite=Lax';
export const ORDER = { name: '${NOT_A_VARIABLE} "é" 007', password: 'hunter2', plan: 'Pro', terms: 'on', width: '1000' };
export const REPORT = 'item,total\r\nthé,12\r\n';
export const UPLOAD = Buffer.from(Array.from({ length: 256 }, (_, byte) => byte));

const PAGES = {
  '/order': `<title>Order</title><form action=/ordered onsubmit="width.value = innerWidth"><input type=hidden name=width>
    <label>Name <input name=name></label> <label>Password <input name=password type=password></label>
    <label>Plan <select name=plan><option>Free<option>Pro</select></label> <label><input name=terms type=checkbox> Terms</label> <button>Send</button></form>`,
  '/ordered': '<title>Thanks</title>',
  '/files': `<input type=file multiple onchange="for (const file of files) fetch('/received?name=' + file.name, { method: 'POST', body: file })"> <a href=/report>Report</a>`,
};

export async function startShop() {
  const shop = { requests: [] };
  const server = createServer(async (request, response) => {
    const { origin, pathname, searchParams } = new URL(request.url, SHOP);
    const body = await buffer(request).catch(() => Buffer.alloc(0));
    const cookies = request.headers.cookie?.split('; ').sort() ?? [];
    shop.requests.push({ url: origin + pathname, query: Object.fromEntries(searchParams), cookies, body });
    if (pathname === '/report') return response.writeHead(200, { 'content-type': 'text/csv', 'content-disposition': 'attachment; filename=report.csv' }).end(REPORT);
    if (pathname === '/login') response.setHeader('set-cookie', [...SESSION_COOKIES, LASTING_COOKIE]);
    response.writeHead(200, { 'content-type': 'text/html; charset=utf-8', 'cache-control': 'no-store' }).end(`<!doctype html>${PAGES[pathname] ?? '<title>Shop</title>'}`);
  });
  server.on('connect', (_, socket) => socket.destroy());
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return Object.assign(shop, {
    flags: ['--proxy', `http://127.0.0.1:${server.address().port}`],
    stop: () => server.close().closeAllConnections(),
  });
}
