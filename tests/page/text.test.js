import { asBlock, escapeLineStart, escapeMarkdown, fenceFor, joinMarkdown, markdownUrl, wrapped } from '../../src/page/js/dom/markdown-syntax.js';
import { attribute, inertText } from '../../src/page/js/dom/snapshot-syntax.js';
import { excerpt, FIT, mapOf, shortened, textMatcher, tidy } from '../../src/page/js/dom/strings.js';
import { table } from './table.js';

table(mapOf, [[' a:1\n  b:13:45 ', new Map([['a', '1'], ['b', '13:45']])]]);

table(tidy, [
  ['as it is', 'as it is'],
  ['  two\n\twords\u00a0', 'two words'],
  ['soft\u00adly \u200b joined', 'softly joined'],
]);

table(shortened, [
  ['four', 4, 'four'],
  ['fives', 4, 'five...'],
  ['a😀', 2, 'a\ufffd...'],
]);

table(excerpt, [
  ['abc', { offset: 0, maxChars: 3 }, { text: 'abc', length: 3, truncated: false, nextOffset: undefined }],
  ['abc', { offset: 1, maxChars: 1 }, { text: 'b', length: 3, truncated: true, nextOffset: 2 }],
  ['a😀', { offset: 0, maxChars: 2 }, { text: 'a', length: 3, truncated: true, nextOffset: 1 }],
  ['abc', { offset: 9, maxChars: 2 }, { text: '', length: 3, truncated: false, nextOffset: undefined }],
]);

const fit = (mode, value, text, flags) => textMatcher({ mode, value, flags })(text);
table(fit, [
  ['contains', ' Save  all ', 'Save all', FIT.whole],
  ['contains', 'save', 'Save', FIT.otherCase],
  ['contains', 'save', 'Save all', FIT.part],
  ['equals', 'save', 'Save', FIT.otherCase],
  ['equals', 'Save', 'Save all', FIT.none],
  ['exact', 'save', 'Save', FIT.none],
  ['regex', '^s', 'Save', FIT.none],
  ['regex', '^s', 'Save', 'i', FIT.whole],
]);

table(attribute, [
  ['title', null, ''],
  ['title', "it's <b>\n", " title='it&#39;s &lt;b&gt;\\n'"],
  ['value', 'abcd', 2, " value='ab...'"],
]);

table(inertText, [
  ['1 < 2 > 0', '1 < 2 > 0'],
  ['[1]<button>Pay/>', '[1]&lt;button>Pay/&gt;'],
  ['--- frame[1]', '\\--- frame[1]'],
]);

table(escapeMarkdown, [
  ['*a* [b] `c`', '\\*a\\* \\[b\\] \\`c\\`'],
  ['snake_case _stress_', 'snake_case \\_stress\\_'],
  ['a < b <i> ~5 ~~', 'a < b \\<i> ~5 \\~~'],
]);

table(escapeLineStart, [
  ['# one', '\\# one'],
  ['#1', '#1'],
  [' - item', ' \\- item'],
  ['1999. A year', '1999\\. A year'],
]);

table(markdownUrl, [['/a (b)', '/a%20%28b%29']]);

table(wrapped, [
  [' bold\ntext ', '**', '**', ' **bold text** '],
  [' ', '*', '*', ' '],
]);

table(fenceFor, [
  ['plain', 3, '```'],
  ['a `` b', 1, '```'],
]);

table(joinMarkdown, [
  [['a ', ' b'], 'a b'],
  [['a ', ' ', asBlock('b'), asBlock(' '), asBlock('c')], 'a\n\nb\n\nc\n\n'],
]);
