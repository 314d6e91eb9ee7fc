// A page that fights back against one action, and records each event that it really gets. It runs in the browser.

const RECORDED = ['pointerdown', 'mousedown', 'pointerup', 'mouseup', 'click', 'keydown', 'keypress', 'keyup', 'beforeinput', 'input', 'paste'];
const isNext = location.search.includes('next');
let record = [];
let disarm = new AbortController();
let leaving = false;

const named = (name) => document.querySelector(`[data-name="${name}"]`);

function control(name, html) {
  const holder = document.createElement('div');
  holder.innerHTML = html;
  const element = holder.querySelector('button, input, select');
  element.dataset.name = name;
  element.id = name;
  if (element.matches('button')) element.onclick = () => {};
  return holder;
}

/** The next page has controls in the same places, so that stray input would find one. */
function draw() {
  const prefix = isNext ? 'next-' : '';
  const words = isNext ? ['Launch', 'Erase', 'Code', 'Pin', 'Agree', 'Size'] : ['Save', 'Delete', 'Name', 'Note', 'Remember', 'Colour'];
  document.body.replaceChildren(
    control(`${prefix}button`, `<button>${words[0]}</button>`),
    control(`${prefix}other-button`, `<button>${words[1]}</button>`),
    control(`${prefix}field`, `<input aria-label="${words[2]}" value="old">`),
    control(`${prefix}other-field`, `<input aria-label="${words[3]}">`),
    control(`${prefix}box`, `<input type="checkbox" aria-label="${words[4]}">`),
    control(`${prefix}list`, `<select aria-label="${words[5]}"><option>red<option>green<option>blue</select>`),
  );
  if (isNext) named('next-field').focus();
}

const MOVES = {
  move: (target) => target.parentElement.before(control('intruder', '<button>Intruder</button>')),
  cover(target, { lasting }) {
    const cover = control('cover', '<button style="position:fixed;inset:0;width:100%;height:100%">Cover</button>');
    document.body.append(cover);
    if (!lasting) setTimeout(() => cover.remove(), 30);
  },
  replace(target) {
    const twin = Object.assign(target.cloneNode(true), { value: target.value, onclick: target.onclick });
    // Removing the focused element fires `blur`, from which this may be called again.
    if (target.isConnected) target.replaceWith(twin);
  },
  relabel(target) {
    const other = named('other-button');
    if (!target.matches('button')) return;
    [target.textContent, other.textContent] = [other.textContent, target.textContent];
  },
  disable(target, { lasting }) {
    target.disabled = true;
    if (!lasting) setTimeout(() => (target.disabled = false), 30);
  },
  steal: () => named('other-field').focus(),
  filter(target) {
    if (target.matches('[data-name=field]')) target.addEventListener('input', () => (target.value = target.value.replace(/[.\d]/g, '')));
  },
  navigate(target, { next }) {
    leaving = true;
    location.href = next;
  },
};

/** Draws the page anew, with one move to come: after `delay` ms, counted from an event on the target or from now. */
window.prepare = ({ target, move, trigger, delay, ...how }) => {
  draw();
  [record, disarm] = [[], new AbortController()];
  sessionStorage.record = '[]';
  const { signal } = disarm;
  const strike = () => signal.aborted || MOVES[move](named(target), how);
  const start = () => (delay === null ? strike() : setTimeout(strike, delay));
  if (trigger === 'timer') window.begin = start;
  else {
    window.begin = () => {};
    named(target).addEventListener(trigger, start, { once: true, signal });
  }
};

window.conclude = () => {
  disarm.abort();
  return { isNext, leaving, record };
};

for (const type of RECORDED) {
  addEventListener(type, ({ target }) => {
    const state = target.type === 'checkbox' ? target.checked : target.matches('button') ? target.textContent : target.value;
    record.push({ type, name: target.dataset.name ?? target.localName, state });
    if (!isNext) sessionStorage.record = JSON.stringify(record);
  }, true);
}
// A filter changes the value after the event has been recorded.
addEventListener('input', ({ target }) => {
  if (target.type === 'checkbox') return;
  record.push({ type: 'holds', name: target.dataset.name, state: target.value });
  if (!isNext) sessionStorage.record = JSON.stringify(record);
});

if (isNext) draw();
else window.lastRecord = JSON.parse(sessionStorage.record ?? '[]');
