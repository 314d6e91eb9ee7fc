import assert from 'node:assert/strict';
import { test } from 'node:test';
import { holdsText } from '../../src/page/js/dom/verbatim.js';
import { randomStream } from '../soak/random.js';

const HELD = [
  ['abc', 'ABC'], ['123456', '12-34-56'], ['5551234567', '(555) 123-4567'], ['555-123-4567', '(555) 123-4567'], ['(555) 123-4567', '555.123.4567'],
  ['5551234567', '+1 (555) 123-4567'], ['207123456', '+44 207 123 456'], ['4242424242424242', '4242 4242 4242 4242'], ['25122031', '25.12.2031'],
  ['2031-12-25', '2031/12/25'], ['1234', '1,234'], ['1234', '1.234'], ['1234.5', '$1,234.50'], ['12.50', '12,50 €'], ['-5', '-$5.00'], ['5', '5 %'], ['5', '5 kg'],
  ['123', 'INV-123'], ['123', '12-3_-__'], ['0612345678', '06 12 34 56 78'], ['', '(___) ___-____'], ['', '+1 (___) ___'], ['ab12cd', 'AB-12-CD'],
];
const CHANGED = [
  ['12.50', '1250'], ['-5', '5'], ['5', '-5'], ['5', '50'], ['5', '05'], ['5', '15'], ['1250', '12.50'], ['12.50', '1,250'], ['1.500', '1,500'], ['12.5', '125.00'], ['1.10', '1.1'],
  ['01234', '1234'], ['5', 'none5'], ['new', 'oldnew'], ['new', 'old new'], ['a@b.c', 'abc'], ['a b', 'ab'], ['a b', 'a-b'], [' a', 'a'], ['4242 4242', '42424242'], ['abc', 'ab'],
  ['a\n  b', 'a\nb'], ['a\nb', 'A\nB'], ['a', 'a\n'], ['', '0'], ['!', ''], ['!', '?'], ['é', 'e'], ['+5', '5'], ['1,5', '15'],
];

test('a mask may add its own characters and change the case', () => {
  assert.deepEqual(HELD.filter(([text, value]) => !holdsText(value, text)), []);
});

test('a field may not drop or add anything else', () => {
  assert.deepEqual(CHANGED.filter(([text, value]) => holdsText(value, text)), []);
});

test('a numeric field may drop zeros that say nothing', () => {
  assert.deepEqual([['12.50', '12.5'], ['007', '7'], ['.5', '0.5'], ['50', '5']].map(([text, value]) => holdsText(value, text, true)), [true, true, true, false]);
});

test('no text is held once it has lost a character or gained a digit', () => {
  const random = randomStream('verbatim');
  for (let round = 0; round < 3000; round++) {
    const text = Array.from({ length: 1 + random.below(8) }, () => random.pick([...'0123456789ab.-, @'])).join('');
    const at = random.below(text.length);
    for (const value of [text.slice(0, at) + text.slice(at + 1), `${text.slice(0, at)}${1 + random.below(9)}${text.slice(at)}`]) {
      assert.ok(!holdsText(value, text), `${JSON.stringify(value)} for ${JSON.stringify(text)}`);
    }
  }
});
