// The front ends and their guards. None of this needs a browser.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { request } from 'node:http';
import { json } from 'node:stream/consumers';
import { after, before, describe, test } from 'node:test';
import { BINARY, startService } from '../support/service.js';

async function ask(url, { body, ...options } = {}) {
  const [response] = await once(request(url, { method: body === undefined ? 'GET' : 'POST', ...options }).end(body), 'response');
  return { status: response.statusCode, headers: response.headers, reply: response.statusCode === 204 ? response.resume() : await json(response) };
}

describe('front ends', () => {
  let service;
  before(async () => {
    service = await startService({ args: ['--allow-host', 'Tabwire.Internal', '--allow-origin', 'https://app.test'], env: { TABWIRE_MAX_MESSAGE_BYTES: '10000' } });
  });
  after(() => service.stop());

  test('the routes answer, under /playwright too', async () => {
    assert.match(service.firstLine, /^listening on http:\/\/127\.0\.0\.1:\d+$/);
    for (const base of [service.url, `${service.url}/playwright`]) {
      assert.equal((await ask(`${base}/health`)).reply.data.pid, service.pid);
      assert.ok((await ask(`${base}/methods`)).reply.data.methods.includes('browser_action'));
      assert.equal((await ask(`${base}/tasks`)).reply.data.count, 0);
      assert.equal((await ask(`${base}/config`)).reply.data.limits.maxMessageBytes, 10000);
      const { status, reply } = await ask(`${base}/command`, { body: '\ufeff{"requestId":"r","id":1001,"method":"get_title"}\r\n' });
      assert.deepEqual([status, reply.requestId, reply.id, reply.ok, reply.code, reply.data.errorCode], [200, 'r', '1001', false, 0, 'TASK_NOT_FOUND']);
    }
  });

  test('HTTP mistakes get the envelope too', async () => {
    const cases = [
      ['/command', undefined, 405, 'INVALID_PARAMS'],
      ['/nowhere', undefined, 404, 'INVALID_PARAMS'],
      ['/command', '', 200, 'INVALID_PARAMS'],
      ['/command', '{"method":"subscribe"}', 200, 'UNSUPPORTED'],
      ['/command', '{"method":"start","params":{"browser":"lynx"}}', 400, 'INVALID_ARGUMENT'],
      ['/command', ' '.repeat(10001), 413, 'LIMIT_EXCEEDED'],
    ];
    for (const [path, body, ...expected] of cases) {
      const { status, reply } = await ask(service.url + path, { body });
      assert.deepEqual([status, reply.data.errorCode], expected);
    }
  });

  test('a bad frame gets an error that names the cause, and the socket lives', async () => {
    const client = await service.connect();
    const cases = [
      ['{nope', /not JSON/],
      ['[]', /an object with a `method`/],
      ['{"id":"a/b","method":"get_url"}', /no task id/],
      ['{"method":"get_url"}', /needs `id`/],
      ['{"id":1,"method":"get_titel"}', /did you mean get_title/],
      ['{"id":1,"method":"navigate","params":{"uri":"a"}}', /`url` is required/],
      ['{"id":1,"method":"navigate","params":{"url":"a","timeout":5}}', /use `timeoutMs`/],
      ['{"id":1,"method":"navigate","params":{"url":"a","waitUntil":"soon"}}', /one of commit, domcontentloaded, load, networkidle/],
      ['{"id":1,"method":"mouse_click","params":{"x":"left","y":1,"button":"4"}}', /`x` must be of type number.*`button` must be one of/],
      ['{"id":1,"method":"get_url","params":7}', /must be an object/],
    ];
    for (const [frame, cause] of cases) {
      client.socket.send(frame);
      const [reply] = await once(client, 'message');
      assert.equal(reply.ok, false);
      assert.match(reply.msg, cause);
    }
    const { schemas } = await client.call(undefined, 'list_methods', { filter: 'GO_TO', details: true });
    assert.deepEqual(schemas.map(({ method, params }) => [method, params.required]), [['go_to_url', ['url']]]);
    client.socket.send(' '.repeat(10001));
    assert.equal((await once(client, 'message'))[0].data.errorCode, 'LIMIT_EXCEEDED');
  });

  test('a client that does not read loses no reply', async () => {
    const client = await service.connect();
    client.socket.pause();
    const replies = Array.from({ length: 3000 }, () => client.call(undefined, 'list_methods'));
    assert.equal((await ask(`${service.url}/health`)).status, 200);
    client.socket.resume();
    assert.equal((await Promise.all(replies)).length, 3000);
    client.close();
  });

  test('a foreign Host or Origin is refused, on HTTP and on the upgrade', async () => {
    const { port } = new URL(service.url);
    const foreign = [{ host: 'rebound.test' }, { host: `localhost.rebound.test:${port}` }, { origin: 'http://127.0.0.1:1' }, { origin: 'null' }, { origin: 'https://app.test:8443' }];
    for (const headers of foreign) {
      const refused = await ask(`${service.url}/tasks`, { headers });
      assert.deepEqual([refused.status, refused.headers['access-control-allow-origin']], [403, undefined]);
      await assert.rejects(service.connect('', { headers }), /403/);
    }
    for (const headers of [{ host: `localhost:${port}` }, { host: 'tabwire.internal:80' }, { origin: service.url }, { origin: 'https://app.test' }]) {
      assert.equal((await ask(`${service.url}/tasks`, { headers })).status, 200);
      (await service.connect('', { headers })).close();
    }
    const preflight = await ask(`${service.url}/command`, { method: 'OPTIONS', headers: { origin: 'https://app.test' } });
    assert.deepEqual([preflight.status, preflight.headers['access-control-allow-origin']], [204, 'https://app.test']);
  });

  test('the token is needed once it is set, and must be set to listen beyond loopback', async (context) => {
    const guarded = await startService({ env: { TABWIRE_TOKEN: 's3cret+' } });
    context.after(() => guarded.stop());
    const status = async (path, authorization) => (await ask(guarded.url + path, { headers: authorization && { authorization } })).status;
    assert.deepEqual([await status('/tasks'), await status('/tasks', 'Bearer wrong'), await status('/tasks?token=s3cret%2B'), await status('/tasks', 'bearer s3cret+')], [401, 401, 401, 200]);
    await assert.rejects(guarded.connect('?token=wrong'), /401/);
    const client = await guarded.connect('?token=s3cret%2B');
    assert.doesNotMatch(JSON.stringify(await client.call(undefined, 'get_config')) + guarded.log(), /s3cret/);
    const exposed = spawnSync(BINARY, ['serve', '--listen', '0.0.0.0:0'], { encoding: 'utf8', timeout: 20_000 });
    assert.deepEqual([exposed.status, /--token is required/.test(exposed.stderr)], [2, true]);
  });
});
