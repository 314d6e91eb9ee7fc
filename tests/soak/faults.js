// The harm that the soak does, only ever to processes beneath its own service.
import assert from 'node:assert/strict';
import { readFileSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { RENDERER, descendants, survivors } from '../support/processes.js';
import { eventually } from '../support/suite.js';

const PATIENCE_MS = 60_000;

/** The sessions of an engine, as driver.js has noted them. */
function sessionsOf(service, engine) {
  const read = (folder) => {
    try {
      return [JSON.parse(readFileSync(join(service.tmp, folder, 'soak.json')))];
    } catch {
      return [];
    }
  };
  const own = new Set(descendants(service.pid).map(({ pid }) => pid));
  return readdirSync(service.tmp).flatMap(read).filter((session) => session.engine === engine && own.has(session.driver));
}

const gone = (processes) => eventually(() => assert.deepEqual(survivors(processes), []), PATIENCE_MS);

/** False if it has just ended by itself. */
function signal(pid, name) {
  try {
    return pid !== undefined && process.kill(pid, name);
  } catch {
    return false;
  }
}

async function closeWindow({ port, session, debuggerAddress }, random) {
  const ask = (url, method, body) => fetch(url, { method, body: JSON.stringify(body), signal: AbortSignal.timeout(20_000) });
  if (debuggerAddress) {
    const list = async () => (await (await ask(`http://${debuggerAddress}/json/list`)).json()).filter(({ type }) => type === 'page').map(({ id }) => id);
    const tab = random.pick(await list());
    await ask(`http://${debuggerAddress}/json/close/${tab}`);
    return eventually(async () => assert.ok(!(await list().catch(() => [])).includes(tab)));
  }
  const base = `http://127.0.0.1:${port}/session/${session}/window`;
  await ask(base, 'POST', { handle: random.pick((await (await ask(`${base}/handles`)).json()).value) });
  await ask(base, 'DELETE');
}

/** Each does its harm to one session and waits until that has taken effect. False means that it found no victim. */
const TO_A_SESSION = {
  async 'renderer killed'({ tree, random }) {
    const victim = random.pick(tree.filter(({ command }) => RENDERER.test(command)));
    return signal(victim?.pid, 'SIGKILL') && gone([victim]);
  },
  'browser killed': ({ session, tree }) => signal(tree.find(({ parent }) => parent === session.driver)?.pid, 'SIGKILL') && gone(tree),
  'driver killed': ({ session, tree }) => signal(session.driver, 'SIGKILL') && gone(tree),
  // Classic WebDriver notices only if a request is in flight.
  'driver connection cut': ({ session, tree, wire }) => signal(session.relay, 'SIGUSR2') && (wire === 'classic' || gone(tree)),
  // Classic Firefox has no door but the session that the service is using.
  'window closed from outside': ({ session, random, wire }) =>
    (wire === 'bidi' || session.engine === 'chrome') && closeWindow(session, random).catch(() => false),
};

/** Marks the engine's tasks as disturbed while `harm` runs. */
async function disturbing(engine, harm) {
  engine.epoch++;
  const harming = harm();
  engine.calm = harming.catch(() => {}).then(() => engine.epoch++);
  await engine.calm;
  return harming;
}

const toSession = (harm) => ({ service, engine, ...rest }) => {
  const session = rest.random.pick(sessionsOf(service, engine.name));
  return Boolean(session) && disturbing(engine, async () => harm({ ...rest, session, tree: descendants(session.relay) }));
};

export const FAULTS = {
  ...Object.fromEntries(Object.entries(TO_A_SESSION).map(([name, harm]) => [name, toSession(harm)])),
  async 'page frozen'({ engine, workers, random, wire }) {
    const frozen = random.pick(workers.filter((worker) => worker.engine === engine)).freeze();
    // On BiDi the other tasks must not notice.
    if (wire === 'bidi') return frozen;
    engine.calm = Promise.resolve();
    engine.epoch++;
    await frozen;
    engine.epoch++;
  },
  'client dropped': ({ lines, random }) => random.pick(lines).drop(),
  'client stopped reading': ({ lines, random }) => random.pick(lines).stopReading(),
};
