// The page code works out roles and accessible names itself. Here the browsers' own answers check it.
import assert from 'node:assert/strict';
import { driverStatus, findProgram, startDaemon } from '../support/elsewhere/daemon.js';
import { freePorts } from '../support/elsewhere/relay.js';
import { pageTests } from '../support/page-tests.js';

const CONTROLS = `<style>.star::before { content: "Star" }</style><span id="a">Billing</span><span id="b" hidden>address</span>
  <button data-c>Save <b>all</b><i hidden>no</i><i aria-hidden="true">no</i></button>
  <button data-c aria-label=" Close ">x</button>
  <button data-c id="self" aria-labelledby="self a" aria-label="Edit">x</button>
  <button data-c title="Help"></button><button data-c class="star"></button>
  <button data-c><svg width="9" height="9"><title>Zoom</title></svg></button>
  <a data-c href="#"><img alt="Home" width="9" height="9"></a><a data-c href="#"><div>Two</div><div>lines</div></a>
  <input data-c aria-labelledby="a b"><input data-c placeholder="Find" type="search">
  <label>Age <input data-c type="number"></label><label for="m">Mail</label><input data-c id="m"><label for="m">again</label>
  <label><input data-c type="checkbox"> Repeat <input value="3"> times</label>
  <label>Size <select data-c><option>S</select></label><textarea data-c title="Notes"></textarea>
  <input data-c type="submit" value="Send"><input data-c type="range" aria-label="Volume"><input data-c type="radio" title="Yes">
  <div data-c role="unknown switch" aria-checked="false">Dark</div><div role="tablist"><div data-c role="tab">First</div></div>
  <h3 data-c>Title</h3><fieldset data-c><legend>Contact</legend></fieldset><nav data-c aria-label="Main"></nav>
  <button data-c><span><template shadowrootmode="open">In <slot></slot></template>shadow</span></button>`;

function capabilities(browser) {
  if (browser === 'firefox') return { 'moz:firefoxOptions': { args: ['-headless'] } };
  const args = ['--headless', '--disable-background-networking', ...(process.getuid() === 0 ? ['--no-sandbox'] : [])];
  return { 'goog:chromeOptions': { args, binary: findProgram('google-chrome', 'chromium', 'chromium-browser') } };
}

/** The role and name that the browser gives each marked element. */
async function askBrowser(browser, pageUrl) {
  const [port] = await freePorts(1);
  const url = `http://127.0.0.1:${port}`;
  const driver = browser === 'firefox' ? startDaemon('geckodriver', [`--port=${port}`, '--websocket-port=0']) : startDaemon('chromedriver', [`--port=${port}`]);
  const ask = async (path, body, method = body ? 'POST' : 'GET') => {
    const response = await fetch(url + path, { method, headers: { 'content-type': 'application/json' }, body: body && JSON.stringify(body) });
    const { value } = await response.json();
    assert.ok(response.ok, value?.message);
    return value;
  };
  try {
    await driver.ready(() => driverStatus(url));
    const session = `/session/${(await ask('/session', { capabilities: { alwaysMatch: capabilities(browser) } })).sessionId}`;
    await ask(`${session}/url`, { url: pageUrl });
    const answers = [];
    for (const reference of await ask(`${session}/elements`, { using: 'css selector', value: '[data-c]' })) {
      const element = `${session}/element/${Object.values(reference)[0]}`;
      answers.push([await ask(`${element}/computedrole`), (await ask(`${element}/computedlabel`)).trim()]);
    }
    await ask(session, undefined, 'DELETE');
    return answers;
  } finally {
    await driver.stop();
  }
}

const answersByBrowser = {};

pageTests('roles and names', (test) => {
  test("agree with the browser's own", async (page) => {
    const answers = await (answersByBrowser[page.browser] ??= askBrowser(page.browser, page.serve(CONTROLS)));
    await page.show(CONTROLS);
    const unmatched = [];
    for (const [role, name] of answers) {
      const selector = `role=${role}[name=${JSON.stringify(name)}s]`;
      if ((await page.ok('get_element_count', { selector })).count !== 1) unmatched.push(selector);
    }
    assert.deepEqual([answers.length, unmatched], [CONTROLS.match(/data-c/g).length, []]);
  });
});
