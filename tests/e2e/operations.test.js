import assert from 'node:assert/strict';
import { test } from 'node:test';
import { startService } from '../support/service.js';
import { eventually, forEachTarget } from '../support/suite.js';

const LIMITS = ['--max-tasks', '2', '--max-tabs', '3', '--max-queue-depth', '2', '--max-result-chars', '100000'];

forEachTarget('operations', (world) => {
  const get = (path) => fetch(world.service.url + path);

  test('past a limit comes LIMIT_EXCEEDED, and other tasks go on', async () => {
    const task = await world.open(`<body style="height:100vh" onclick="for (let n = 0; n < 4; n++) window.open('/ok')">`);
    await world.client.fails('LIMIT_EXCEEDED', 'third', 'start');
    assert.deepEqual([(await get('/health')).status, (await get('/health/ready')).status], [200, 503]);
    await task.fails('LIMIT_EXCEEDED', 'execute_js', { body: `'x'.repeat(1e8)` });
    await task.call('mouse_click', { x: 50, y: 50 });
    await eventually(async () => assert.equal((await task.call('get_tabs')).tabs.length, 3));
    await task.fails('LIMIT_EXCEEDED', 'new_tab');
    const queued = [1, 2, 3].map(() => task.send('wait_for_new_tab', { baseline: 9 }));
    await task.fails('LIMIT_EXCEEDED', 'get_url');
    assert.equal((await world.client.call('keeper', 'get_url')).url, 'about:blank');
    await task.call('close', { force: true });
    await Promise.all(queued);
    assert.equal((await get('/health/ready')).status, 200);
    const metrics = await (await get('/metrics')).text();
    assert.match(metrics, /^tabwire_commands_total\{method="new_tab",outcome="LIMIT_EXCEEDED"\} 1$/m);
    assert.match(metrics, /^tabwire_tasks 1$/m);
  });

  test('SIGTERM lets a running command finish, and takes no new one', async (context) => {
    const service = await startService({ args: [...world.flags, '--stop-timeout', '60', '--log-json'] });
    context.after(() => service.stop());
    const client = await service.connect();
    await client.call('a', 'start', { ephemeral: true });
    const arrived = new Promise((resolve) => world.site.route('/held', (_, response) => resolve(response)));
    const running = client.call('a', 'navigate', { url: `${world.site.a}/held` });
    const response = await arrived;
    process.kill(service.pid, 'SIGTERM');
    await eventually(async () => assert.equal((await fetch(`${service.url}/health/ready`)).status, 503));
    assert.equal((await client.fails('COMMAND_CANCELLED', 'a', 'get_url')).retryable, true);
    response.writeHead(200, { 'content-type': 'text/html' }).end('late');
    assert.deepEqual([(await running).status, (await service.exited)[0]], [200, 0]);
    assert.ok(service.log().trim().split('\n').map((line) => JSON.parse(line)).some(({ fields }) => fields.message === 'stopping'));
  });
}, { args: LIMITS });
