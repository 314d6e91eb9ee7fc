// What the tests of the live view share: a second connection that watches, and a site that needs a person to sign in.
import { once } from 'node:events';
import { text } from 'node:stream/consumers';
import { colourAt } from './pixels.js';

export const ANIMATED = `<canvas width=900 height=600 style="position:fixed;inset:0"></canvas><script>
  const pen = document.querySelector('canvas').getContext('2d');
  (function draw(time) { pen.reset(); pen.fillRect(time / 4 % 800, 0, 100, 100); requestAnimationFrame(draw); })(0);
</script>`;

/** A connection of its own, closed after the test, with the calls of `task` bound to it. */
export async function visitor(t, world, task) {
  const client = await world.service.connect();
  t.after(() => client.socket.terminate());
  const frames = (id = task.id) => client.events.filter((event) => event.event === 'frame' && event.id === id).map(({ data }) => data);
  return {
    ...client.task(task.id),
    client,
    frames,
    /** Waits until the newest frame has this colour in its middle, and gives that frame. */
    async sees(colour, id = task.id) {
      for (;;) {
        const frame = frames(id).at(-1);
        if (frame && (await colourAt(frame.image, frame.width >> 1, frame.height >> 1)) === colour) return frame;
        if (frame === frames(id).at(-1)) await once(client, 'message');
      }
    },
    input: (...events) => client.call(task.id, 'send_input', { events: events.flat() }),
  };
}

export const clickAt = (x, y) => ['down', 'up'].map((type) => ({ type, x, y }));

export const ACCOUNT = { user: 'ada@example.com', password: 'c0rrect-Horse é', code: '493817' };

const STYLE = `<style>
  body { margin: 0; background: #f5f6fa; color: #1f2437; font: 16px system-ui, sans-serif }
  header { padding: 18px 32px; background: #28306b; color: white; font-size: 19px; font-weight: 700 }
  form, main { position: absolute; top: 110px; left: 260px; box-sizing: border-box; width: 380px; height: 360px; padding: 10px 30px; border-radius: 12px; background: white; box-shadow: 0 6px 30px #28306b22 }
  h1 { font-size: 23px }
  label, button { position: absolute; left: 30px; width: 320px; font-size: 14px }
  input, button { box-sizing: border-box; height: 42px; border: 1px solid #c3c8dc; border-radius: 7px; font-size: 16px }
  input { width: 100%; margin-top: 6px; padding: 0 12px }
  button { top: 280px; background: #4150c4; color: white; font-weight: 600 }
</style><header>Ledgerly</header>`;

/** Serves a sign-in page and the account behind it. `user` and `submit` are points in a 900x600 viewport. */
export function signInSite(site) {
  const send = (response, body) => response.writeHead(200, { 'content-type': 'text/html; charset=utf-8' }).end(`<!doctype html>${body}`);
  const session = `session=${Math.random()}`;
  const login = site.route('/login', async (request, response) => {
    const form = new URLSearchParams(await text(request));
    if (form.get('user') === ACCOUNT.user && form.get('password') === ACCOUNT.password) {
      return response.writeHead(303, { location: '/account', 'set-cookie': session }).end();
    }
    send(response, `<title>Sign in · Ledgerly</title>${STYLE}<form method=post oninput="if (window.chatty) console.log(event.target.value)">
      <h1>Sign in to continue</h1>
      <label style="top:90px">Email<input name=user autocomplete=off spellcheck=false></label>
      <label style="top:180px">Password<input name=password type=password></label>
      <button>Sign in</button></form><script>console.warn('Session expired, signing in again'); chatty = location.search</script>`);
  });
  const account = site.route('/account', (request, response) => {
    if (!request.headers.cookie?.includes(session)) return response.writeHead(302, { location: '/login' }).end();
    send(response, `<title>Invoices</title>${STYLE}<main><h1>Welcome, Ada</h1></main>`);
  });
  return { login, account, user: { x: 450, y: 245 }, submit: { x: 450, y: 410 } };
}
