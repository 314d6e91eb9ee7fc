import assert from 'node:assert/strict';
import { evaluate, usePortal } from '../support/portal.js';
import { eventually, forEachTarget } from '../support/suite.js';

const fetched = (task, url, init = {}) =>
  evaluate(task, `fetch(${JSON.stringify(url)}, ${JSON.stringify(init)}).then(async (r) => [r.status, await r.text()], () => 'failed')`);

forEachTarget('traffic', (world) => {
  const { test } = world;
  usePortal(world);

  test('diagnostics tell what went wrong, even with no records', async () => {
    const task = await world.start();
    const html = `<main>Hi</main><script src=/missing.js?token=abc></script><img src="${world.portal.otherOrigin}/a.png"><script>console.error('bad'); boom()</script>`;
    await task.call('navigate', { url: `${world.portal.page(html)}&csp=img-src 'self'`, waitUntil: 'load' });
    const found = await task.call('get_page_diagnostics');
    assert.deepEqual(found.httpErrors, [{ url: `${world.portal.origin}/missing.js?token=[redacted]`, resourceType: 'script', status: 404 }]);
    assert.deepEqual([found.consoleErrors.includes('bad'), found.page.mainTextLength], [true, 2]);
    assert.match(found.pageErrors[0], /boom/);
    assert.deepEqual(found.cspViolations.map(({ directive }) => directive), ['img-src']);
    assert.ok(found.findings.includes('uncaught errors: 1'));
  });

  test('diagnostics list the requests that failed', async () => {
    const task = await world.visit();
    assert.notEqual((await task.call('get_page_diagnostics')).failedRequests, undefined, 'there is no failedRequests');
    await fetched(task, '/reset');
    await eventually(async () => assert.match((await task.call('get_page_diagnostics')).failedRequests[0].url, /reset$/));
  });

  test('recording is lazy, on or off, and for one task', async () => {
    const [lazy, on, off] = [await world.visit(), await world.visit(undefined, { networkRecording: true }), await world.visit(undefined, { networkRecording: 'OFF' })];
    const began = Date.now();
    const first = await lazy.call('get_requests');
    assert.deepEqual([first.requests, first.recordedSince >= began], [[], true]);
    assert.match(first.note, /began with this call/);
    for (const task of [off, on, lazy]) await fetched(task, `/echo?from=${task.id}`);
    await lazy.call('wait_for_response', { urlPattern: '/echo' });
    const urls = async (task, params) => (await task.call('get_requests', params)).requests.map(({ url }) => url.slice(world.portal.origin.length));
    for (const task of [lazy, on]) assert.deepEqual(await urls(task, { filter: '/echo' }), [`/echo?from=${task.id}`]);
    assert.match((await urls(on, { resourceType: 'Document' }))[0], /^\/page/);
    assert.equal((await lazy.call('get_requests')).recordedSince, first.recordedSince);
    assert.equal((await off.call('get_requests')).networkRecorded, false);
    await off.fails('ACTION_FAILED', 'wait_for_response', { urlPattern: '/echo' });

    await fetched(on, '/redirect?to=/gone');
    await on.call('wait_for_response', { urlPattern: `${world.portal.origin}/gone` });
    assert.deepEqual((await on.call('get_requests', { filter: 'gone' })).requests.map(({ status }) => status), [302, 404]);
    assert.deepEqual(await urls(on, { failedOnly: true, resourceType: 'fetch', limit: 1 }), ['/gone']);
    assert.deepEqual(await urls(on, { since: Date.now() + 60_000 }), []);
    await on.call('close');
    await on.call('start');
    assert.equal((await on.call('get_requests')).total, 0);
  });

  test('bodies outlast a navigation, are bounded, and hide credentials unless asked', async () => {
    const task = await world.visit('<title>First</title>', { networkRecording: true });
    await fetched(task, '/echo?api_key=k3y', { method: 'POST', headers: { authorization: 'Bearer b3arer' }, body: 'user=ann&password=hunter2' });
    assert.equal((await task.call('wait_for_response', { urlPattern: '*/echo' })).status, 200);
    assert.match((await task.call('get_response_body', { filter: '/page' })).body, /First/);
    await task.call('navigate', { url: world.portal.page('next', world.portal.otherOrigin) });
    const masked = await task.call('get_response_body', { filter: '/echo', headers: true });
    assert.deepEqual([masked.request.postData, masked.request.postDataRedacted], ['user=ann&password=[redacted]', true]);
    assert.doesNotMatch(JSON.stringify([masked, await task.call('get_requests', { headers: true })]), /k3y|b3arer|hunter2/);
    const open = await task.call('get_response_body', { requestId: masked.requestId, headers: true, reveal: true });
    assert.deepEqual([JSON.parse(open.body).body, open.request.requestHeaders.authorization], ['user=ann&password=hunter2', 'Bearer b3arer']);
    const cut = await task.call('get_response_body', { filter: '/echo', index: 0, maxChars: 5 });
    assert.deepEqual([cut.body, cut.truncated, cut.bodyLength], ['{"hea', true, open.body.length]);
    await task.fails('ACTION_FAILED', 'get_response_body', { filter: '/never' });
    await task.fails('ACTION_TIMEOUT', 'wait_for_response', { urlPattern: '/echo', lookBackSeconds: 0, timeoutMs: 100 });
    await evaluate(task, `void setTimeout(() => fetch('/echo?late').then((r) => r.text()), 1500)`);
    const late = await task.call('wait_for_response', { urlPattern: '?late' });
    assert.deepEqual([late.bodyAvailable, late.request.resourceType], [true, 'fetch']);
  });

  test('an upload can wait for its response', async () => {
    const task = await world.visit(`<input type=file onchange="fetch('/upload', {method: 'POST', body: files[0]}).then((r) => r.text())">`);
    const { response } = await task.call('upload_file', { selector: 'input', filename: 'a.txt', contentBase64: 'aGk', responseUrl: '/upload' });
    assert.deepEqual([response.status, response.body], [200, '{"size":2}']);
  });

  test('routes mock, abort and resume for one task, its frames and its later tabs', async () => {
    const [task, other, { portal }] = [await world.visit(), await world.visit(), world];
    await task.call('route', { urlPattern: '**/api/*', action: 'MOCK', status: 201, body: '["é"]' });
    await task.call('route', { urlPattern: '**/api/orders', action: 'resume' });
    await task.call('route', { urlPattern: '**/echo' });
    await task.fails('INVALID_ARGUMENT', 'route', { urlPattern: '**', action: 'fulfil' });
    const outcomes = (asker) => Promise.all(['/api/stock', '/api/orders', '/api/a/b'].map((url) => fetched(asker, url)));
    const real = [[404, 'Not found'], [401, 'sign in'], [404, 'Not found']];
    assert.deepEqual([await outcomes(task), await outcomes(other)], [[[201, '["é"]'], ...real.slice(1)], real]);
    assert.deepEqual([await fetched(task, '/echo'), (await fetched(other, '/echo'))[0]], ['failed', 200]);
    assert.equal((await fetched(task, `${portal.otherOrigin}/api/stock`, { method: 'PUT', headers: { 'x-custom': '1' } }))[0], 201);
    await task.fails('NETWORK_ERROR', 'navigate', { url: `${portal.origin}/echo` });

    // Each asks while it loads, which is as early as a page can.
    const asker = (origin) => portal.page(`<script>asked = fetch('/api/stock').then((r) => r.status)</script>`, origin);
    const isMocked = async (frame) => assert.equal((await task.call('execute_js', { frame, body: 'asked' })).result, 201);
    const links = `<a id=same target=_blank rel=opener href="${asker()}">1</a> <a id=other target=_blank href="${asker(portal.otherOrigin)}">2</a>`;
    await task.call('navigate', { url: portal.page(`${links}<iframe src="${asker(portal.otherOrigin)}"></iframe>`), waitUntil: 'load' });
    await isMocked(1);
    for (const selector of ['#other', '#same']) {
      await task.call('switch_tab', { pageIndex: 0 });
      await task.call('click_element_by_selector', { selector, expectPopup: true });
      await isMocked();
    }
    assert.equal((await task.call('get_tabs')).tabs.length, 3);
    assert.deepEqual(await task.call('unroute', { urlPattern: '**/api/*' }), { removed: 1, routes: ['**/api/orders', '**/echo'] });
    assert.deepEqual(await outcomes(task), real);
    await task.call('close');
    assert.equal((await fetched(await world.visit(), '/echo'))[0], 200);
  });
});
