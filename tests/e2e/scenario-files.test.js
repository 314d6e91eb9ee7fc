import assert from 'node:assert/strict';
import { test } from 'node:test';
import { workspace } from '../support/cli.js';

// With no browser to be had, only a mistake found beforehand gives these messages.
const NO_BROWSER = ['--browser', 'chrome', '--browser-path', 'chrome=./missing'];

const MISTAKES = [
  ['- reload\n- navgate: {url: a}', 2, /unknown command `navgate`; did you mean `navigate`\?/],
  ['- navigate:\n    url: a\n    waitUntill: load', 3, /did you mean `waitUntil`/],
  ['- navigate:\n    url: a\n    waitUntil: networkidel', 3, /did you mean `networkidle`/],
  ['- navigate:\n    url: a\n    timeoutMs: soon', 3, /`timeoutMs` must be of type integer/],
  ['- get_title:\n  expect:\n    selector: h1\n    hiden: true', 4, /did you mean `hidden`/],
  ['- get_title:\n  expcet: {field: title}', 2, /did you mean `expect`/],
  ['- get_title:\n  expect:\n', 2, /`expect` is empty/],
  ['- get_title:\n- expect: {field: title}', 2, /goes beside one, with no dash/],
  ['- navigate:\n  url: a', 2, /indent `url` beneath `navigate`/],
  ['- navigate: example.com', 1, /navigate: \{url: \.\.\.\}/],
  ['- reload:\n  go_back:', 2, /one command/],
  ['- navigate: {}', 1, /`url` is required/],
  ['- click_element_by_selector:\n    selector: #pay', 2, /starts with # in quotes/],
  ['- navigate: {url: ${SITE}/cart}', 1, /in quotes/],
  ['- reload\n- navigate: {url: "${BASE_ULR}"}', 2, /\$\{BASE_ULR\} is not set.*did you mean \$\{BASE_URL\}/],
  ['- navigate: {url: "${later}"}\n- get_url:\n  save_as: later', 1, /\$\{later\} is not set/],
  ['- navigate: {url: "${a-b}"}', 1, /a variable is written/],
  ['- get_title:\n  save_as: {name: titel}', 2, /did you mean `title`/],
  ['- reload:\n  save_as: name', 2, /name the reply's field/],
  ['- shutdown', 1, /cannot be a step/],
  ['- include: nowhere.yaml', 1, /cannot include nowhere.yaml/],
  ['- reload\n- include: ./s.yaml', 2, /would include itself/],
  ['name: a\nstep:\n  - reload', 2, /did you mean `steps`/],
  ['name: a\nsteps: []', 2, /at least one command/],
  ['remarks: a\nsteps: [reload]', 1, /use one of `steps`, `name`/],
  ['name:\u00a0a\nsteps: [reload]', 2, /no-break space/],
  ['```yaml\nsteps: [reload]\n```', 1, /Markdown fence/],
  ['', 1, /at least one command/],
  ['steps: [reload]\nsteps: [go_back]', 2, /duplicate/i],
  ['version: 2\nsteps: [teleport]', 1, /reads version 1/],
  ['start: {isolated: false}\nsteps: [reload]', 1, /always isolated/],
  ['start: {browser: netscape}\nsteps: [reload]', 1, /unknown browser/],
  ['{\n\t"steps": [\n\t\t{"get_titel": {}}\n\t]\n}', 3, /did you mean `get_title`/],
];

for (const [text, line, message] of MISTAKES) {
  test(`names line ${line} of ${JSON.stringify(text)}`, async () => {
    const { status, stdout, stderr } = await workspace({ 's.yaml': text }).tabwire(['run', 's.yaml', ...NO_BROWSER], { BASE_URL: 'a' });
    assert.deepEqual([status, stdout], [2, ''], stderr);
    assert.match(stderr, new RegExp(`s\\.yaml:${line}: .*${message.source}`, message.flags));
  });
}

test('lists every mistake once, at the file that has it', async () => {
  const files = { 'a.yaml': '- include: lib/_x.yaml\n- relaod', 'b.yaml': '- include: lib/_x.yaml', 'lib/_x.yaml': '- reload\n- go_bak' };
  const { stderr } = await workspace(files).tabwire(['run', '.', '--check']);
  assert.deepEqual(stderr.match(/\S+:\d+/g), ['./lib/_x.yaml:2', './a.yaml:2']);
});

test('finds scenarios beneath a folder, each once, however they were saved', async () => {
  const { tabwire } = workspace({
    's/windows.YML': '\ufeffName: a\r\nSteps:\r\n  - Reload:\r\n  - navigate: {url: a, waitUntil: LOAD}\r\n',
    's/deep/b.json': '{"steps": [{"navigate": {"url": "\\ud83d\\ude00"}}]}',
    's/_shared.yaml': 'not a scenario',
    's/notes.txt': 'nor this',
    'empty/notes.txt': '',
  });
  const found = await tabwire(['run', 's', 's/deep/b.json', '--check']);
  assert.deepEqual([found.status, found.all], [0, 'no mistakes in 2 scenario(s)\n']);
  for (const [path, cause] of [['empty', /no \.yaml/], ['absent.yaml', /absent.yaml: No such file/]]) {
    const { status, stderr } = await tabwire(['run', 's', path]);
    assert.equal(status, 2);
    assert.match(stderr, cause);
  }
});

test('refuses includes that multiply past the limit', async () => {
  const levels = Array.from({ length: 30 }, (_, level) => [`${level}.yaml`, `- include: ${level + 1}.yaml\n`.repeat(2)]);
  const { status, stderr } = await workspace({ ...Object.fromEntries(levels), '30.yaml': '- reload' }).tabwire(['run', '0.yaml', '--check']);
  assert.equal(status, 2);
  assert.match(stderr, /10000 steps at most/);
});

test('exits with 2 and reports an error when the browser cannot start', async () => {
  const { tabwire, read } = workspace({ 's.yaml': '- reload' });
  const { status, stdout } = await tabwire(['run', 's.yaml', ...NO_BROWSER, '--retries', '2', '--junit', 'out/junit.xml', '--report', 'out']);
  assert.equal(status, 2);
  assert.match(stdout, /could not run s \[chrome\].*\n +BROWSER_UNAVAILABLE/);
  assert.match(read('out/junit.xml'), /tests="1" failures="0" errors="1"[^]*<error type="BROWSER_UNAVAILABLE"/);
  assert.match(read('out/index.html'), /BROWSER_UNAVAILABLE/);
  assert.match((await tabwire(['run', 's.yaml', '--report', 's.yaml'])).stderr, /cannot write s.yaml/);
});
