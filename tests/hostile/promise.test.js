// The promise as a property, on pages that fight back: `ok` means that the intended element got exactly the intended
// input, `actionExecuted:false` that the page got none, and no other element ever gets any.
// HOSTILE_ACTIONS is the number of actions on each target; HOSTILE_SEED picks them; HOSTILE_VISIBLE=1 uses a display.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { randomStream } from '../soak/random.js';
import { eventually, forEachTarget } from '../support/suite.js';

const COUNT = Number(process.env.HOSTILE_ACTIONS ?? 60);
const SEED = Number(process.env.HOSTILE_SEED ?? 1);
const ARENA = `<style>div { height: 40px } button, input, select { width: 200px; height: 30px }</style><body><script>${readFileSync(new URL('arena.js', import.meta.url))}</script>`;
const TEXT = 'ab 12.50';

const POINTER = ['pointerover', 'pointerdown', 'mousedown', 'focus', 'mouseup'];
const KEYS = ['focus', 'keydown', 'beforeinput', 'input', 'keyup'];
const states = (record, type) => record.filter((event) => event.type === type).map((event) => event.state);
const lastHeld = (record) => states(record, 'holds').at(-1);

/** `got` is what the intended element recorded, and must equal `wanted` after an `ok`. */
const ACTIONS = [
  { target: 'button', triggers: POINTER, method: 'click_element_by_text', params: { text: 'Save' }, got: (record) => states(record, 'click'), wanted: ['Save'], byWords: true },
  { target: 'button', triggers: POINTER, method: 'click_element_by_index', got: (record) => states(record, 'click'), wanted: ['Save'], indexed: 'Save' },
  { target: 'button', triggers: POINTER, method: 'click_element_by_selector', params: { selector: '#button' }, got: (record) => states(record, 'click').length, wanted: 1 },
  { target: 'box', triggers: POINTER, method: 'check_element_by_index', params: { selector: '#box' }, got: (record) => states(record, 'click'), wanted: [true] },
  { target: 'list', triggers: ['focus', 'input'], method: 'select_dropdown_option', params: { selector: '#list', text: 'blue' }, got: lastHeld, wanted: 'blue' },
  { target: 'field', triggers: KEYS, method: 'input_text_by_label', params: { label: 'Name', text: TEXT }, got: lastHeld, wanted: TEXT },
  { target: 'field', triggers: KEYS, method: 'type_text', params: { selector: '#field', text: TEXT }, got: lastHeld, wanted: `old${TEXT}` },
  { target: 'field', triggers: KEYS, method: 'keyboard_type', params: { selector: '#field', text: TEXT }, got: (record) => states(record, 'keydown').length, wanted: TEXT.length },
];
const MOVES = ['move', 'cover', 'replace', 'relabel', 'disable', 'steal', 'filter', 'navigate'];

function generate(random, nextPages) {
  const action = random.pick(ACTIONS);
  const trigger = random.below(3) === 0 ? 'timer' : random.pick(action.triggers);
  const delay = trigger === 'timer' ? random.below(46) : random.pick([null, null, 0, random.below(10)]);
  const moves = MOVES.filter((move) => (move !== 'relabel' || action.target === 'button') && (move !== 'filter' || action.target === 'field'));
  return { action, fight: { target: action.target, move: random.pick(moves), trigger, delay, lasting: random.below(2) === 0, next: random.pick(nextPages) } };
}

/** @returns {string | undefined} how the reply broke the promise */
function judge({ action, fight }, reply, record) {
  // Words mean the element that bears them now, unless the element changed its own in answer to the press.
  const isIntended = (event) => event.name === action.target || (action.byWords && event.name === 'other-button' && event.state === 'Save');
  const answersPress = fight.move === 'relabel' && ['pointerdown', 'mousedown', 'mouseup'].includes(fight.trigger);
  const own = record.filter(isIntended).map((event) => (answersPress && event.name === action.target ? { ...event, state: 'Save' } : event));
  if (own.length < record.length) return 'another element got input';
  if (reply.ok) return JSON.stringify(action.got(own)) === JSON.stringify(action.wanted) ? undefined : 'ok without the intended input';
  if (reply.data.actionExecuted === false && record.length > 0) return 'actionExecuted:false after input';
  return ['COMMAND_TIMEOUT', 'INTERNAL_ERROR'].includes(reply.data.errorCode) ? 'no answer' : undefined;
}

forEachTarget('hostile pages', (world) => {
  world.test('get exactly what a reply says that they got', async (context) => {
    const random = randomStream(SEED);
    const arena = world.site.page(ARENA);
    const nextPages = [world.site.a, world.site.b].map((origin) => `${world.site.page(ARENA, { origin })}?next`);
    const task = world.client.task('keeper');
    const run = async (body) => (await task.call('execute_js', { body, settle: false })).result;
    const [broken, tally] = [[], {}];
    await task.call('navigate', { url: arena });
    for (let round = 0; round < COUNT; round++) {
      const { action, fight } = generate(random, nextPages);
      const params = { ...action.params, timeoutMs: 150 };
      await task.call('mouse_move', { x: 600, y: 400, settle: false });
      await run(`prepare(${JSON.stringify(fight)})`);
      if (action.indexed) params.index = (await task.call('get_browser_state')).elements.find(({ text }) => text === action.indexed).index;
      const [, reply] = await Promise.all([task.send('execute_js', { body: 'begin(), 0', settle: false }), task.send(action.method, params)]);
      const { record, isNext } = await eventually(async () => {
        const end = await run('conclude()');
        assert.ok(!end.leaving, 'the next page has not come');
        return end;
      });
      if (isNext) {
        await task.call('navigate', { url: arena });
        record.unshift(...(await run('lastRecord')));
      }
      const fault = judge({ action, fight }, reply, record);
      if (fault) broken.push(`${round}: ${fault}: ${action.method} ${JSON.stringify(fight)} ${reply.msg ?? 'ok'} ${record.map((event) => Object.values(event).join(':')).join(' ')}`);
      const outcome = reply.ok ? 'ok' : reply.data.outcomeUnknown ? 'unknown' : reply.data.actionExecuted ? 'failed' : 'not run';
      tally[outcome] = (tally[outcome] ?? 0) + 1;
    }
    context.diagnostic(JSON.stringify(tally));
    assert.ok(broken.length === 0, `seed ${SEED}:\n${broken.join('\n')}`);
    // Refusing everything would keep the promise too.
    assert.ok(tally.ok > COUNT / 2, JSON.stringify(tally));
  });
}, { timeout: Infinity, visible: Boolean(process.env.HOSTILE_VISIBLE) });
