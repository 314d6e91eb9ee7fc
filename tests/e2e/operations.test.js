import assert from 'node:assert/strict';
import { test } from 'node:test';
import { startService } from '../support/service.js';
import { eventually, forEachTarget } from '../support/suite.js';

forEachTarget('operations', (world) => {
  test('a service whose log nobody reads still starts browsers and stops', async (context) => {
    const service = await startService({ args: world.flags });
    context.after(() => service.stop('SIGKILL'));
    service.closeLog();
    await (await service.connect()).call('a', 'start', { ephemeral: true });
    process.kill(service.pid, 'SIGTERM');
    assert.equal((await service.exited)[0], 0);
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
}, { keeper: false });
