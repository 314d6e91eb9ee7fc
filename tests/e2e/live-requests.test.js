import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { visitor } from '../support/live.js';
import { decode } from '../support/pixels.js';
import { forEachTarget } from '../support/suite.js';

forEachTarget('asking a person', (world) => {
  test('a long poll gets the answer, past a busy queue, and the answer is kept out of records', async (t) => {
    const task = await world.open('<title>Code</title>');
    const person = await visitor(t, world, task);
    await person.call('subscribe');
    const busy = task.send('wait_for_new_tab', { timeoutMs: 120_000 });
    const { requestId, ...asked } = await task.call('request_human_input', { prompt: 'Your code?' });
    assert.deepEqual([asked.status, asked.prompt, asked.url, asked.expiresInSeconds], ['pending', 'Your code?', task.url, 300]);
    assert.equal((await task.call('get_human_input', { requestId, timeoutSeconds: 0.05 })).status, 'pending');
    const polled = task.call('get_human_input', { requestId, timeoutSeconds: 120 });
    const [open] = (await person.client.call(undefined, 'list_human_inputs')).requests;
    assert.deepEqual([open.id, open.requestId], [task.id, requestId]);

    await person.call('submit_human_input', { requestId, answer: 'kumquat' });
    assert.deepEqual([(await polled).status, (await polled).answer], ['answered', 'kumquat']);
    await person.fails('ACTION_FAILED', 'submit_human_input', { requestId, answer: 'second' });
    assert.deepEqual((await person.call('list_human_inputs')).requests, []);
    const heard = person.client.events.filter(({ event }) => event === 'human_input');
    assert.deepEqual(heard.map(({ data }) => data.status), ['pending', 'answered']);
    assert.doesNotMatch(JSON.stringify([heard, await task.call('get_task_status'), world.service.log()]), /kumquat/);
    await task.call('cancel_command');
    await busy;
  });

  test('steps are answered one by one or together, and each may show an element', async () => {
    const task = await world.open('<div id=puzzle style="width:120px;height:40px;margin-top:2000px;background:blue"></div>');
    const steps = [{ prompt: 'Read this', selector: '#puzzle' }, { prompt: 'Name?', index: 99 }, { prompt: 'Town?' }];
    const asked = await task.call('request_human_input', { steps, inline: true });
    const [{ requestId }, [shown, lost]] = [asked, asked.steps];
    const picture = await decode(shown.imageBase64);
    assert.deepEqual([asked.stepCount, picture.width, picture.height, picture.colour(60, 20)], [3, 120, 40, 'blue']);
    assert.equal(readFileSync(shown.imagePath, 'base64'), shown.imageBase64);
    assert.match(lost.imageError, /99|snapshot/);

    await task.fails('INVALID_ARGUMENT', 'submit_human_input', { requestId, answer: 'for which step?' });
    await task.fails('INVALID_ARGUMENT', 'submit_human_input', { requestId, answers: { s1: 'kept?', s9: 'no' } });
    const partial = await task.call('submit_human_input', { requestId, stepId: 's2', answer: 'Ada' });
    assert.deepEqual([partial.status, partial.pendingSteps.map(({ stepId }) => stepId)], ['partial', ['s1', 's3']]);
    assert.doesNotMatch(JSON.stringify(await task.call('list_human_inputs')), /"Ada"/);
    await task.call('submit_human_input', { requestId, answers: { S1: 42, s3: 'Oslo' } });
    const done = await task.call('get_human_input', { requestId });
    assert.deepEqual([done.status, ...done.steps.map(({ answer }) => answer)], ['answered', '42', 'Ada', 'Oslo']);
  });

  test('a request expires, ends with its task, and belongs to no other', async () => {
    const [task, other] = [await world.start(), world.client.task('keeper')];
    const { requestId } = await task.call('request_human_input', { prompt: 'Quick', expiresInSeconds: 1, timeoutSeconds: 500 });
    await other.fails('INVALID_ARGUMENT', 'get_human_input', { requestId });
    const late = await task.call('get_human_input', { requestId, timeoutSeconds: 120 });
    assert.deepEqual([late.status, late.expired], ['expired', true]);
    assert.match((await task.fails('ACTION_FAILED', 'submit_human_input', { requestId, answer: 'x' })).msg, /expired/);

    await task.fails('INVALID_PARAMS', 'request_human_input', { prompt: ' ' });
    await task.fails('INVALID_ARGUMENT', 'request_human_input', { prompt: 'In seconds', expiresAt: 1_900_000_000 });
    await task.fails('UNSUPPORTED', 'request_human_input', { prompt: 'Read', ocr: true });
    const open = await task.call('request_human_input', { prompt: 'Never answered' });
    const polled = task.fails('TASK_NOT_FOUND', 'get_human_input', { requestId: open.requestId, timeoutSeconds: 120 });
    await task.call('close');
    await polled;
  });
});

forEachTarget('waiting for a person', (world) => {
  test('is not idleness, and a viewer that falls silent loses control', async (t) => {
    await world.client.call(undefined, 'subscribe');
    const closed = (task) => world.client.event(({ event, id }) => event === 'task_closed' && id === task.id);
    const task = await world.start();
    const { requestId } = await task.call('request_human_input', { prompt: 'Anyone there?' });
    const person = await visitor(t, world, task);
    await person.call('take_control');
    await closed(await world.start());
    assert.equal((await task.call('get_task_status')).controlled, true, 'a viewer that answers pings keeps control');

    person.client.socket.pause();
    await task.call('get_title');
    await task.call('submit_human_input', { requestId, answer: 'yes' });
    await closed(task);
  });
}, { args: ['--idle-timeout', '2', '--control-timeout', '2'], keeper: false });
