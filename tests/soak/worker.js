// One task: it sends random commands, and checks each reply against a model of its tabs.
import assert from 'node:assert/strict';
import { decode } from '../support/pixels.js';
import { DROPPED } from './line.js';

const DEADLINE_MS = 45_000;
const START_DEADLINE_MS = 120_000;
const MOST_TABS = 3;
const COLOURS = ['red', 'blue', 'yellow', 'black', 'green'];
const BUTTON = { x: 50, y: 20 };

/** Serves the pages that the workers visit. */
export function servePages(site, ledger) {
  site.route('/did', (_, response, query) => (ledger.noteRun(query.get('nonce'), query.get('run')), response.end()));
  site.route('/own', (_, response, query) => {
    const name = query.get('name');
    response.writeHead(200, { 'content-type': 'text/html' }).end(`<!doctype html><title>${name}</title><link rel=icon href="data:,">
      <body style="margin:0;background:${query.get('colour')}"><button style="display:block;width:100px;height:40px" onclick="did(field.value)">Do</button>
      <input id=field aria-label=Nonce><p id=name>${name}</p>
      <script>console.log('${name}'); const did = (nonce) => fetch('/did?nonce=' + nonce + '&run=' + Math.random()).then(() => nonce)</script>`);
  });
}

class Refused extends Error {
  constructor(method, reply) {
    super(`${method} failed with ${reply.data.errorCode}: ${reply.msg}`);
    this.reply = reply;
  }
}

const WEIGHTS = {
  title: 300, url: 150, text: 150, tabs: 100, pipeline: 60, logs: 60, history: 20, snapshot: 50, script: 25, switchTab: 20,
  navigate: 20, fillAndClick: 10, picture: 10, misuse: 20, newTab: 2, closeTab: 2, restart: 1,
};

export class Worker {
  /** The name of each tab's page, and which tab is current. */
  pages = [];
  current = 0;
  /** The engine's epoch when the task was last seen to match the model. */
  #soundAt = -1;
  #names = 0;
  #freeze;

  /** `engine.epoch` rises when a fault on that engine begins and when it ends, so it is odd meanwhile. */
  constructor(settings) {
    Object.assign(this, settings);
    this.colour = COLOURS[this.number % COLOURS.length];
  }

  async call(method, params, ahead) {
    const reply = await this.line.send(this.id, method, { commandTimeoutMs: DEADLINE_MS, ...params }, ahead);
    this.ledger.commands++;
    if (reply.ok) return reply.data;
    this.ledger.count(this.ledger.errors, reply.data.errorCode);
    throw new Refused(method, reply);
  }

  async refused(code, method, params) {
    const outcome = await this.call(method, params).catch((error) => error);
    if (outcome.reply?.data.errorCode !== code) throw outcome instanceof Error ? outcome : new Error(`${method} did not fail with ${code}`);
  }

  isSound() {
    return this.pages.length > 0 && this.#soundAt === this.engine.epoch;
  }

  /** Resolves once the task has frozen its page and closed it. */
  freeze() {
    return new Promise((done) => (this.#freeze = done));
  }

  async work(isOver) {
    while (!isOver() || this.#freeze) {
      const epoch = this.engine.epoch;
      try {
        if (this.pages.length === 0) await this.#start();
        else if (this.#freeze) await this.#frozen();
        else if (this.#soundAt !== epoch) await this.#verify(epoch);
        else await this[this.random.weighted(WEIGHTS)]();
      } catch (error) {
        const disturbed = epoch !== this.engine.epoch || epoch % 2 === 1 || (this.pages.length > 0 && this.#soundAt !== epoch);
        this.#judge(error, disturbed);
        this.pages = [];
        if (disturbed) await this.engine.calm;
      }
    }
  }

  #judge(error, disturbed) {
    const code = error.reply?.data.errorCode;
    if (error.reply === DROPPED) return;
    if (!disturbed) this.ledger.violate(`${this.id}: ${error.message}`);
    else if (code === 'BROWSER_CRASHED' && !/crashed|connection|driver|answering|frozen|window/.test(error.message)) this.ledger.violate(`${this.id}: no cause in: ${error.message}`);
    else if (code === 'TASK_NOT_FOUND') this.ledger.violate(`${this.id}: a fault made the task vanish: ${error.message}`);
    else if (process.env.SOAK_VERBOSE) console.error(`${this.id}: ${error.message.slice(0, 200)}`);
  }

  async #close() {
    await this.call('close', { force: true }).catch((error) => {
      if (error.reply?.data.errorCode !== 'TASK_NOT_FOUND') throw error;
    });
  }

  async #start() {
    const epoch = this.engine.epoch;
    await this.#close();
    await this.call('start', { browser: this.engine.name, isolated: this.isolated, commandTimeoutMs: START_DEADLINE_MS });
    this.current = 0;
    await this.navigate();
    this.#soundAt = epoch % 2 === 0 ? epoch : -1;
  }

  /** A task that a fault has spared goes on. */
  async #verify(epoch) {
    await this.engine.calm;
    await this.tabs();
    for (const index of this.pages.keys()) {
      if (this.pages.length > 1) await this.switchTab(index);
      await this.title();
    }
    if (epoch % 2 === 0) this.#soundAt = epoch;
  }

  async #frozen() {
    const done = this.#freeze;
    this.#freeze = undefined;
    try {
      await this.refused('COMMAND_TIMEOUT', 'execute_js', { body: 'for (;;);', commandTimeoutMs: 2000 });
    } finally {
      this.pages = [];
      await this.#close().finally(done);
    }
  }

