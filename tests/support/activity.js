// Pages that are still busy after a click. Each is one button that fills the viewport and starts red. It turns green
// when its work has finished, and then has `window.finishedAt` (Date.now()) and the title "done" with the click count.
import { fileURLToPath } from 'node:url';
import { buildSync } from 'esbuild';

const page = (onClick, onLoad = '') => `<title>waiting</title>
<style>#go { position: fixed; inset: 0; border: 0; outline: 0; width: 100%; background: red; color: white } #noise { position: fixed; top: 0; left: 0 }
@keyframes spin { to { rotate: 1turn } }</style>
<button id="go"></button><div id="noise">0</div>
<script>
  let clicks = 0;
  const sleep = (ms) => new Promise((done) => setTimeout(done, ms));
  function finish() { go.style.background = 'green'; window.finishedAt = Date.now(); document.title = 'done ' + clicks; }
  function tick() { noise.textContent = performance.now().toFixed(); }
  go.onclick = async () => { clicks++; ${onClick} };
  ${onLoad}
</script>`;

let reactBundle;

function reactApp(site) {
  const entry = fileURLToPath(new URL('react-app.jsx', import.meta.url));
  reactBundle ??= buildSync({ entryPoints: [entry], bundle: true, minify: true, write: false, jsx: 'automatic' }).outputFiles[0].text;
  return site.page(`<title>waiting</title><div id="root"></div><script src="${site.file(reactBundle, 'text/javascript')}"></script>`);
}

/** Each gives the URL of its page on a fixture site. */
export const LATE_ACTIVITY = {
  'a 300 ms fetch': (site) => site.page(page(`await (await fetch('/ok?delay=300')).text(); finish();`)),
  'a 300 ms XMLHttpRequest': (site) => site.page(page(`const r = new XMLHttpRequest(); r.onload = () => setTimeout(finish, 50); r.open('GET', '/ok?delay=300'); r.send();`)),
  'a 300 ms debounce': (site) => site.page(page(`clearTimeout(window.timer); window.timer = setTimeout(finish, 300);`)),
  'a 600 ms transition': (site) => site.page(page(`go.ontransitionend = finish; go.style.transition = 'background 600ms steps(1)'; go.style.background = 'green';`)),
  'a chain of frames': (site) => site.page(page(`const end = Date.now() + 400; (function step() { Date.now() < end ? requestAnimationFrame(step) : finish(); })();`)),
  'import()': (site) => site.page(page(`(await import('${site.file('export const ready = true', 'text/javascript')}?delay=300')).ready && finish();`)),
  'a React transition': reactApp,
  "a worker's answer": (site) => site.page(page(`worker.postMessage(1);`, `const worker = new Worker('${site.file('onmessage = () => setTimeout(postMessage, 100, 1)', 'text/javascript')}'); worker.onmessage = finish;`)),
  'a navigation 50 ms later': (site) => site.page(page(`setTimeout(() => location.href = '${site.page(page('', 'clicks = 1; setTimeout(finish, 100);'))}?delay=100', 50);`)),
};

/** On these the click finishes at once, while something else goes on for ever. */
export const ENDLESS_ACTIVITY = {
  'a static page': (site) => site.page(page('finish();')),
  'a clock': (site) => site.page(page('finish();', 'setInterval(tick, 20);')),
  'a re-armed timer': (site) => site.page(page('finish();', '(function again() { tick(); setTimeout(again, 20); })();')),
  'a spinner': (site) => site.page(page('finish();', `noise.style.animation = 'spin 1s linear infinite';`)),
  'a frame loop': (site) => site.page(page('finish();', '(function again() { tick(); requestAnimationFrame(again); })();')),
  'a fetch poller': (site) => site.page(page('finish();', `(async () => { for (;;) { await (await fetch('/ok?delay=80')).text(); tick(); await sleep(20); } })();`)),
  'an EventSource': (site) => site.page(page('finish();', `new EventSource('/events').onmessage = () => setTimeout(tick, 50);`)),
  'a fetch never answered': (site) => site.page(page('finish();', `fetch('/hang');`)),
};

export { page as activityPage };
