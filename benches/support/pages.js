// The pages that are measured, and the checks that go with them.
import assert from 'node:assert/strict';
import { createHash } from 'node:crypto';
import { decode } from '../../tests/support/pixels.js';
import { VIEWPORT } from './machine.js';

const STYLE = `body{font:15px/1.4 sans-serif;margin:16px}
.card{display:inline-block;width:250px;margin:4px;padding:8px;border:1px solid #bbb;border-radius:6px;vertical-align:top}
.card h3,.card p{margin:2px 0}.card input{width:40px}form label{display:block;margin:6px 0}`;

/** @param {string} title @param {string} body */
export const html = (title, body) =>
  `<!doctype html><html lang="en"><meta charset="utf-8"><title>${title}</title><link rel="icon" href="data:,"><style>${STYLE}</style><body>${body}`;

/** @template T @param {number} count @param {(index: number) => T} make */
export const range = (count, make) => Array.from({ length: count }, (_, index) => make(index));

const CONTROLS_PER_CARD = 4;
export const SMALL = 24;

/** Product cards with `controls` links, fields and buttons in all. @param {number} controls */
export function cards(controls) {
  return range(
    controls / CONTROLS_PER_CARD,
    (n) => `<div class="card"><h3><a href="/item/${n}">Product ${n}</a></h3><p>Ships in ${n} hours from the nearest depot.</p>
<input aria-label="Quantity ${n}" value="1"> <label><input type="checkbox">Gift ${n}</label> <button>Add ${n}</button></div>`,
  ).join('');
}

/** Asserts that a snapshot of `cards(controls)` kept every control and text. @param {string} snapshot @param {number} controls */
export function assertAllCards(snapshot, controls) {
  for (const word of ['Product', 'Ships in', 'Quantity', 'Gift', 'Add']) {
    const found = new Set(snapshot.match(new RegExp(`${word} \\d+`, 'g')));
    assert.equal(found.size, controls / CONTROLS_PER_CARD, `the snapshot holds ${found.size} of the "${word}" texts`);
  }
}

const PROBE_COLOURS = ['red', 'blue', 'yellow', 'black', 'green'];

/** A button over any page that takes the next colour at each click, so a stale picture or a repeated click shows. */
export const PROBE = {
  selector: '#probe',
  x: 820,
  y: 540,
  html: `<button id="probe" style="all:unset;position:fixed;z-index:9999;left:780px;top:520px;width:80px;height:40px;background:#888"
aria-label="Next colour" data-clicks="0"
onclick="this.style.background='${PROBE_COLOURS}'.split(',')[this.dataset.clicks++ % ${PROBE_COLOURS.length}]"></button>`,
};

/** @typedef {Uint8Array | string} Picture Bytes, base64 or a data URL. */

/** The name of the colour under the probe, in a picture that must be of the whole viewport. @param {Picture} picture */
export async function colourOf(picture) {
  const { width, height, colour } = await decode(picture);
  assert.deepEqual({ width, height }, VIEWPORT);
  return colour(PROBE.x, PROBE.y);
}

/** Asserts that a picture shows the probe after its `clicks`-th click. @param {Picture} picture @param {number} clicks */
export async function assertProbe(picture, clicks) {
  const [seen, wanted] = [await colourOf(picture), PROBE_COLOURS[(clicks - 1) % PROBE_COLOURS.length]];
  assert.equal(seen, wanted, `after click ${clicks} the picture shows ${seen}, not ${wanted}`);
}

/** A check for the pictures of one page's successive clicks on the probe. */
export function probeChecker() {
  let clicks = 0;
  return (/** @type {Picture} */ picture) => assertProbe(picture, ++clicks);
}

/** @typedef {{name: string, selector: string, kind: "text" | "select" | "checkbox", value: string}} Field */

/** @type {Field[]} */
export const FIELDS = Object.entries({
  first: 'Ada',
  last: 'Example',
  email: 'ada@example.com',
  phone: '555 0100',
  company: 'Example Works',
  street: '12 Long Street',
  city: 'Springfield',
  postcode: '12345',
  country: 'Norway',
  terms: 'on',
}).map(([name, value]) => ({
  name,
  value,
  selector: `#${name}`,
  kind: name === 'country' ? 'select' : name === 'terms' ? 'checkbox' : 'text',
}));

/** @param {Field} field */
function control({ name, kind, value }) {
  const named = `id="${name}" name="${name}"`;
  if (kind === 'select') return `<select ${named}><option>Chile<option>Japan<option>${value}</select>`;
  return `<input ${named} type="${kind}">`;
}

export const FORM = {
  submit: '#submit',
  receipt: '#receipt',
  html: `<form method="post" action="/receipt">${FIELDS.map((field) => `<label>${field.name} ${control(field)}</label>`).join('')}
<button id="submit">Send</button></form>`,
};

/** The title of the page that answers a submitted form: a digest of what arrived. @param {Iterable<[string, string]>} entries */
export const receiptTitle = (entries) =>
  createHash('sha1')
    .update(JSON.stringify([...entries]))
    .digest('hex');

/** @param {string} title */
export function assertReceipt(title) {
  assert.equal(title, receiptTitle(FIELDS.map(({ name, value }) => [name, value])), 'the server did not get the ten values');
}

/** One of each control, above the cards. `seen` holds the input events since `reset()`. @param {number} controls */
export const workbench = (controls) => `<button id="go">Proceed</button> <label>Your name <input id="who" value="x"></label>
<input id="agree" type="checkbox"> <select id="land"><option>Chile<option>Peru</select> <input id="file" type="file">
<a id="save" download="a.txt" href="/slow">Save</a> <span id="note">Note</span><table><tr><th>Size<tr><td>Large</table>
${cards(controls)}<p>The very end</p><script>
window.seen = new Set();
for (const type of ['click', 'dblclick', 'mousemove', 'mousedown', 'mouseup', 'keydown', 'keyup'])
  addEventListener(type, ({ target }) => seen.add(type + ' ' + target.id));
function reset() {
  seen.clear(); document.activeElement.blur(); scrollTo(0, 0);
  who.value = 'x'; agree.checked = false; land.selectedIndex = 0; file.value = '';
}</script>`;
