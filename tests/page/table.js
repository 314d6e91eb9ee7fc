import assert from 'node:assert/strict';
import { test } from 'node:test';
import { inspect } from 'node:util';

/** Tests a function on rows that hold its arguments and then its result. */
export function table(subject, rows) {
  test(subject.name, () => {
    for (const row of rows) {
      const args = row.slice(0, -1);
      assert.deepEqual({ args: inspect(args), result: subject(...args) }, { args: inspect(args), result: row.at(-1) });
    }
  });
}
