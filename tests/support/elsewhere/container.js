// A driver image's own entry script, with a private /tmp, process table and network, and as another user where possible.
import { chmodSync, copyFileSync, cpSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { driverStatus, findProgram, startDaemon } from './daemon.js';
import { freePorts, startRelay } from './relay.js';

const IMAGE_FILES = fileURLToPath(new URL('../../../drivers/containers', import.meta.url));
const ENGINE = fileURLToPath(new URL('container.sh', import.meta.url));
const DRIVERS = { chrome: 'chromedriver', firefox: 'geckodriver' };
/** What `host.docker.internal` is to a real container. */
const HOST_ADDRESS = '127.0.0.3';

/**
 * Starts the container for `browser`; `url` is its published port. With `network: 'host'` it shares our loopback.
 * Otherwise `await reach(url)` gives the URL under which its browser finds one of our servers.
 */
export async function startContainer(browser, { network = 'private', env = {} } = {}) {
  const disk = mkdtempSync(join(tmpdir(), 'tabwire-container-'));
  chmodSync(disk, 0o1777);
  cpSync(IMAGE_FILES, join(disk, 'image'), { recursive: true });
  // The container's user may not be able to read the checkout.
  copyFileSync(findProgram(DRIVERS[browser]), join(disk, 'image', DRIVERS[browser]));

  const [PORT, DRIVER_PORT, BIDI_PORT] = await freePorts(3);
  const namespaces = ['--mount', '--pid', '--fork', '--kill-child', '--mount-proc'];
  if (network === 'private') namespaces.push('--net');
  if (process.getuid() !== 0) namespaces.push('--map-current-user', '--keep-caps');
  const daemon = startDaemon('unshare', [...namespaces, 'bash', ENGINE, disk, browser, network], {
    PORT,
    DRIVER_PORT,
    BIDI_PORT,
    TMPDIR: '/tmp',
    ...env,
  });
  await daemon.ready(() => /started successfully|Listening on/.test(daemon.output()));

  const published = await startRelay(network === 'private' ? { path: join(disk, 'published.sock') } : { host: '127.0.0.1', port: PORT });
  const relays = [published];
  await daemon.ready(async () => (await driverStatus(published.url)).ready);
  return {
    url: published.url,
    async reach(url) {
      const { port } = new URL(url);
      relays.push(await startRelay({ host: '127.0.0.1', port: Number(port) }, { listen: { path: join(disk, `host-${port}.sock`) } }));
      daemon.stdin.write(`${HOST_ADDRESS} ${port}\n`);
      await daemon.ready(() => daemon.output().includes(`${HOST_ADDRESS}:${port}`));
      return `http://${HOST_ADDRESS}:${port}`;
    },
    async stop() {
      await Promise.all([daemon, ...relays].map((part) => part.stop()));
      rmSync(disk, { recursive: true, force: true, maxRetries: 10 });
    },
  };
}
