// drivers/install.sh on made-up systems: package managers and downloads are stand-ins that record their calls.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { cpSync, existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { describe, test } from 'node:test';
import { findProgram } from '../support/elsewhere/daemon.js';

const REAL_TOOLS = ['bash', 'cat', 'chmod', 'dirname', 'env', 'grep', 'head', 'ln', 'mkdir', 'mktemp', 'rm', 'sed', 'tr'];
const CHROMIUM = { chromium: 'echo Chromium 150.0.1.2 built on Debian', chromedriver: 'echo ChromeDriver 150.0.1.2' };
const FIREFOX = { 'firefox-esr': ':', geckodriver: ':' };
const provides = (name, version) => `printf '#!/bin/sh\\necho ${version}\\n' >"$PATH_DIR/${name}"; chmod +x "$PATH_DIR/${name}"`;

function install(t, { os = 'debian', uid = 0, programs = {}, args = [] }) {
  const root = mkdtempSync(join(tmpdir(), 'tabwire-install '));
  t.after(() => rmSync(root, { recursive: true }));
  const [bin, log] = [join(root, 'bin'), join(root, 'calls')];
  mkdirSync(bin);
  for (const file of ['install.sh', 'packages.sh']) cpSync(new URL(`../../drivers/${file}`, import.meta.url), join(root, file));
  for (const tool of REAL_TOOLS) symlinkSync(findProgram(tool), join(bin, tool));
  const recorded = {
    'apt-get': `case "$*" in *chromium-driver*) ${provides('chromium', '150.0')}; ${provides('chromedriver', '150.0')};;
      *chrome.deb) ${provides('google-chrome', 'Google Chrome 151.0.2.3')};; esac`,
    sudo: '"$@"',
    cargo: ':',
    tar: ':',
    unzip: ':',
    curl: 'echo 151.0.2.9 >"$6"',
  };
  const scripts = {
    id: `echo ${uid}`,
    uname: 'case $1 in -s) echo Linux;; -m) echo x86_64;; *) echo Linux x86_64;; esac',
    ...Object.fromEntries(Object.entries(recorded).map(([name, body]) => [name, `echo "${name} $*" >>"$CALLS"\n${body}`])),
    ...programs,
  };
  for (const [name, body] of Object.entries(scripts)) writeFileSync(join(bin, name), `#!/bin/sh\n${body}\n`, { mode: 0o755 });
  writeFileSync(join(root, 'os-release'), `ID=${os}\n`);
  const env = { PATH: bin, PATH_DIR: bin, CALLS: log, OS_RELEASE: join(root, 'os-release') };
  const { status, stderr } = spawnSync(join(root, 'install.sh'), args, { env, encoding: 'utf8' });
  return { status, stderr, calls: existsSync(log) ? readFileSync(log, 'utf8') : '' };
}

describe('the installer', { skip: process.platform !== 'linux' && 'it would find the applications of this Mac' }, () => {
  test('does nothing when all is there', (t) => {
    assert.deepEqual(install(t, { programs: { ...CHROMIUM, ...FIREFOX } }), { status: 0, stderr: '', calls: '' });
  });

  test("takes Debian's packages and builds geckodriver, and says so", (t) => {
    const { status, stderr, calls } = install(t, {});
    assert.equal(status, 0, stderr);
    assert.match(calls, /install chromium chromium-driver.*\n.*install firefox-esr\ncargo install --locked --root .*\.local geckodriver/);
    assert.doesNotMatch(calls, /sudo|curl/);
    assert.match(stderr, /chromium[^]*firefox-esr[^]*geckodriver/);
  });

  test('installs only the browser named, with sudo for a user', (t) => {
    const { calls } = install(t, { uid: 1000, args: ['Firefox'] });
    assert.match(calls, /sudo .*firefox-esr/);
    assert.doesNotMatch(calls, /chrom|sudo cargo/);
  });

  test('mends a driver of another version', (t) => {
    const { calls } = install(t, { programs: { ...CHROMIUM, ...FIREFOX, chromedriver: 'echo ChromeDriver 149.0.1.2' } });
    assert.match(calls, /install chromium chromium-driver/);
  });

  test("passes over Ubuntu's snaps", (t) => {
    const snap = 'exec /snap/bin/something';
    const programs = { 'chromium-browser': snap, chromedriver: snap, firefox: snap, geckodriver: snap };
    const { status, stderr, calls } = install(t, { os: 'ubuntu', programs });
    assert.equal(status, 0, stderr);
    assert.match(calls, /chrome\.deb[^]*LATEST_RELEASE_151\n.*151\.0\.2\.9\/linux64[^]*firefox-esr-latest[^]*cargo install/);
  });

  test('refuses an unknown name before it installs anything', (t) => {
    const { status, stderr, calls } = install(t, { args: ['chrome', 'safari'] });
    assert.deepEqual([status, calls], [1, '']);
    assert.match(stderr, /unknown browser 'safari'/);
  });
});
