// What the soak has counted, and the promises that it has seen broken.

export class Ledger {
  commands = 0;
  /** By error code, and by kind of fault. */
  errors = {};
  faults = {};
  violations = [];
  /** The runs that each action's nonce has had. */
  #runs = new Map();

  violate(message) {
    console.error(`BROKEN: ${message}`);
    this.violations.push(message);
  }

  count(table, key) {
    table[key] = (table[key] ?? 0) + 1;
  }

  /** Every page, typed text and console line of a task carries `own-<id>-`. */
  checkOwner(message) {
    const text = JSON.stringify(message, (key, value) => (['screenshot', 'base64'].includes(key) ? undefined : value));
    const foreign = [...text.matchAll(/own-(\w+)-/g)].find(([, id]) => id !== message.id);
    if (foreign) this.violate(`${message.id} got data of ${foreign[1]}: ${text.slice(0, 300)}`);
  }

  /** `run` tells a second run from a request that the browser sent twice. */
  noteRun(nonce, run) {
    const runs = this.#runs.get(nonce) ?? new Set();
    this.#runs.set(nonce, runs.add(run));
    if (runs.size > 1) this.violate(`the action ${nonce} ran twice`);
  }

  hasRun(nonce) {
    return this.#runs.has(nonce);
  }
}
