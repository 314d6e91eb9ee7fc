// One case for each command: what to send, which driver calls it needs, and how to tell that it worked.
import { PROBE } from '../../support/pages.js';

/**
 * @typedef {'script' | 'input' | 'capture' | 'load' | 'window'} Need
 * @typedef {[method: string, params?: object]} Step
 *
 * @typedef {object} Case
 * @property {Need[]} [needs] Absent where the service needs no driver call, or one that is not timed here.
 * @property {object | ((earlier: any) => object)} [params] A function gets the reply to the last step of `before`.
 * @property {Step[]} [before]
 * @property {Step[]} [after]
 * @property {(data: any, later: any) => unknown} [reply] Must hold for the reply, and that to the last step of `after`.
 * @property {string} [page] A script that must be true afterwards.
 * @property {boolean} [newTask] Runs on a task id that is not started yet.
 */

/** @type {Need[]} */
const READ = ['script'];
/** Find the target, send the input, see that the page has settled. @type {Need[]} */
const ACT = ['script', 'input', 'script'];

/** @param {object} params @param {Case['reply']} reply @returns {Case} */
const read = (params, reply) => ({ needs: READ, params, reply });
/** @param {object} params @param {string} page @param {Case} [more] @returns {Case} */
const act = (params, page, more) => ({ needs: ACT, params, page, ...more });
/** @param {string} event @param {string} id */
const saw = (event, id) => `seen.has('${event} ${id}')`;
/** @param {string} body @returns {Step} */
const run = (body) => ['execute_js', { body }];

export const NOT_TIMED = { wait: 'it only sleeps', shutdown: 'it ends the browser', delete_profile: 'it only deletes a folder' };

/** @param {string} url @returns {Record<string, Case>} */
function navigation(url) {
  const small = new URL('/form', url).href;
  /** @type {Case} */
  const load = { needs: ['load'], reply: (data) => data.url === url };
  /** @type {Step} */
  const open = ['new_tab', { url: small }];
  /** @type {Step[]} */
  const after = [['close_other_tabs', { pageIndex: 0 }]];
  return {
    navigate: { ...load, params: { url } },
    go_to_url: { ...load, params: { url } },
    reload: load,
    go_back: { ...load, before: [['navigate', { url: small }]] },
    go_forward: { ...load, before: [['navigate', { url: small }], ['navigate', { url }], ['go_back']] },
    get_url: read({}, (data) => data.url === url),
    get_title: read({}, (data) => data.title === 'Workbench'),
    get_tabs: read({}, (data) => data.tabs.length === 1),
    new_tab: { needs: ['window'], after, reply: (data) => data.pageIndex === 1 },
    switch_tab: { ...read({ pageIndex: 0 }, (data) => data.title === 'Workbench'), before: [open], after },
    switch_tab_by_url: { ...read({ url: '/workbench' }, (data) => data.pageIndex === 0), before: [open], after },
    bring_to_front: read({}, (data) => data.pageIndex === 0),
    close_tab: { needs: ['window'], params: { pageIndex: 1 }, before: [open], reply: (data) => data.remaining === 1 },
    close_other_tabs: { needs: ['window'], params: { pageIndex: 0 }, before: [open], reply: (data) => data.remaining === 1 },
    wait_for_new_tab: { ...read({ baseline: 1 }, (data) => data.newTabOpened), before: [open], after },
    start: {
      needs: ['window'],
      newTask: true,
      params: { isolated: true },
      after: [['close']],
      reply: (data) => data.engineHonored,
    },
    close: {
      needs: ['window'],
      newTask: true,
      before: [['start', { isolated: true }]],
      reply: (data) => data.remainingTasks > 0,
    },
  };
}

const WHOLE = { viewportExpansion: -1, maxChars: 5_000_000 };
const GO = { selector: '#go' };
const NAME = { selector: '#who' };
const AGREE = { selector: '#agree' };

