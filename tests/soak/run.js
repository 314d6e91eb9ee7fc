// `make soak`: many tasks send random commands while faults strike. docs/reliability.md says what is checked.
import assert from 'node:assert/strict';
import { readdirSync } from 'node:fs';
import { setTimeout as delay } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';
import { memoryOf } from '../../benches/support/machine.js';
import { descendants, mentioning } from '../support/processes.js';
import { startService } from '../support/service.js';
import { startSite } from '../support/site.js';
import { eventually } from '../support/suite.js';
import { FAULTS } from './faults.js';
import { Ledger } from './ledger.js';
import { Line } from './line.js';
import { randomStream } from './random.js';
import { Worker, servePages } from './worker.js';

const DEFAULTS = { seed: '1', commands: '100000', faults: '200', tasks: '32', wire: 'bidi', browsers: 'chrome,firefox' };
const { values: settings } = parseArgs({ options: Object.fromEntries(Object.entries(DEFAULTS).map(([name, value]) => [name, { type: 'string', default: value }])) });
const { seed, wire } = settings;
const [commands, faults, tasks] = [settings.commands, settings.faults, settings.tasks].map(Number);
const LINES = 4;
const MEMORY_SAMPLES = 10;

const [ledger, site, random] = [new Ledger(), await startSite(), randomStream(`${seed} faults`)];
const engines = settings.browsers.split(',').map((name) => ({ name, epoch: 0 }));
const driver = fileURLToPath(new URL('driver.js', import.meta.url));
const service = await startService({ args: ['--wire', wire, ...engines.flatMap(({ name }) => ['--driver-path', `${name}=${driver}`])] });
servePages(site, ledger);

const holdings = () => ({
  processes: [...descendants(service.pid), ...mentioning(service.tmp)].map(({ command }) => command),
  descriptors: readdirSync(`/proc/${service.pid}/fd`).length,
  folders: readdirSync(service.tmp),
});
const atStart = holdings();

const lines = Array.from({ length: LINES }, () => new Line(service.socketUrl, ledger));
const workers = Array.from({ length: tasks }, (_, number) => {
  const [engine, rank] = [engines[number % engines.length], Math.floor(number / engines.length)];
  // On classic WebDriver, each isolated task would take a browser.
  const isolated = wire === 'bidi' && rank % 2 === 1;
  const line = lines[Math.floor((number * LINES) / tasks)];
  return new Worker({ id: `${engine.name}${number}`, number, engine, isolated, line, ledger, origin: number % 3 ? site.a : site.b, random: randomStream(`${seed} ${number}`) });
});

let struck = 0;
const failed = () => ledger.violations.length > 0;
async function reached(commandCount, faultCount = 0) {
  while ((ledger.commands < commandCount || struck < faultCount) && !failed()) await delay(20);
}
const allStarted = () => eventually(() => assert.ok(failed() || workers.every(({ pages }) => pages.length > 0), 'not every task has started'), 180_000);

/** Spreads the faults over the commands. Each kind comes up on each engine before any comes again. */
async function strike() {
  const gap = commands / faults;
  let deck = [];
  await allStarted();
  while (struck < faults && !failed()) {
    await reached(Math.max((struck + 0.5) * gap, ledger.commands + gap / 2));
    if (deck.length === 0) deck = engines.flatMap((engine) => Object.keys(FAULTS).map((kind) => ({ kind, engine })));
    const [{ kind, engine }] = deck.splice(random.below(deck.length), 1);
    if (process.env.SOAK_VERBOSE) console.error(`[${Math.round(process.uptime())} s] ${kind} on ${engine.name}`);
    if ((await FAULTS[kind]({ service, engine, workers, lines, random, wire })) === false) continue;
    ledger.count(ledger.faults, kind);
    struck++;
  }
  await reached(commands);
  await eventually(() => assert.ok(failed() || workers.every((worker) => worker.isSound()), 'not every task has recovered'), 180_000);
}

async function watchMemory() {
  const samples = [];
  for (let sample = 1; sample <= MEMORY_SAMPLES && !failed(); sample++) {
    await reached((sample * commands) / MEMORY_SAMPLES, (sample * faults) / MEMORY_SAMPLES);
    const { own, tree } = memoryOf(service.pid);
    samples.push({ own: Math.round(own), tree: Math.round(tree) });
    console.error(`[${Math.round(process.uptime())} s] ${ledger.commands} commands, ${struck} faults`);
  }
  return samples;
}

let over = false;
const striking = strike().catch((error) => ledger.violate(error.message)).finally(() => (over = true));
const [memory] = await Promise.all([watchMemory(), striking, ...workers.map((worker) => worker.work(() => over))]);
await lines[0].send(undefined, 'shutdown', { commandTimeoutMs: 60_000 });
await Promise.all(lines.map((line) => line.close()));
await eventually(() => assert.deepEqual(holdings(), atStart)).catch((error) => ledger.violate(`left over: ${error.message}`));
if (/panicked/.test(service.log())) ledger.violate(`the service panicked: ${/.*panicked.*\n.*/.exec(service.log())}`);
await service.stop();
site.close();

const list = (counts) => Object.entries(counts).map(([name, count]) => `${name} ${count}`).join(', ');
console.log(`Soak with seed ${seed} on ${wire}: ${tasks} tasks, ${ledger.commands} commands, ${Math.round(process.uptime())} s
Faults: ${list(ledger.faults)}
Error replies: ${list(ledger.errors)}
The service's memory in MB, at each tenth: ${memory.map(({ own }) => own).join(' ')}
With its drivers and browsers: ${memory.map(({ tree }) => tree).join(' ')}
Broken promises: ${ledger.violations.length}`);
process.exit(failed() ? 1 : 0);
