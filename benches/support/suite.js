// The command line that both benchmarks share: pick sections, run them on each target, print the report.
import { parseArgs } from 'node:util';
import { hardware, program, versionOf } from './machine.js';
import { interleave } from './measure.js';
import { Report } from './report.js';
import { Scope } from './scope.js';
import { startSite } from './site.js';
import { BINARY } from './tabwire.js';

/**
 * @typedef {{name: string, browser: "chrome" | "firefox", wire: string}} Target
 *
 * @typedef {object} Bench What a section works with, on one target.
 * @property {Target} target
 * @property {string} site The origin of the pages.
 * @property {Scope} scope Ends with the section.
 * @property {Scope} shared Ends with the target, for browsers that several sections use.
 * @property {() => Scope} child A scope that can be ended before the section is.
 * @property {(usual: number) => number} samples
 * @property {(trials: Record<string, import('./measure.js').Trial>, plan: import('./measure.js').Plan) => Promise<Record<string, number>>} measure
 * @property {(table: string, row: import('./report.js').Row) => void} row
 * @property {(what: string, error: unknown) => void} fail
 *
 * @typedef {object} Section
 * @property {string} about
 * @property {(bench: Bench) => Promise<void>} run
 * @property {(target: Target) => boolean} [applies] All targets by default.
 * @property {boolean} [oneWire] Runs only on the first target of each browser.
 * @property {boolean} [onRequest] Runs only when named.
 *
 * @typedef {object} Suite
 * @property {Record<string, Section>} sections
 * @property {string} targets The default for TEST_TARGETS.
 * @property {string[]} [versions]
 */

/** @param {Suite} suite */
function usage({ sections, targets }) {
  const lines = Object.entries(sections).map(
    ([name, { about, onRequest }]) => `  ${name.padEnd(11)}${about}${onRequest ? ' (only when named)' : ''}`,
  );
  return `Usage: run.js [SECTION...] [--samples N]

${lines.join('\n')}

TEST_TARGETS  default ${targets}
TABWIRE_BIN   default target/release/tabwire
Tables go to stdout and progress to stderr. The exit code is 1 if a result was wrong; a missed target is only marked.`;
}

/** @param {string} name @returns {Target} */
function parseTarget(name) {
  const [, browser, wire] = name.match(/^(chrome|firefox)-(bidi|classic)$/) ?? [];
  if (!wire) throw new Error(`unknown target "${name}": use chrome or firefox, then -bidi or -classic`);
  return { name, browser: browser === 'chrome' ? browser : 'firefox', wire };
}

/** @param {Suite} suite */
function readCommandLine(suite) {
  try {
    const { values, positionals } = parseArgs({
      allowPositionals: true,
      options: { samples: { type: 'string' }, help: { type: 'boolean' } },
    });
    if (values.help) {
      console.log(usage(suite));
      process.exit(0);
    }
    const unknown = positionals.find((name) => !Object.hasOwn(suite.sections, name));
    if (unknown) throw new Error(`unknown section "${unknown}"`);
    if (values.samples !== undefined && !/^[1-9]\d*$/.test(values.samples))
      throw new Error('--samples takes a whole number above 0');
    const targets = (process.env.TEST_TARGETS || suite.targets).split(',').map((name) => parseTarget(name.trim().toLowerCase()));
    const browsers = [...new Set(targets.map(({ browser }) => browser))];
    const drivers = browsers.map((browser) => (browser === 'chrome' ? 'chromedriver' : 'geckodriver'));
    return {
      targets,
      names: positionals.length > 0 ? positionals : Object.keys(suite.sections).filter((name) => !suite.sections[name].onRequest),
      samples: Number(values.samples),
      versions: [BINARY, ...[...browsers, ...drivers].map(program)].map(versionOf),
    };
  } catch (error) {
    console.error(`${/** @type {Error} */ (error).message}\n\n${usage(suite)}`);
    process.exit(2);
  }
}

/** @param {Suite} suite */
export async function runSuite(suite) {
  const { targets, names, samples, versions } = readCommandLine(suite);
  const report = new Report();
  const newScope = () => new Scope((error) => report.fail('cleaning up', error));
  const [scope, shared, whole] = [newScope(), newScope(), newScope()];
  const site = await startSite(whole);
  let where = '';
  let stopping = false;

  async function finish() {
    if (stopping) return;
    stopping = true;
    for (const open of [scope, shared, whole]) await open.close();
    const software = [...versions, ...(suite.versions ?? []), `Node ${process.versions.node}`].join(', ');
    const heading = `${hardware()}. ${software}. Times are medians in ms; the run took ${Math.round(process.uptime())} s.`;
    process.stdout.write(`${heading}\n\n${report.markdown()}\n`, () => process.exit(report.failures.length > 0 ? 1 : 0));
  }
  for (const signal of ['SIGINT', 'SIGTERM']) {
    process.on(signal, () => {
      report.fail(where, 'interrupted');
      void finish();
    });
  }
  // A peer's stray error must not cost the figures that are already taken.
  process.on('uncaughtException', (error) => report.fail(where, error));

  for (const target of targets) {
    const isFirstWire = target === targets.find(({ browser }) => browser === target.browser);
    for (const name of names) {
      if (stopping) return;
      const { applies = () => true, oneWire, run } = suite.sections[name];
      if (!applies(target) || (oneWire && !isFirstWire)) continue;
      where = `${name} on ${target.name}`;
      console.error(`[${Math.round(process.uptime())} s] ${where}`);
      const failuresBefore = report.failures.length;
      /** @type {Bench["fail"]} */
      const fail = (what, error) => report.fail(`${where}, ${what}`, error);
      /** @type {Bench} */
      const bench = {
        target,
        site,
        scope,
        shared,
        fail,
        child() {
          const child = newScope();
          scope.defer(() => child.close());
          return child;
        },
        samples: (usual) => samples || usual,
        measure: (trials, plan) =>
          interleave(trials, { ...plan, ...(samples && { samples, warmups: Math.min(plan.warmups ?? 1, samples) }) }, fail),
        row: (table, row) => report.add(table, { On: target.name, ...row }),
      };
      await run(bench).catch((error) => report.fail(where, error));
      await scope.close();
      // A failure may have left a shared browser in any state.
      if (report.failures.length > failuresBefore) await shared.close();
    }
    await shared.close();
  }
  await finish();
}