/** @type {Record<string, Case>} */
const READING = {
  get_browser_state: read(WHOLE, (data) => data.text.includes('Add 5')),
  diff_dom_text: {
    ...read({}, (data) => data.changed),
    before: [['get_browser_state'], run('note.textContent = Math.random()')],
  },
  get_interactive_map: read({}, (data) => data.count > 0),
  list_frames: read({}, (data) => data.count === 1),
  get_page_snapshot: read({}, (data) => data.title === 'Workbench'),
  extract_structured_data: read({}, (data) => data.text.includes('Product 5')),
  extract_markdown: read({}, (data) => data.markdown.includes('Product 5')),
  find_text: read({ text: 'Proceed' }, (data) => data.matchCount === 1),
  list_tables: read({}, (data) => data.count === 1),
  get_form_state: read({}, (data) => data.count > 10),
  get_element_text: read(GO, (data) => data.text === 'Proceed'),
  get_element_html: read(GO, (data) => data.html === 'Proceed'),
  get_element_value: read(NAME, (data) => data.value === 'x'),
  get_element_attribute: read({ ...GO, name: 'id' }, (data) => data.value === 'go'),
  get_element_count: read(GO, (data) => data.count === 1),
  get_element_box: read({ selector: PROBE.selector }, (data) => data.width === 80),
  get_dropdown_options: read({ selector: '#land' }, (data) => data.options.length === 2),
  is_visible: read(GO, (data) => data.visible),
  is_enabled: read(GO, (data) => data.enabled),
  is_checked: read(AGREE, (data) => data.checked === false),
  execute_js: read({ body: '6 * 7' }, (data) => data.result === 42),
  commands: read({ commands: [{ get_title: {} }] }, (data) => data.succeeded === 1),
  wait_for_element: read(GO, (data) => data.waitedMs >= 0),
  wait_for_text: read({ text: 'Proceed' }, (data) => data.waitedMs >= 0),
  wait_for_count: read({ ...GO, min: 1 }, (data) => data.count === 1),
  wait_for_url: read({ url: '**/workbench*' }, (data) => data.url.includes('/workbench')),
  wait_for_load: read({}, (data) => data.waitedMs >= 0),
  wait_for_function: read({ expression: 'window.seen' }, (data) => data.waitedMs >= 0),
  wait_for_idle: { params: { quietMs: 1 }, reply: (data) => data.idle },
  wait_for_stable: { params: { quietMs: 1 }, reply: (data) => data.stable },
  screenshot: { needs: ['capture'], params: { inline: true }, reply: (data) => data.width === 900 },
  get_element_screenshot: {
    needs: ['script', 'capture'],
    params: { selector: PROBE.selector, inline: true },
    reply: (data) => data.width === 80,
  },
  pdf: { params: { path: 'page.pdf' }, reply: (data) => data.size > 1000 },
};

const CLICKED = saw('click', 'go');
const AT_PROBE = { x: PROBE.x, y: PROBE.y };
/** @type {Case} */
const FOCUSED = { before: [run('who.select()')] };
const NAMED = `who.value === 'Ada'`;

