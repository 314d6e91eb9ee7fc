import assert from 'node:assert/strict';
import { test } from 'node:test';
import { alludesTo, namedBy } from '../../src/page/js/dom/option-text.js';

const NAMES = ['Ham', 'Olives', 'Salt and pepper', 'Trinidad, Tobago'];

test('a text names the options that it consists of', () => {
  const cases = [
    ['ham ×', ['Ham']],
    ['Ham, Olives', ['Ham', 'Olives']],
    ['Ham and Olives', ['Ham', 'Olives']],
    ['Salt and pepper', ['Salt and pepper']],
    ['Trinidad, Tobago', ['Trinidad, Tobago']],
    ['Ham and more', []],
    ['Hamburg', []],
  ];
  for (const [text, named] of cases) assert.deepEqual(namedBy(text, NAMES), named, text);
});

test('a text in other words must fit one option only', () => {
  const cases = [
    ['Country: Peru', 'Peru', ['Chile'], false, true],
    ['Room 150', 'Room 1', [], true, false],
    ['In Santiago de Cuba', 'Santiago', ['Santiago de Cuba'], true, false],
    ['In Santiago de Cuba', 'Santiago de Cuba', ['Santiago'], true, true],
    ['Yes or no?', 'Yes', ['No'], false, false],
    ['+51', 'Peru +51', ['Chile +56'], true, true],
    ['+51', 'Peru +51', ['Chile +56'], false, false],
    ['Ann', 'Ann Lee', ['Ann Ray'], true, false],
  ];
  for (const [text, name, others, isNew, expected] of cases) assert.equal(alludesTo(text, name, others, isNew), expected, `${text} for ${name}`);
});
