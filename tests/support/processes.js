// Finds the processes that a service under test has started.
import { execFileSync } from 'node:child_process';

export const RENDERER = /--type=renderer|-contentproc.* tab$/;

function table() {
  const rows = execFileSync('ps', ['-A', '-ww', '-o', 'pid=,ppid=,stat=,rss=,args='], { encoding: 'utf8', maxBuffer: 1 << 26 }).trim().split('\n');
  const parsed = rows.map((row) => /^\s*(\d+)\s+(\d+)\s+(\S+)\s+(\d+)\s+(.*)$/.exec(row)).filter((match) => match && !match[3].startsWith('Z'));
  return parsed.map(([, pid, parent, , kilobytes, command]) => ({ pid: Number(pid), parent: Number(parent), kilobytes: Number(kilobytes), command }));
}

export function descendants(pid, all = table()) {
  return all.filter(({ parent }) => parent === pid).flatMap((child) => [child, ...descendants(child.pid, all)]);
}

/** Also finds those that have left their parent. */
export function mentioning(text) {
  return table().filter(({ command }) => command.includes(text));
}

/** Those of `processes` that still run. */
export function survivors(processes) {
  const running = new Set(table().map(({ pid }) => pid));
  return processes.filter(({ pid }) => running.has(pid));
}