/** @type {Record<string, Case>} */
const ACTING = {
  click_element_by_index: act(GO, CLICKED),
  click_element_by_selector: act(GO, CLICKED),
  click_element_by_text: act({ text: 'Proceed' }, CLICKED),
  click_element_by_role: act({ role: 'button', name: 'Proceed' }, CLICKED),
  mouse_click_by_selector: act(GO, CLICKED),
  hover_and_click: act({ ...GO, hoverDelayMs: 0 }, CLICKED),
  double_click_element_by_index: act(GO, saw('dblclick', 'go')),
  hover_element_by_index: act(GO, saw('mousemove', 'go'), { before: [['mouse_move', AT_PROBE]] }),
  focus_element_by_index: act(NAME, 'document.activeElement === who'),
  drag_element_by_index: act(
    { ...GO, targetSelector: PROBE.selector },
    `${saw('mousedown', 'go')} && ${saw('mouseup', 'probe')}`,
  ),
  check_element_by_index: act(AGREE, 'agree.checked'),
  uncheck_element_by_index: act(AGREE, '!agree.checked', { before: [run('agree.checked = true')] }),
  select_dropdown_option: act({ selector: '#land', text: 'Peru' }, `land.value === 'Peru'`),
  input_text: act({ ...NAME, text: 'Ada' }, NAMED),
  input_text_by_selector: act({ ...NAME, text: 'Ada' }, NAMED),
  input_text_by_label: act({ label: 'Your name', text: 'Ada' }, NAMED),
  type_text: act({ ...NAME, text: 'y' }, `who.value === 'xy'`),
  clear_text: act(NAME, `who.value === ''`),
  fill_form: act({ fields: [{ ...NAME, value: 'Ada' }] }, NAMED),
  send_keys: act({ keys: 'Backspace' }, `who.value === ''`, FOCUSED),
  press_key: act({ key: 'Backspace' }, `who.value === ''`, FOCUSED),
  keyboard_type: act({ text: 'Ada' }, NAMED, FOCUSED),
  key_down: act({ keys: 'Shift' }, saw('keydown', 'who'), { ...FOCUSED, after: [['key_up', { keys: 'Shift' }]] }),
  key_up: act({ keys: 'Shift' }, saw('keyup', 'who'), { before: [run('who.focus()'), ['key_down', { keys: 'Shift' }]] }),
  mouse_click: act(AT_PROBE, saw('click', 'probe')),
  mouse_move: act(AT_PROBE, saw('mousemove', 'probe'), { before: [['mouse_move', { x: 1, y: 1 }]] }),
  mouse_down: act({}, saw('mousedown', 'probe'), { before: [['mouse_move', AT_PROBE]], after: [['mouse_up']] }),
  mouse_up: act({}, saw('mouseup', 'probe'), { before: [['mouse_move', AT_PROBE], ['mouse_down']] }),
  mouse_wheel: act({ deltaY: 100 }, 'scrollY > 0', { before: [['mouse_move', { x: 1, y: 1 }]] }),
  scroll: act({ down: true, numPages: 1 }, 'scrollY > 0'),
  scroll_to_text: act({ text: 'The very end' }, 'scrollY > 0'),
  set_viewport: {
    params: { width: 900, height: 600 },
    before: [['set_viewport', { width: 800, height: 600 }]],
    page: 'innerWidth === 900',
  },
  upload_file: act({ selector: '#file', filename: 'a.txt', contentBase64: 'aGk=' }, 'file.files[0].size === 2'),
  browser_action: act({ action: 'click', coordinate: `${PROBE.x},${PROBE.y}` }, saw('click', 'probe'), {
    needs: [...ACT, 'capture'],
  }),
};

/** @type {Step[]} */
const ALERT = [run('alert("hi")')];
/** @type {Step[]} */
const ASK = [['request_human_input', { prompt: 'Code?' }]];
/** @type {Step[]} */
const FETCH = [['get_requests'], run(`fetch('/dot.gif').then((response) => response.text())`)];
/** @type {Step} */
const DOWNLOAD = ['click_element_by_selector', { selector: '#save' }];
/** @type {Step} */
const BLOCK = ['route', { urlPattern: '**/slow', action: 'mock', body: 'mocked' }];
const SLOW = `fetch('/slow').then((response) => response.text())`;

/** @type {Record<string, Case>} */
const SERVICE = {
  list_tasks: { reply: (data) => data.count > 0 },
  get_config: { reply: (data) => data.version },
  list_methods: { reply: (data) => data.count > 100 },
  list_profiles: { reply: (data) => Array.isArray(data.profiles) },
  get_task_status: { reply: (data) => data.tabs.length === 1 },
  cancel_command: { reply: (data) => data.accepted === false },
  subscribe: { params: { events: ['dialog'] }, after: [['unsubscribe']], reply: (data) => data.events.includes('dialog') },
  unsubscribe: { before: [['subscribe', { events: ['dialog'] }]], reply: (data) => Array.isArray(data.events) },
  get_action_history: { reply: (data) => data.total > 0 },
  export_scenario: { reply: (data) => data.text.includes('steps') },
  get_dialog: { before: ALERT, reply: (data) => data.dialog.message === 'hi' },
  get_js_dialog: { before: ALERT, reply: (data) => data.dialog.message === 'hi' },
  clear_dialog: { before: ALERT, reply: (data) => data.cleared },
  clear_js_dialog: { before: ALERT, reply: (data) => data.cleared },
  set_dialog_behavior: { params: { dismiss: false }, page: 'confirm("sure?")' },
  get_console_logs: { ...read({}, (data) => data.total > 0), before: [run('console.log("hi")')] },
  clear_console_logs: {
    needs: READ,
    before: [run('console.log("hi")')],
    after: [['get_console_logs']],
    reply: (_, later) => later.logs.length === 0,
  },
  take_control: { after: [['send_input', { events: [{ type: 'move', x: 1, y: 1 }] }], ['release_control']] },
  release_control: { before: [['take_control']], page: 'window.seen !== undefined' },
  send_input: {
    needs: ['input'],
    params: {
      events: [
        { type: 'move', x: 1, y: 1 },
        { type: 'move', ...AT_PROBE },
      ],
    },
    before: [['take_control']],
    after: [['release_control']],
    page: saw('mousemove', 'probe'),
  },
  request_human_input: { params: { prompt: 'Code?' }, reply: (data) => data.status === 'pending' },
  submit_human_input: {
    before: ASK,
    params: ({ requestId }) => ({ requestId, answer: '1' }),
    reply: (data) => data.status === 'answered',
  },
  get_human_input: { before: ASK, params: ({ requestId }) => ({ requestId }), reply: (data) => data.status === 'pending' },
  list_human_inputs: { before: ASK, reply: (data) => data.requests.length > 0 },
};

