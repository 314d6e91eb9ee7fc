// Each limit, and pages that push at them, with the service's memory capped.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { before, test } from 'node:test';
import { eventually, forEachTarget } from '../support/suite.js';

const MEMORY_CAP = 192 << 20;
const LIMITS = {
  tasks: 2, tabs: 3, 'queue-depth': 200, 'batch-steps': 3, 'log-lines': 20, history: 5,
  'message-bytes': 2e6, 'file-bytes': 1e6, 'stored-bytes': 2.5e6, 'unread-bytes': 4e6, 'result-chars': 3e6,
};

forEachTarget('limits', (world) => {
  // The browser runs already, so the cap is the service's alone.
  before(() => execFileSync('prlimit', ['--pid', String(world.service.pid), `--data=${MEMORY_CAP}`]));
  const http = (path, options) => fetch(world.service.url + path, options);
  const othersGoOn = async () => assert.equal((await world.client.call('keeper', 'get_url')).url, 'about:blank');

  test('tasks, queues, batches and messages', async () => {
    const task = await world.start();
    await world.client.fails('LIMIT_EXCEEDED', 'third', 'start');
    assert.deepEqual([(await http('/health')).status, (await http('/health/ready')).status], [200, 503]);
    await task.fails('LIMIT_EXCEEDED', 'commands', { commands: Array(4).fill({ get_url: {} }) });
    const talker = await world.service.connect();
    talker.socket.on('error', () => {}).send('x'.repeat(2e6 + 1));
    await once(talker.socket, 'close');
    assert.equal((await http('/command', { method: 'POST', body: ' '.repeat(2e6 + 1) }).catch(() => ({ status: 413 }))).status, 413);

    const queued = Array.from({ length: 201 }, () => task.send('wait_for_new_tab', { baseline: 9 }));
    await task.fails('LIMIT_EXCEEDED', 'get_url');
    await othersGoOn();
    await task.call('close', { force: true });
    await Promise.all(queued);
    assert.equal((await http('/health/ready')).status, 200);
    const metrics = await (await http('/metrics')).text();
    assert.match(metrics, /^tabwire_commands_total\{method="start",outcome="LIMIT_EXCEEDED"\} 1$/m);
    assert.match(metrics, /^tabwire_tasks 1$/m);
  });

  test('stored files, until some are deleted', async () => {
    const task = await world.open(`<a href="${world.site.file('x'.repeat(6e5), 'text/csv', { headers: { 'content-disposition': 'attachment; filename=a.csv' } })}">Get</a>`);
    const upload = async (name, size) => (await http(`/upload?name=${name}`, { method: 'POST', body: Buffer.alloc(size) })).json();
    const download = async () => (await task.call('click_element_by_selector', { selector: 'a' }), task.send('get_download', { inline: false, timeoutMs: 20_000 }));
    assert.match((await upload('big', 1e6 + 1)).msg, /--max-file-bytes/);
    assert.equal((await upload('one', 1e6)).ok, true);
    const { url } = (await download()).data;
    assert.equal((await upload('two', 9e5)).ok, true);
    assert.equal((await upload('two', 9e5)).ok, true, 'a file that is replaced makes room');
    for (const refused of [await upload('three', 1), await task.send('screenshot'), await download()]) {
      assert.deepEqual([refused.data.errorCode, /--max-stored-bytes/.test(refused.msg)], ['LIMIT_EXCEEDED', true], refused.msg);
    }
    assert.equal((await (await http(url)).text()).length, 6e5);
    await othersGoOn();
    const remove = async (path) => (await http(path, { method: 'DELETE' })).status;
    assert.deepEqual([await remove(`/data/keeper/..%2F${task.id}%2Fdownloads%2Fa.csv`), await remove(url), await remove(url)], [404, 200, 404]);
    const shot = await task.call('screenshot');
    assert.deepEqual([await remove(`/data/${task.id}`), (await http(shot.url)).status, await remove('/data/..%2Fuploads')], [200, 404, 404]);
  });

  test('a client that stops reading', async () => {
    const [task, deaf] = [await world.open('<script>big = "x".repeat(2e6)</script>'), await world.service.connect()];
    deaf.socket.pause();
    // Unbounded, these replies would pass the memory cap.
    const replies = Array.from({ length: 150 }, () => deaf.send(task.id, 'execute_js', { body: 'big', settle: false }));
    await eventually(async () => assert.match(await (await http('/metrics')).text(), /method="execute_js",outcome="LIMIT_EXCEEDED"/), 60_000);
    await othersGoOn();
    await task.call('get_url');
    deaf.socket.resume();
    for (const { ok, data, msg } of await Promise.all(replies)) {
      if (ok) assert.equal(data.result.length, 2e6);
      else assert.deepEqual([data.errorCode, data.actionExecuted, /--max-unread-bytes/.test(msg)], ['LIMIT_EXCEEDED', false, true]);
    }
    // One reply past the limit is no backlog.
    const [many, next] = await Promise.all(['Array(2e5).fill(0)', 'big.length'].map((body) => deaf.call(task.id, 'execute_js', { body })));
    assert.deepEqual([many.result.length, next.result], [2e5, 2e6]);
    deaf.close();
  });

  test('a 100 MB result and a console flood', async () => {
    const task = await world.open(`<body style="height:100vh" onclick="for (let n = 0; n < 1e5; n++) console.log(n, 'x'.repeat(3000))">`);
    await task.fails('LIMIT_EXCEEDED', 'execute_js', { body: `'x'.repeat(1e8)` });
    await task.call('mouse_click', { x: 50, y: 50 });
    const { logs } = await task.call('get_console_logs');
    assert.deepEqual([logs.length, /99999/.test(JSON.stringify(logs.at(-1)))], [20, true]);
    for (let count = 0; count < 6; count++) await task.call('execute_js', { body: '1', settle: false });
    assert.equal((await task.call('get_action_history')).actions.length, 5);
    await othersGoOn();
  });

  test('a popup storm', async () => {
    const task = await world.open(`<body style="height:100vh" onclick="popups = Array.from({ length: 10 }, () => window.open('/ok'))">`);
    await task.call('mouse_click', { x: 50, y: 50, settle: false, commandTimeoutMs: 90_000 });
    await eventually(async () => {
      await task.call('switch_tab', { pageIndex: 0 });
      assert.equal((await task.call('execute_js', { body: 'popups.filter((popup) => !popup.closed).length', settle: false })).result, 2);
    });
    assert.equal((await task.call('get_tabs')).tabs.length, 3);
    await task.fails('LIMIT_EXCEEDED', 'new_tab');
    await othersGoOn();
  });

  test('frames without end', async () => {
    const url = world.site.route('/deeper', (_, response, query) => {
      const depth = Number(query.get('depth'));
      response.writeHead(200, { 'content-type': 'text/html' }).end(`<p>Depth ${depth}</p><iframe src="/deeper?delay=150&depth=${depth + 1}"></iframe>`);
    });
    const task = await world.start();
    await task.call('navigate', { url });
    // Firefox stops at ten, and Chrome at a thousand.
    await eventually(() => assert.ok(world.site.requests.includes('/deeper?delay=150&depth=8')));
    await othersGoOn();
    await task.call('close', { force: true });
  });

  test('more frames than are listed', { skip: world.wire === 'classic' && 'only to save time: classic takes most of a minute to enter that many' }, async () => {
    const wide = await world.open('<iframe></iframe>'.repeat(210));
    assert.equal((await wide.call('list_frames', { commandTimeoutMs: 90_000 })).frames.length, 200);
    await othersGoOn();
  });
}, { args: Object.entries(LIMITS).flatMap(([name, value]) => [`--max-${name}`, String(value)]) });

forEachTarget('a crowd', (world) => {
  test('100 tasks work at once', { skip: world.name !== 'chrome-bidi' && 'only to save time: one target stands for all' }, async () => {
    const tasks = [];
    while (tasks.length < 100) tasks.push(await world.start());
    const url = world.site.page('<button onclick="document.title = location.search">Name</button>');
    const patient = { commandTimeoutMs: 200_000 };
    const titles = await Promise.all(tasks.map(async (task) => {
      await task.call('navigate', { url: `${url}?${task.id}`, timeoutMs: 120_000 });
      await task.call('mouse_click', { x: 20, y: 18, ...patient });
      return (await task.call('get_title', patient)).title;
    }));
    assert.deepEqual(titles, tasks.map(({ id }) => `?${id}`));
    await world.client.call(undefined, 'shutdown');
  });
}, { keeper: false });
