import assert from 'node:assert/strict';
import { test } from 'node:test';
import { workspace } from '../support/cli.js';
import { BIDI_FIRST, forEachTarget } from '../support/suite.js';

// Each visit shifts the page, so neither an index nor a point would hit the same control twice.
const signUp = (visit) => `<!doctype html><title>Sign up</title><body style="margin:0">${'<button style="display:block;height:50px">Advert</button>'.repeat(visit)}
  <form action="/joined"><label>Name <input name="name"></label><label>Password <input name="password" type="password"></label>
  <label>Plan <select name="plan"><option>Free<option>Pro</select></label><label>PIN <input name="pin" type="password"></label>
  <label><input name="terms" type="checkbox"> Terms</label><button>Join</button></form>`;

forEachTarget('recording', (world) => {
  test('what was done by index and by point replays on the other engine', async () => {
    let visits = 0;
    const joined = [];
    const url = world.site.route('/sign-up', (_, response) => response.writeHead(200, { 'content-type': 'text/html' }).end(signUp(visits++ * 2)));
    world.site.route('/joined', (_, response, query) => {
      joined.push(Object.fromEntries(query));
      response.writeHead(200, { 'content-type': 'text/html' }).end('<title>Welcome</title>');
    });
    const task = world.client.task();
    await task.act('launch', { url, viewport: '1000x500' });
    const { elements } = await task.call('get_browser_state');
    const [name, password, plan, pin, terms, join] = elements.map(({ index }) => index);
    const centre = async (index) => {
      const { x, y, width, height } = await task.call('get_element_box', { index });
      return { x: Math.round(x + width / 2), y: Math.round(y + height / 2) };
    };
    await task.call('input_text', { index: name, text: '${NOT_A_VARIABLE} 007', observe: 'diff' });
    await task.call('fill_form', { fields: [{ index: password, value: 'hunter2' }, { index: plan, value: 'Pro' }] });
    await task.fails('STALE_ELEMENT', 'click_element_by_index', { index: 9999 });
    const { x, y } = await centre(pin);
    await task.call('browser_action', { xml: `<browser_action><action>click</action><coordinate>${x},${y}</coordinate></browser_action>` });
    await task.act('type', { text: 'pin-4711' });
    await task.call('commands', { commands: [{ check_element_by_index: { index: terms } }] });
    await task.call('mouse_click', await centre(join));
    await task.call('get_title', { expect: { field: 'title', equals: 'Welcome' } });

    const { tabwire, read } = workspace();
    const server = ['--server', world.service.url];
    const exported = await tabwire(['call', 'export_scenario', 'name=sign up', '--id', task.id, '--save', 'signup.yaml', ...server]);
    assert.deepEqual(JSON.parse(exported.stdout).data, { filename: 'sign-up.yaml', steps: 8, variables: ['PASSWORD', 'PASSWORD_2'], warnings: [], savedTo: 'signup.yaml' });
    assert.doesNotMatch(read('signup.yaml'), /hunter2|4711|\bindex:|coordinate|observe/);
    assert.deepEqual(JSON.parse((await task.call('export_scenario', { format: 'json' })).text).start, { viewport: '1000x500' });

    const other = world.browser === 'chrome' ? 'firefox' : 'chrome';
    const replay = await tabwire(['run', 'signup.yaml', '--browser', other, '--wire', world.wire], { PASSWORD: 'hunter2', PASSWORD_2: 'pin-4711' });
    assert.equal(replay.status, 0, replay.all + read('signup.yaml'));
    const sent = { name: '${NOT_A_VARIABLE} 007', password: 'hunter2', plan: 'Pro', pin: 'pin-4711', terms: 'on' };
    assert.deepEqual(joined, [sent, sent]);
  });

  test('secrets, credentials and a password in a URL become variables', async () => {
    const task = await world.start();
    await task.call('navigate', { url: `${world.site.a.replace('//', '//ann:hunter2@')}/ok` });
    await task.call('navigate', { url: world.site.page('<input>') });
    await task.call('input_text_by_selector', { selector: 'input', secret: 'API_KEY' });
    await task.call('set_cookie', { name: 'sid', value: 'hunter3' });
    const { text, variables } = await task.call('export_scenario');
    assert.deepEqual([text.includes('//ann:${PASSWORD}@127'), variables], [true, ['PASSWORD', 'API_KEY', 'COOKIE']]);
    assert.match(text, /text: "?\$\{API_KEY\}/);
    assert.doesNotMatch(text, /hunter/);
  });

  test('warns of what may not replay, and refuses to export nothing', async () => {
    const task = await world.start();
    await task.fails('ACTION_FAILED', 'export_scenario');
    await task.call('navigate', { url: world.site.page('<canvas width="400" height="300" onclick="0"></canvas>') });
    await task.call('mouse_click', { x: 30, y: 40 });
    const { text, warnings } = await task.call('export_scenario', { format: 'json' });
    assert.deepEqual(JSON.parse(text).steps[1], { mouse_click: { x: 30, y: 40 } });
    assert.match(warnings.join(), /^step 2 keeps its coordinates/);
  });
}, { ...BIDI_FIRST, keeper: false, env: { API_KEY: 'hunter4-key' }, args: (world) => ['--secret', `API_KEY=${world.site.a}`] });
