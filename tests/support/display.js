import { spawn } from 'node:child_process';
import { once } from 'node:events';

/** A virtual display, for visible browsers. */
export async function startDisplay() {
  const xvfb = spawn('Xvfb', ['-displayfd', '1', '-nolisten', 'tcp', '-screen', '0', '1280x1024x24'], { stdio: ['ignore', 'pipe', 'ignore'] });
  const [number] = await once(xvfb.stdout, 'data');
  return { env: { DISPLAY: `:${String(number).trim()}` }, close: () => xvfb.kill() };
}
