import assert from 'node:assert/strict';
import { test } from 'node:test';
import { eventually, forEachTarget } from '../support/suite.js';

const COUNTER = '<title>Counter</title><script>let runs = 0</script>';
const bump = { execute_js: { body: '++runs' } };
const runs = async (task) => (await task.call('execute_js', { body: 'runs' })).result;
const tally = ({ count, succeeded, failed, expectFailed, notExecuted, stopReason }) => [count, succeeded, failed, expectFailed, notExecuted, stopReason];

forEachTarget('assertions and batches', (world) => {
  test('expect tries the page again, and never the command', async () => {
    const task = await world.open(COUNTER);
    const body = 'setTimeout(() => window.late = { n: 1 }, 150), ++runs';
    const { expectResult } = await task.call('execute_js', { body, expect: { js: 'late.n', equals: 1 }, readback: 'runs' });
    assert.deepEqual([expectResult.passed, expectResult.actual], [true, 1]);
    const failure = await task.fails('ACTION_FAILED', 'execute_js', { body: '++runs', expect: { js: 'late.n', equals: '1', timeoutMs: 100 } });
    assert.match(failure.msg, /the command ran, but `expect` failed on `late.n`: wanted equals "1", got 1/);
    assert.deepEqual([failure.result, failure.actionExecuted, await runs(task)], [2, true, 2]);
  });

  test('a failed precondition runs nothing; readback reads afterwards', async () => {
    const task = await world.open(COUNTER);
    const failure = await task.fails('PRECONDITION_FAILED', 'execute_js', { body: '++runs', precondition: { js: 'runs', timeoutMs: 0 } });
    assert.deepEqual([failure.actionExecuted, failure.preconditionResult.attempts], [false, 1]);
    const reply = await task.call('execute_js', { body: '++runs', precondition: { js: 'runs', equals: 0 }, readback: 'runs * 10' });
    assert.deepEqual([reply.preconditionResult.passed, reply.readback.result], [true, 10]);
    assert.match((await task.fails('ACTION_FAILED', 'get_title', { readback: 'absent' })).readbackError, /ReferenceError/);
  });

  test('every matcher must hold, on elements and on fields', async () => {
    const task = await world.open('<p>Total: <b>$42</b></p><p hidden>Declined</p><input value="tea"><input type="password" value="hunter2">');
    const cases = [
      [{ selector: 'p' }, true],
      [{ selector: 'text=Declined' }, false],
      [{ selector: 'text=Declined', hidden: true, count: 1 }, true],
      [{ selector: '#absent', visible: false }, true],
      [{ selector: 'p', text: 'total:  $42', notText: 'Declined', count: '2' }, true],
      [{ selector: 'p', text: '$42', count: 1 }, false],
      [{ selector: 'p', notText: 'TOTAL' }, false],
      [{ selector: '#absent', notText: 'Declined' }, false],
      [{ selector: 'input >> nth=0', equals: 'tea' }, true],
      [{ selector: 'input', text: 'hunter' }, false],
      [{ js: 'null', equals: null }, true],
      [{ js: '"text"', equals: null }, false],
      [{ js: 'absent', truthy: false }, false],
      [{ field: 'tabs.length', min: 1, max: 1 }, true],
      [{ field: 'tabs.0.current' }, true],
      [{ field: 'tabs.0.titel', notEquals: 'Error' }, false],
    ];
    for (const [assertion, passes] of cases) {
      const reply = await task.send('get_tabs', { expect: { ...assertion, timeoutMs: 0 } });
      assert.deepEqual([reply.ok, reply.data.expectResult.passed], [passes, passes], JSON.stringify([assertion, reply]));
      assert.doesNotMatch(JSON.stringify(reply), /hunter2/);
    }
  });

  test('a malformed assertion stops the command from running', async () => {
    const task = await world.open(COUNTER);
    const malformed = [{ js: '1', equal: 2 }, { equals: 1 }, { js: '1', field: 'a' }, { js: '1', text: 'a' }, { selector: 'a[' }, { selector: 'p', text: '' }, 'true'];
    for (const expect of malformed) await task.fails('INVALID_PARAMS', 'execute_js', { body: '++runs', expect });
    await task.fails('INVALID_PARAMS', 'execute_js', { body: '++runs', precondition: { field: 'result' } });
    assert.equal(await runs(task), 0);
  });

  test('batches run in order from start to close, and keep passwords out of the history', async () => {
    const commands = [
      { start: {} },
      { navigate: { url: world.site.page('<title>Form</title><input type="password">') } },
      { input_text_by_selector: { selector: 'input', text: 'hunter2' }, precondition: { selector: 'input' } },
      { get_title: null, expect: { field: 'title', equals: 'Form' } },
    ];
    const task = world.client.task();
    const report = await task.call('commands', { commands });
    assert.deepEqual(tally(report), [4, 4, 0, 0, 0, undefined]);
    const { index, command, ok, data, expectResult } = report.results[3];
    assert.deepEqual([index, command, ok, data.title, expectResult.passed], [3, 'get_title', true, 'Form', true]);
    const history = JSON.stringify(await task.call('get_action_history', { all: true }));
    assert.ok(history.includes('input_text_by_selector') && !history.includes('hunter2'), history);
    await task.call('commands', { commands: ['close'] });
    await task.fails('TASK_NOT_FOUND', 'get_title');
  });

  test('one bad step means that none runs', async () => {
    const task = await world.open(COUNTER);
    const bad = [{ get_titel: {} }, { navigate: {} }, { commands: { commands: [bump] } }, { ...bump, expects: {} }, {}, 7, { ...bump, expect: { js: '1', eq: 1 } }];
    const { errors, actionExecuted } = await task.fails('INVALID_PARAMS', 'commands', { commands: [bump, ...bad] });
    assert.deepEqual([errors.map((error) => error.split(':')[0]), actionExecuted], [bad.map((_, index) => `step ${index + 1}`), false]);
    await task.fails('INVALID_PARAMS', 'commands', { commands: [] });
    await task.fails('LIMIT_EXCEEDED', 'commands', { commands: Array(201).fill(bump) });
    assert.equal(await runs(task), 0);
  });

  test('batches stop at a failed step or assertion unless told otherwise', async () => {
    const task = await world.open(COUNTER);
    const fails = (commands, params) => task.fails('ACTION_FAILED', 'commands', { commands, ...params });
    const slow = { wait: { seconds: 60, commandTimeoutMs: 20 } };
    const unmet = { get_title: {}, expect: { field: 'title', equals: 'Other' } };
    const stopped = await fails([slow, bump]);
    assert.deepEqual([tally(stopped), stopped.results[0].error.code], [[1, 0, 1, 0, 1, 'stopOnError'], 'COMMAND_TIMEOUT']);
    const missed = await fails([slow, unmet, bump], { stopOnError: false });
    assert.deepEqual(tally(missed), [2, 0, 1, 1, 1, 'stopOnExpectFailure']);
    assert.deepEqual([missed.results[1].ok, missed.results[1].expectResult.actual], [true, 'Counter']);
    const barred = await fails([{ ...bump, precondition: { js: 'false', timeoutMs: 0 } }, bump], { stopOnError: false });
    assert.deepEqual(tally(barred), [1, 0, 1, 0, 1, 'stopOnExpectFailure']);
    assert.deepEqual(tally(await fails([{ wait: { seconds: 0.05 } }, bump], { maxDurationMs: 10 })), [1, 1, 0, 0, 1, 'maxDurationMs(10ms)']);
    assert.equal(await runs(task), 0);
    assert.deepEqual(tally(await fails([unmet, bump], { stopOnExpectFailure: false })), [2, 1, 0, 1, 0, undefined]);
  });

  test('a cancelled batch says what it had done, and does no more', async () => {
    const task = await world.open(COUNTER);
    const announce = { execute_js: { body: 'fetch("/hang?batch")' } };
    const running = task.fails('COMMAND_CANCELLED', 'commands', { commands: [bump, announce, bump] });
    await eventually(() => assert.ok(world.site.requests.includes('/hang?batch')));
    await task.call('cancel_command');
    assert.deepEqual([tally(await running), await runs(task)], [[1, 1, 0, 0, 1, 'cancelled'], 1]);
  });
});
