import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { freePorts } from '../../../tests/support/elsewhere/relay.js';
import { startServer } from '../../support/child.js';
import { SANDBOX_ARGS, VIEWPORT, program, temporaryFolder } from '../../support/machine.js';
import { installed } from './tool.js';

const FIELD_TYPES = { text: 'textbox', select: 'combobox', checkbox: 'checkbox' };

/** @param {import('../../support/scope.js').Scope} scope @param {Parameters<Client["connect"]>[0]} transport */
async function connect(scope, transport) {
  const client = new Client({ name: 'bench', version: '1.0.0' });
  scope.defer(() => client.close());
  await client.connect(transport);
  return client;
}

/** @param {Client} client @returns {import('./tool.js').Page} */
function adapt(client) {
  /** @param {string} name @param {Record<string, unknown>} args */
  async function call(name, args = {}) {
    const reply = await client.callTool({ name, arguments: args });
    const parts = /** @type {{text?: string, data?: string}[]} */ (reply.content);
    const text = parts.map((part) => part.text ?? '').join('');
    if (reply.isError) throw new Error(`${name}: ${text}`);
    return { text, image: parts.find((part) => part.data)?.data ?? '' };
  }
  return {
    goto: (url) => call('browser_navigate', { url }),
    close: () => call('browser_tabs', { action: 'close' }),
    snapshot: async () => (await call('browser_snapshot')).text,
    title: async () => (await call('browser_tabs', { action: 'list' })).text.match(/\(current\) \[(.*?)\]/)?.[1] ?? '',
    async step({ x, y }) {
      await call('browser_mouse_click_xy', { x, y });
      return (await call('browser_take_screenshot', { scale: 'css' })).image;
    },
    async submitForm(fields, submit) {
      await call('browser_fill_form', {
        fields: fields.map(({ name, selector, kind, value }) => ({
          name,
          target: selector,
          type: FIELD_TYPES[kind],
          value: kind === 'checkbox' ? 'true' : value,
        })),
      });
      await call('browser_click', { target: submit });
    },
  };
}

/** @param {string} name @param {string[]} flags @returns {import('./tool.js').Tool} */
const server = (name, flags) => ({
  name,
  browsers: ['chrome'],
  async start(scope, _target, { manyClients } = {}) {
    const cwd = temporaryFolder(scope);
    const args = [
      installed('@playwright/mcp/cli.js'),
      '--headless',
      '--isolated',
      '--caps=vision',
      `--executable-path=${program('chrome')}`,
      `--viewport-size=${VIEWPORT.width}x${VIEWPORT.height}`,
      ...SANDBOX_ARGS,
      ...flags,
    ];
    if (!manyClients) {
      const page = adapt(await connect(scope, new StdioClientTransport({ command: process.execPath, args, cwd })));
      return { open: async () => page };
    }
    // Over HTTP all clients share one server and one browser, which is its leanest set-up.
    const [port] = await freePorts(1);
    const { pid } = await startServer(scope, process.execPath, [...args, '--host=127.0.0.1', `--port=${port}`], /Listening on/, {
      cwd,
    });
    const url = new URL(`http://127.0.0.1:${port}/mcp`);
    return { pid, open: async () => adapt(await connect(scope, new StreamableHTTPClientTransport(url))) };
  },
});

export const playwrightMcp = server('Playwright MCP', []);

/** The same server without its 500 ms sleep and the snapshot that it adds to replies. */
export const playwrightMcpTuned = server('Playwright MCP, no sleep', ['--timeout-settle=0', '--snapshot-mode=none']);
