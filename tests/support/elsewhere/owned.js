// Things that one test starts, and that end with it in reverse order.
import { startService } from '../service.js';
import { startSite } from '../site.js';

const owned = new WeakMap();

export async function own(t, starting) {
  if (!owned.has(t)) {
    owned.set(t, []);
    t.after(async () => {
      for (const thing of owned.get(t).reverse()) await (thing.stop ? thing.stop() : thing.close());
    });
  }
  const thing = await starting;
  owned.get(t).push(thing);
  return thing;
}

/** A service for `target` with a client and a site. `start(params)` gives a task whose `started` is the reply. */
export async function serve(t, { browser, wire }, args, env) {
  const site = await own(t, startSite());
  const service = await own(t, startService({ args: ['--browser', browser, '--wire', wire, ...args], env }));
  const client = await service.connect();
  const start = async (params) => {
    const task = client.task();
    task.started = await task.call('start', params);
    return task;
  };
  return { site, service, client, start };
}

/** Navigates, and gives the title. */
export async function visit(task, url) {
  await task.call('navigate', { url });
  return (await task.call('get_title')).title;
}
