import assert from 'node:assert/strict';
import { pageTests } from '../support/page-tests.js';

pageTests('reading', (test) => {
  test('answers questions about one element', async (page) => {
    await page.show(`<div id="d" lang="en"><b>One</b><br>Two<i hidden>Three</i></div><input id="i" value="v">
      <fieldset disabled><button>Off</button></fieldset><label><input type="checkbox" checked>Box</label>
      <div style="height:0;overflow:hidden"><p id="folded">Folded</p></div><button hidden>Away</button>`);
    const answers = [
      ['get_element_text', { selector: '#d' }, 'text', 'One\nTwo'],
      ['get_element_html', { selector: 'b >> ..' }, 'html', '<b>One</b><br>Two<i hidden="">Three</i>'],
      ['get_element_value', { selector: '#i' }, 'value', 'v'],
      ['get_element_attribute', { selector: '#d', name: 'lang' }, 'value', 'en'],
      ['get_element_attribute', { selector: '#d', name: 'unset' }, 'value', undefined],
      ['get_element_count', { selector: 'input' }, 'count', 2],
      ['get_element_count', { selector: 'video' }, 'count', 0],
      ['is_visible', { selector: '#d' }, 'visible', true],
      ['is_visible', { selector: '#folded' }, 'visible', false],
      ['is_visible', { selector: 'role=button[name=Away]' }, 'visible', false],
      ['is_enabled', { selector: 'text=Off' }, 'enabled', false],
      ['is_enabled', { selector: '#i' }, 'enabled', true],
      ['is_checked', { selector: 'text=Box' }, 'checked', true],
    ];
    for (const [method, params, field, value] of answers) assert.equal((await page.ok(method, params))[field], value, `${method} ${params.selector}`);
    await page.fails('ELEMENT_NOT_FOUND', 'is_visible', { selector: 'video' });
    await page.fails('ELEMENT_HIDDEN', 'get_element_box', { selector: 'i' });
    await page.fails('ACTION_FAILED', 'is_checked', { selector: '#d' });
  });

  test('keeps a password out of every reply, even once it is shown', async (page) => {
    await page.show(`<form><input id="p" type="password" oninput="this.setAttribute('value', this.value)">
      <button type="button" aria-labelledby="p" onclick="p.type = 'text'">Show</button></form>`);
    const replies = [await page.ok('input_text_by_selector', { selector: '#p', text: 'hunter2' }), await page.click('button')];
    assert.equal(replies[0].value, '[redacted]');
    for (const method of ['get_browser_state', 'get_form_state', 'extract_markdown', 'extract_structured_data']) replies.push(await page.ok(method));
    replies.push(
      await page.ok('get_element_value', { selector: '#p' }),
      await page.ok('get_element_html', { selector: 'form' }),
      await page.ok('get_element_attribute', { selector: '#p', name: 'value' }),
      await page.ok('keyboard_type', { selector: '#p', text: 'hunter2' }),
      await page.ok('get_action_history', { pageSize: 1000 }),
    );
    assert.doesNotMatch(JSON.stringify(replies), /hunter2/);
  });

  test('reports the state and errors of a form', async (page) => {
    await page.show(`<form><div><label>Name <input name="n" value="x"></label><span class="field-error">Too short</span></div>
      <input aria-label="Mail" required><input type="hidden" name="h" value="1">
      <select aria-label="Size"><option value="s">Small</select></form><input aria-label="Outside">`);
    const { fields, errors } = await page.ok('get_form_state', { selector: 'form' });
    assert.deepEqual(fields.map(({ label, value, invalid }) => [label, value, invalid]), [['Name', 'x', true], ['Mail', '', true], ['Size', 's', false]]);
    assert.deepEqual(fields[2].selectedOptions, [{ text: 'Small', value: 's' }]);
    assert.deepEqual([errors.length, errors[0].error], [2, 'Too short']);
    const { count, total, truncated } = await page.ok('get_form_state', { includeHidden: true, max: 2 });
    assert.deepEqual([count, total, truncated], [2, 5, true]);
  });

  test('writes Markdown', async (page) => {
    await page.show(`<nav>Menu</nav><article><h1>Title</h1><p>Some <b>bold </b>and <a href="http://a.test/(x)">a link</a>, 2*3 <code>a*b</code></p>
      <p hidden>No</p><p># not a heading</p><ol start="3"><li>One<ul><li>Inner</ul><li>Two</ol><blockquote>Said</blockquote>
      <pre class="language-js">if (a)\n  b()</pre>
      <table><tr><th>A<th>B<tr><td colspan="2">x|y<tr><td>1<td>2<br>3</table></article>`);
    const { markdown, links } = await page.ok('extract_markdown', { selector: 'article', includeLinks: true });
    assert.deepEqual(markdown.split('\n\n'), [
      '# Title',
      'Some **bold** and [a link](http://a.test/%28x%29), 2\\*3 `a*b`',
      '\\# not a heading',
      '3. One\n   - Inner\n4. Two',
      '> Said',
      '```js\nif (a)\n  b()\n```',
      '| A | B |\n| --- | --- |\n| x\\|y |  |\n| 1 | 2<br>3 |',
    ]);
    assert.deepEqual(links, [{ text: 'a link', href: 'http://a.test/(x)' }]);
    const start = await page.ok('extract_markdown', { selector: 'article', maxChars: 20 });
    const rest = await page.ok('extract_markdown', { selector: 'article', offset: start.nextOffset });
    assert.deepEqual([start.truncated, start.markdown + rest.markdown], [true, markdown]);
    const [table] = (await page.ok('list_tables')).tables;
    assert.deepEqual([table.rows, table.cols, table.preview], [3, 2, 'A B x|y 1 2 3']);
    assert.match((await page.ok('extract_markdown', { selector: table.selector })).markdown, /^\| A \| B \|/);
  });

  test('searches and extracts the text, in shadow roots too', async (page) => {
    await page.show(`<title>T</title><div>Cost (net): 12</div><div hidden>Cost (net): 0</div>
      <div><template shadowrootmode="open">cost (net): 34</template></div>`);
    assert.equal((await page.ok('extract_structured_data')).text, 'Cost (net): 12\ncost (net): 34');
    const plain = await page.ok('find_text', { text: 'cost (net)', maxMatches: 1, contextChars: 4 });
    assert.deepEqual([plain.matchCount, plain.truncated, plain.matches], [2, true, [{ index: 0, line: 1, match: 'Cost (net)', before: '', after: ': 12' }]]);
    const { matches } = await page.ok('find_text', { text: '\\d+$', regex: true });
    assert.deepEqual(matches.map(({ match, line }) => [match, line]), [['12', 1], ['34', 2]]);
    await page.fails('INVALID_ARGUMENT', 'find_text', { text: '(', regex: true });
    const summary = await page.ok('get_page_snapshot');
    assert.deepEqual([summary.title, summary.loading, summary.tabs.length], ['T', false, 1]);
  });
});
