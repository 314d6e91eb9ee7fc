// The clock, and waits that the hooks themselves do not count as work.

import { listen, native, whenSettled } from '../shared/natives.js';
import { scriptsDisabled } from '../shared/timers.js';

export const now = performance.now.bind(performance);
const resolved = Promise.resolve();

/** @param {() => void} callback */
export const nextMicrotask = (callback) => void whenSettled(resolved, callback);

/** @type {(() => void)[]} */
const taskQueue = [];
const taskChannel = new MessageChannel();
const postTask = taskChannel.port2.postMessage.bind(taskChannel.port2);
listen(taskChannel.port1, 'message', () => taskQueue.shift()?.());
taskChannel.port1.start();

/** @returns {Promise<void>} resolved once the tasks that are already queued have run */
export function nextTask() {
  return new Promise((done) => {
    if (scriptsDisabled) return void native.setTimeout(done, 0);
    taskQueue.push(done);
    postTask(null);
  });
}

/** @returns {Promise<void>} resolved in the next frame; a hidden page has no frames */
export function nextFrame() {
  return new Promise((done) => {
    native.requestAnimationFrame(() => done());
    native.setTimeout(done, document.hidden ? 0 : 250);
  });
}
