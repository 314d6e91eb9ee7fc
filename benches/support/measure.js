import { setTimeout as sleep } from 'node:timers/promises';
import { withDeadline } from './scope.js';

const FRAME_MS = 1000 / 60;
const SAMPLE_DEADLINE_MS = 90_000;

/**
 * @typedef {object} Trial One thing to time. Only `run` is on the clock.
 * @property {() => Promise<unknown>} [before]
 * @property {() => Promise<any>} run
 * @property {(result: any) => unknown} check Throws if the result is wrong.
 *
 * @typedef {object} Plan
 * @property {number} samples
 * @property {number} [warmups] Rounds that are run first and not counted; 1 by default.
 * @property {number} [restMs] Idle time before each sample. Up to a frame is added, except to 0.
 */

/** @param {number[]} values */
export function median(values) {
  const sorted = values.toSorted((a, b) => a - b);
  const middle = (sorted.length - 1) / 2;
  return (sorted[Math.floor(middle)] + sorted[Math.ceil(middle)]) / 2;
}

/** @param {Trial} trial @param {number} restMs */
async function sample(trial, restMs) {
  await trial.before?.();
  // Without the random part, every sample would start at the same point of the browser's frame.
  if (restMs > 0) await sleep(restMs + Math.random() * FRAME_MS);
  const start = performance.now();
  const result = await trial.run();
  const elapsed = performance.now() - start;
  await trial.check(result);
  return elapsed;
}

/**
 * Times the trials in turn, round after round, so that a drift in the machine's speed meets all alike.
 * A trial that fails drops out with a median of NaN, and the others go on.
 * @param {Record<string, Trial>} trials
 * @param {Plan} plan
 * @param {(name: string, error: unknown) => void} onFailure
 * @returns {Promise<Record<string, number>>} median milliseconds by name
 */
export async function interleave(trials, { samples, warmups = 1, restMs = 1 }, onFailure) {
  const names = Object.keys(trials);
  const times = new Map(names.map((name) => [name, /** @type {number[]} */ ([])]));
  for (let round = 0; round < warmups + samples; round++) {
    for (const name of round % 2 === 0 ? names : names.toReversed()) {
      if (!times.has(name)) continue;
      try {
        const elapsed = await withDeadline(sample(trials[name], restMs), SAMPLE_DEADLINE_MS);
        if (round >= warmups) times.get(name)?.push(elapsed);
      } catch (error) {
        times.delete(name);
        onFailure(name, error);
      }
    }
  }
  return Object.fromEntries(names.map((name) => [name, median(times.get(name) ?? [])]));
}

/** @template T, U @param {Record<string, T>} record @param {(value: T, name: string) => U} change @returns {Record<string, U>} */
export function mapValues(record, change) {
  return Object.fromEntries(Object.entries(record).map(([name, value]) => [name, change(value, name)]));
}
