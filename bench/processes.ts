// What running processes cost, from /proc.
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { enginePid } from '../e2e/support/health';
import type { TestServer } from '../e2e/support/server';
import { sum } from '../server/model/lists';

const TICKS_PER_SECOND = 100;

export function family(pid: number): number[] {
  const pairs = execFileSync('ps', ['-eo', 'pid=,ppid='], { encoding: 'utf8' }).trim().split('\n');
  const parents = pairs.map((line) => line.trim().split(/\s+/).map(Number));
  const below = (parent: number): number[] => [
    parent,
    ...parents.flatMap(([child = 0, of]) => (of === parent ? below(child) : [])),
  ];
  return below(pid);
}

/** User and system time, also of children that have ended. */
export function cpuSeconds(pid: number): number {
  const fields = readFileSync(`/proc/${pid}/stat`, 'utf8').replace(/.*\) /s, '').split(' ');
  return sum(fields.slice(11, 15), Number) / TICKS_PER_SECOND;
}

export const residentBytes = (pid: number): number =>
  1024 * Number(/VmRSS:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))?.[1] ?? 0);

export const processesOf = (server: TestServer): [name: string, pid: number][] => [
  ['web process', server.pid],
  ['engine', enginePid(server)],
];

/** Also logs the server's processor time for each of `count` steps, which other work on the machine hardly inflates. */
export async function logCost<Result>(
  server: TestServer,
  what: string,
  count: number,
  work: () => Promise<Result>,
): Promise<Result> {
  const before = processesOf(server).map(([name, pid]) => ({ name, pid, seconds: cpuSeconds(pid) }));
  const result = await work();
  const costs = before.map(
    ({ name, pid, seconds }) => `${(((cpuSeconds(pid) - seconds) * 1000) / count).toFixed(2)} ms in the ${name}`,
  );
  console.error(`  ${what}: ${costs.join(', ')}`);
  return result;
}
