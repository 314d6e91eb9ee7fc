import assert from 'node:assert/strict';
import { test } from 'node:test';
import { bareUrl, formatLine } from '../../src/page/js/hooks/format.js';
import { wrap } from '../../src/page/js/hooks/wrap.js';
import { describeError, toPlain } from '../../src/page/js/script/values.js';
import { answer } from '../../src/page/js/shared/answer.js';
import { table } from './table.js';

// The console's formatter asks of every object whether it is a node.
globalThis.Node = class {};

const fail = (message) => assert.fail(new Error(message));
const loop = {};
loop.self = loop;

table(formatLine, [
  [[], ''],
  [['%s has %d%c items', 'cart', 2, 'color:red', null], 'cart has 2 items null'],
  [['100%s'], '100%s'],
  [[{ list: ['a', new Set([1])], get secret() { return fail('read'); } }], '{list: ["a", [1]], secret: (getter)}'],
  [[loop], '{self: {self: {self: {self: {…}}}}}'],
  [[new TypeError('bad'), fail], 'TypeError: bad [Function fail]'],
  [[new Proxy({}, { ownKeys: fail })], '[unreadable]'],
  [['x'.repeat(5000)], `${'x'.repeat(4000)}…`],
]);

table(bareUrl, [
  ['/a?token=1', '/a'],
  [{ url: 'http://host/b?c' }, 'http://host/b'],
]);

const asJson = (value) => JSON.stringify(toPlain(value));
table(asJson, [
  [loop, '{"self":"ref: <Circular>"}'],
  [[2n ** 64n, /a/g, fail], '["18446744073709551616","/a/g","ref: <Function>"]'],
  [new Map([['a', new Set([new Date(0)])]]), '[["a",["1970-01-01T00:00:00.000Z"]]]'],
  [JSON.parse('{"__proto__":1}'), '{"__proto__":1}'],
]);

table(describeError, [
  [{ status: 7 }, { name: 'Error', message: '{"status":7}', stack: [] }],
  [Object.assign(new RangeError('far'), { stack: 'a\n\n  b' }), { name: 'RangeError', message: 'far', stack: ['a', 'b'] }],
]);

test('answer', async () => {
  const rows = [[() => {}, '=null'], [async () => [1], '=[1]'], [() => 'too long', '#10'], [() => fail('bad'), '!"Error: bad"']];
  for (const [call, expected] of rows) assert.equal(await answer(call, 5), expected);
});

/** What a caller gets from a wrapped function, and how often the original ran. */
function callWrapped(original, around) {
  let runs = 0;
  const owner = { method: (value) => (runs++, original(value)) };
  wrap(owner, 'method', around);
  try {
    return [owner.method('given'), runs];
  } catch (error) {
    return [`threw ${error.message}`, runs];
  }
}
table(callWrapped, [
  [String, (call) => `${call('changed')}!`, ['changed!', 1]],
  [String, () => fail('before'), ['given', 1]],
  [String, (call, args) => fail(`after ${call(...args)}`), ['given', 1]],
  [fail, (call, args) => call(...args), ['threw given', 1]],
]);
