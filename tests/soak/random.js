import { createHash } from 'node:crypto';

/** A stream of choices that depends only on its name. */
export function randomStream(name) {
  let draws = 0;
  const below = (bound) => createHash('sha1').update(`${name} ${draws++}`).digest().readUInt32LE() % bound;
  return {
    below,
    pick: (items) => items[below(items.length)],
    /** A key of `weights`, as likely as its weight. */
    weighted(weights) {
      let rest = below(Object.values(weights).reduce((sum, weight) => sum + weight));
      return Object.keys(weights).find((key) => (rest -= weights[key]) < 0);
    },
  };
}
