import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { httpClient } from '../support/bare-driver.js';
import { temporaryFolder } from '../support/machine.js';
import { mapValues } from '../support/measure.js';
import { PROBE, assertProbe } from '../support/pages.js';
import { atMost } from '../support/report.js';
import { BINARY, flagsFor, openTask, sharedService } from '../support/tabwire.js';

/**
 * @typedef {import('../support/suite.js').Bench} Bench
 * @typedef {(method: string, params: Record<string, string>) => Promise<any>} FrontEnd Gives the reply's data.
 */

const PAGE = '/cards?probe';
/** @type {Record<string, number>} */
const ALLOWED_MS = { HTTP: 1, MCP: 1, call: 10 };

/** @param {{ok: boolean, msg?: string, data: unknown}} reply */
function dataOf(reply) {
  assert.ok(reply.ok, reply.msg);
  return reply.data;
}

/** `tabwire mcp` is a service of its own, with its own browser. @param {Bench} bench @returns {Promise<FrontEnd>} */
async function mcpFrontEnd({ scope, target, site }) {
  const args = ['mcp', ...flagsFor(target), '--headless', '--tools', 'all', '--data-dir', temporaryFolder(scope)];
  const client = new Client({ name: 'bench', version: '1.0.0' });
  scope.defer(() => client.close());
  await client.connect(new StdioClientTransport({ command: BINARY, args }));
  /** @type {FrontEnd} */
  const send = async (name, params) => {
    const reply = await client.callTool({ name, arguments: params });
    const parts = /** @type {{text?: string, data?: string}[]} */ (reply.content);
    const text = parts.map((part) => part.text ?? '').join('');
    assert.ok(!reply.isError, text);
    return { title: text, screenshot: parts.find((part) => part.data)?.data };
  };
  await send('navigate', { url: site + PAGE });
  return send;
}

/** @param {Bench} bench @returns {Promise<Record<string, FrontEnd>>} */
async function openFrontEnds(bench) {
  const { url } = await sharedService(bench);
  const { id, call } = await openTask(bench, PAGE);
  const request = httpClient(bench.scope);
  return {
    WebSocket: call,
    HTTP: async (method, params) => dataOf(await request('POST', `${url}/command`, { id, method, params })),
    MCP: await mcpFrontEnd(bench),
    async call(method, params) {
      const words = Object.entries(params).map((pair) => pair.join('='));
      return dataOf(
        JSON.parse((await promisify(execFile)(BINARY, ['call', '--server', url, '--id', id, method, ...words])).stdout),
      );
    },
  };
}

/** @type {import('../support/suite.js').Section} */
export const frontends = {
  about: 'a step and get_title through the WebSocket, HTTP, MCP and `tabwire call`',
  oneWire: true,
  async run(bench) {
    const all = await openFrontEnds(bench);
    const clicks = { served: 0, mcp: 0 };
    const steps = mapValues(all, (send, name) => ({
      run: () => send('browser_action', { action: 'click', coordinate: `${PROBE.x},${PROBE.y}` }),
      check: (/** @type {{screenshot: string}} */ reply) =>
        assertProbe(reply.screenshot, ++clicks[name === 'MCP' ? 'mcp' : 'served']),
    }));
    const titles = mapValues(all, (send) => ({
      run: () => send('get_title', {}),
      check: (/** @type {{title: string}} */ reply) => assert.match(reply.title, /Cards/),
    }));
    const step = await bench.measure(steps, { samples: 11, warmups: 2 });
    // A step varies by a frame, which would drown a millisecond; so the front ends are judged on get_title.
    const title = await bench.measure(titles, { samples: 60, warmups: 10, restMs: 0 });
    for (const name of Object.keys(all)) {
      const added = name in ALLOWED_MS ? atMost(title[name] - title.WebSocket, ALLOWED_MS[name], ' ms') : {};
      bench.row('Front ends, and what each adds to get_title', { 'Front end': name, Step: step[name], get_title: title[name], ...added });
    }
  },
};
