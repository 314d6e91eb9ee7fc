import assert from 'node:assert/strict';
import { OLD_TEXT } from './pages/harness.js';
import { widgetTests } from './suite.js';

const EDITORS = { 'CodeMirror 5': 'codemirror5.js', 'CodeMirror 6': 'codemirror6.js', Monaco: 'monaco.js', ProseMirror: 'prosemirror.js', Lexical: 'lexical.js' };
const PROGRAM = ['function total(items) {', '    for (const [name, price] of items) {', '        add("sum", { name }, price); // -- it\'s...', '    }', '}'].join('\n');

widgetTests('editors', (test) => {
  for (const [name, source] of Object.entries(EDITORS)) {
    test(`${name} takes a program verbatim, in place of its old text`, async (page) => {
      await page.show(source);
      await page.fill('Source', PROGRAM);
      assert.deepEqual(await page.state(), { text: PROGRAM, enters: 0 });
    });

    test(`${name} gives an error when it ignores the change`, async (page) => {
      await page.show(source, { refusing: true });
      await page.refused('fill_form', { fields: [{ label: 'Source', value: PROGRAM }] });
      assert.equal((await page.state()).text, OLD_TEXT);
    });
  }
});
