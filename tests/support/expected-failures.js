// What a target cannot do. A listed test still runs there and must fail as `fails` says, so a gap that closes is noticed.
// `fails` has properties of the error: the `method` and `errorCode` of a failed command, or a `message`.
import assert from 'node:assert/strict';
import { test } from 'node:test';

const CLASSIC = ['chrome-classic', 'firefox-classic'];
const FIREFOX = ['firefox-bidi', 'firefox-classic'];
const unsupported = (method) => ({ method, errorCode: 'UNSUPPORTED' });

const NO_NETWORK = 'Classic WebDriver neither reports nor intercepts requests';
const NO_ISOLATION = 'Classic WebDriver has no isolated world';
const NO_EMULATION = 'Classic Firefox has no emulation commands';

/** By suite, then by test. */
export const EXPECTED_FAILURES = {
  browser_action: {
    'resize goes down to the width of a phone': { targets: ['firefox-classic'], fails: unsupported('browser_action'), reason: 'Its viewport is its window, which is at least 500 px wide' },
    'at pixel ratio 2, a click lands where the picture shows its target': { targets: ['firefox-classic'], fails: unsupported('start'), reason: NO_EMULATION },
  },
  browsers: {
    'a frozen page holds up no other task': { targets: CLASSIC, fails: { method: 'mouse_click', errorCode: 'COMMAND_TIMEOUT' }, reason: 'A classic session has one request in flight, so its tasks take turns' },
    'the other tasks outlive a frozen page': {
      targets: ['firefox-classic'],
      fails: { method: 'get_title', errorCode: 'BROWSER_CRASHED', message: /frozen page/ },
      reason: "Classic WebDriver has no way past Firefox's blocked session, so that browser is ended",
    },
  },
  dropping: {
    'single presses and moves drag too': { targets: ['chrome-classic'], fails: { message: /^nothing was dropped/ }, reason: 'Classic chromedriver forgets the held button between two requests' },
  },
  emulation: {
    'locale, time zone, user agent, pixel ratio, position and permissions hold in one isolated task': { targets: ['firefox-classic'], fails: unsupported('start'), reason: NO_EMULATION },
    'an unknown time zone fails the start and leaves no task': { targets: ['firefox-classic'], fails: unsupported('start'), reason: NO_EMULATION },
    'headers and being offline reach the tabs of one plain task': { targets: ['firefox-classic'], fails: unsupported('start'), reason: NO_EMULATION },
    'the colour scheme reaches the tabs of one plain task': { targets: FIREFOX, fails: unsupported('set_media'), reason: 'Only DevTools emulates media features' },
    'a credential header goes to one origin, and not along a redirect': { targets: CLASSIC, fails: unsupported('set_headers'), reason: NO_NETWORK },
    'HTTP credentials open one origin for one plain task': { targets: CLASSIC, fails: unsupported('set_credentials'), reason: NO_NETWORK },
    'HTTP credentials open one origin for one isolated task': { targets: CLASSIC, fails: unsupported('set_credentials'), reason: NO_NETWORK },
  },
  files: {
    'a download in a popup is reported by its action, and gives the file': { targets: ['chrome-classic'], fails: { message: /^the click reported no download/ }, reason: 'The popup closes before the driver hears of it' },
  },
  isolation: {
    'commands work on a page that overrides JSON methods': { targets: ['chrome-classic'], fails: { message: /overridden/ }, reason: NO_ISOLATION },
    'commands work on a page that overrides DOM prototypes': { targets: CLASSIC, fails: { message: /overridden/ }, reason: NO_ISOLATION },
  },
  'odd pages': {
    'commands work on a page that breaks the methods of built-in types, in a form whose fields shadow its members': {
      targets: CLASSIC,
      fails: { message: /overridden/ },
      reason: "The drivers' own scripts use the page's arrays and promises",
    },
  },
  pointing: {
    'drags and drops HTML5 style': { targets: FIREFOX, fails: { actual: 'cardfalse' }, reason: "Firefox's driver cannot carry HTML drag and drop, so its events are untrusted" },
    'scrolls while it drags HTML5 style': { targets: ['chrome-classic'], fails: unsupported('drag_element_by_index'), reason: 'Classic chromedriver forgets the held button between two requests' },
  },
  prompts: {
    'a password in the URL opens the page': { targets: ['chrome-classic'], fails: { actual: 401 }, reason: 'No command can close its password prompt, so HTTP authentication is off' },
  },
  staging: {
    'a secret is typed only on its origin, and appears in no reply, event, log or recorded request': { targets: CLASSIC, fails: unsupported('get_requests'), reason: NO_NETWORK },
  },
  state: {
    'state from a file stays in its task, and is saved again from origins that are not open, without contacting them': {
      targets: CLASSIC,
      fails: { message: /^the site was contacted/ },
      reason: "Classic WebDriver reaches an origin's storage only through one of its pages",
    },
  },
  'task privacy': {
    'a page that may read the clipboard gets that of its own task': { targets: FIREFOX, fails: unsupported('grant_permissions'), reason: 'Firefox has no such permission' },
    "a page fetched with one task's credentials is not served to another from a cache": { targets: CLASSIC, fails: unsupported('set_credentials'), reason: NO_NETWORK },
    'a password in a URL logs in one task': { targets: CLASSIC, fails: unsupported('set_credentials'), reason: NO_NETWORK },
    'the next browser on the profile has no private page in its cache': { targets: CLASSIC, fails: unsupported('set_credentials'), reason: NO_NETWORK },
  },
  traffic: {
    'diagnostics list the requests that failed': { targets: CLASSIC, fails: { message: /^there is no failedRequests/ }, reason: NO_NETWORK },
    'recording is lazy, on or off, and for one task': { targets: CLASSIC, fails: unsupported('start'), reason: NO_NETWORK },
    'bodies outlast a navigation, are bounded, and hide credentials unless asked': { targets: CLASSIC, fails: unsupported('start'), reason: NO_NETWORK },
    'an upload can wait for its response': { targets: CLASSIC, fails: unsupported('upload_file'), reason: NO_NETWORK },
    'routes mock, abort and resume for one task, its frames and its later tabs': { targets: CLASSIC, fails: unsupported('route'), reason: NO_NETWORK },
  },
};

/**
 * The `test` of one suite on one target, and a check for afterwards that each listed test was defined with it.
 * A body spreads `context.deadline` into a command that is listed to time out, so that it does so quickly.
 */
export function expectFailures(suite, target) {
  const unused = new Map(Object.entries(EXPECTED_FAILURES[suite] ?? {}).filter(([, { targets }]) => targets.includes(target)));
  return {
    test(name, body) {
      const expected = unused.get(name);
      if (!unused.delete(name)) return test(name, body);
      return test(`${name} (expected to fail)`, async (context) => {
        context.diagnostic(expected.reason);
        if (expected.fails.errorCode === 'COMMAND_TIMEOUT') context.deadline = { commandTimeoutMs: 1000 };
        const error = await body(context).then(() => assert.fail(`this passes on ${target}; take it out of expected-failures.js`), (error) => error);
        const matches = ([key, wanted]) => (wanted instanceof RegExp ? wanted.test(error[key]) : wanted === error[key]);
        if (!Object.entries(expected.fails).every(matches)) throw error;
      });
    },
    assertAllDefined: () => assert.deepEqual([...unused.keys()], [], `expected-failures.js lists what "${suite}" does not define with world.test: ${[...unused.keys()].join('; ')}`),
  };
}