/** These come last, since some leave the task recording or emulating. @type {Record<string, Case>} */
const STATE = {
  set_cookie: { needs: READ, params: { name: 'a', value: '1' }, page: `document.cookie.includes('a=1')` },
  get_cookies: { ...read({}, (data) => data.count === 1), before: [run(`document.cookie = 'a=1'`)] },
  clear_cookies: { needs: READ, before: [run(`document.cookie = 'a=1'`)], page: `document.cookie === ''` },
  set_local_storage: { needs: READ, params: { key: 'a', value: '1' }, page: `localStorage.a === '1'` },
  get_local_storage: { ...read({ key: 'a' }, (data) => data.value === '2'), before: [run('localStorage.a = 2')] },
  clear_local_storage: { needs: READ, before: [run('localStorage.a = 2')], page: 'localStorage.length === 0' },
  save_state: {
    needs: ['script', 'script'],
    params: { path: 'state.json' },
    before: [run('localStorage.a = 2')],
    reply: (data) => data.originCount === 1,
  },
  list_downloads: { before: [DOWNLOAD], reply: (data) => data.count > 0 },
  get_download: { before: [DOWNLOAD], reply: (data) => data.size === 2 },
  get_requests: { before: FETCH, params: { filter: 'dot.gif' }, reply: (data) => data.count > 0 },
  wait_for_response: { before: FETCH, params: { urlPattern: 'dot.gif' }, reply: (data) => data.status === 200 },
  get_response_body: { before: FETCH, params: { filter: 'dot.gif' }, reply: (data) => data.bodyLength > 0 },
  get_page_diagnostics: read({}, (data) => data.page.title === 'Workbench'),
  route: { before: [['unroute']], params: BLOCK[1], page: `${SLOW}.then((text) => text === 'mocked')` },
  unroute: { before: [BLOCK], page: `${SLOW}.then((text) => text === 'ok')` },
  set_headers: { params: { headers: { 'X-Variant': 'b' } }, reply: (data) => Object.keys(data.headers).length === 1 },
  set_credentials: { params: { username: 'ada', password: 'open sesame' }, reply: (data) => data.origin },
  set_media: { params: { colorScheme: 'dark' }, page: `matchMedia('(prefers-color-scheme: dark)').matches` },
  grant_permissions: {
    params: { permissions: ['geolocation'] },
    page: `navigator.permissions.query({ name: 'geolocation' }).then(({ state }) => state === 'granted')`,
  },
  set_geolocation: {
    params: { latitude: 48, longitude: 2 },
    page: 'new Promise((done, fail) => navigator.geolocation.getCurrentPosition(({ coords }) => done(coords.latitude === 48), fail))',
  },
  set_offline: { params: { offline: false }, before: [['set_offline', { offline: true }]], page: 'navigator.onLine' },
};

/** @param {string} url The workbench page. @returns {Record<string, Case>} */
export const casesFor = (url) => ({ ...READING, ...ACTING, ...navigation(url), ...SERVICE, ...STATE });