  #name() {
    return `own-${this.id}-${++this.#names}`;
  }

  #urlOf(name) {
    return `${this.origin}/own?name=${name}&colour=${this.colour}`;
  }

  get page() {
    return this.pages[this.current];
  }

  async title(ahead) {
    assert.equal((await this.call('get_title', {}, ahead)).title, this.page);
  }

  async url(ahead) {
    assert.equal((await this.call('get_url', {}, ahead)).url, this.#urlOf(this.page));
  }

  async text(ahead) {
    assert.equal((await this.call('get_element_text', { selector: '#name' }, ahead)).text, this.page);
  }

  async pipeline() {
    const outcomes = await Promise.allSettled([this.title(), this.url(DEADLINE_MS), this.text(2 * DEADLINE_MS)]);
    for (const { reason } of outcomes) if (reason) throw reason;
  }

  async tabs() {
    const { tabs } = await this.call('get_tabs');
    assert.deepEqual(tabs.map(({ url, current }) => [url, current]), this.pages.map((name, index) => [this.#urlOf(name), index === this.current]));
  }

  async logs() {
    assert.match(JSON.stringify(await this.call('get_console_logs')), new RegExp(this.page));
  }

  async history() {
    assert.ok((await this.call('get_action_history', { pageSize: 5 })).total > 0);
  }

  async snapshot() {
    assert.ok((await this.call('get_browser_state')).text.includes(this.page));
  }

  async script() {
    const nonce = this.#name();
    assert.equal((await this.call('execute_js', { body: `did('${nonce}')` })).result, nonce);
  }

  async fillAndClick() {
    const nonce = this.#name();
    assert.equal((await this.call('input_text_by_selector', { selector: '#field', text: nonce })).value, nonce);
    const { settled } = await (this.random.below(2) ? this.call('click_element_by_selector', { selector: 'button' }) : this.call('mouse_click', BUTTON));
    assert.ok(!settled || this.ledger.hasRun(nonce), `the click for ${nonce} did not run`);
  }

  async picture() {
    const { screenshot } = await this.call('browser_action', { action: 'screenshot' });
    assert.equal((await decode(screenshot)).colour(450, 300), this.colour);
  }

  async navigate() {
    const name = this.#name();
    assert.equal((await this.call('navigate', { url: this.#urlOf(name) })).url, this.#urlOf(name));
    this.pages[this.current] = name;
  }

  async switchTab(index = this.random.below(this.pages.length)) {
    await this.call('switch_tab', { pageIndex: index });
    this.current = index;
  }

  async newTab() {
    if (this.pages.length === MOST_TABS) return this.closeTab();
    const name = this.#name();
    await this.call('new_tab', { url: this.#urlOf(name) });
    this.current = this.pages.push(name) - 1;
  }

  async closeTab() {
    if (this.pages.length === 1) return this.newTab();
    const index = this.random.below(this.pages.length);
    await this.call('close_tab', { pageIndex: index });
    this.pages.splice(index, 1);
    this.current = index === this.current ? 0 : this.current - (index < this.current);
  }

  async misuse() {
    const [code, method, params] = this.random.pick([
      ['STALE_ELEMENT', 'switch_tab', { pageIndex: this.pages.length }],
      ['TASK_ALREADY_EXISTS', 'start', {}],
      ['URL_BLOCKED', 'navigate', { url: 'file:///' }],
      ['ELEMENT_NOT_FOUND', 'click_element_by_selector', { selector: '#absent', timeoutMs: 0 }],
    ]);
    await this.refused(code, method, params);
  }

  async restart() {
    await this.call('close');
    this.pages = [];
  }
}
