// Made-up inputs of any size.
import { join } from 'node:path';
import { stringify } from 'yaml';
import { scratch } from '../../e2e/support/server';
import { pick, type Random } from '../../server/broker/planning/random';
import type { WorkflowFile } from '../../server/model/workflow-file';
import { writeSwf } from '../../server/simulator/swf';
import { officeTrace } from '../../server/simulator/users/testing';

export const times = <Item>(count: number, make: (at: number) => Item): Item[] =>
  Array.from({ length: count }, (_, at) => make(at));

export const below = (limit: number, random: Random): number => Math.floor(random() * limit);

export const word = (random: Random): string => `w${below(2 ** 32, random).toString(36)}`;

/** Writes text as it is, and anything else as YAML. Returns the path. */
export function saved(name: string, content: unknown): string {
  return join(scratch({ [name]: typeof content === 'string' ? content : stringify(content) }), name);
}

/** By path, each of 10 kB and never seen before. */
export const inputFiles = (count: number, random: Random): Record<string, string> =>
  Object.fromEntries(times(count, (at) => [`data/${at}.txt`, word(random).padEnd(10_000, '.')]));

export function slurmScript(lines: number, random: Random): string {
  const head = ['#!/bin/bash', '#SBATCH --job-name=native --time=90 --mem=200M'];
  return [...head, ...times(lines, () => `echo "$SLURM_JOB_ID" ${word(random)}`), ''].join('\n');
}

/** Each task but the first ten comes after up to two earlier ones. */
export function workflowOf(count: number, random: Random): WorkflowFile {
  const tasks = times(count, (at) => {
    const after = new Set(times(at < 10 ? 0 : 2, () => `t${below(at, random)}`));
    return [`t${at}`, { script: `echo ${word(random)}`, estimate: `${1 + below(600, random)}s`, after: [...after] }];
  });
  return { name: 'graph', tasks: Object.fromEntries(tasks) };
}

/** About 900 jobs a week. */
export const traceOf = (weeks: number, random: Random): string =>
  writeSwf(officeTrace(1 + below(2 ** 30, random), weeks));

export const SITES = {
  north: { latitude: 28.76, longitude: -17.88 },
  south: { latitude: -30.17, longitude: -70.8 },
};

export const targetOf = (random: Random): { ra: number; dec: number } => ({
  ra: below(360, random),
  dec: below(120, random) - 60,
});

export function nightsOf(requests: number, random: Random): string {
  return JSON.stringify({
    ...{ start: '2027-03-01T12:00:00Z', end: '2027-03-04T12:00:00Z', slotSeconds: 300 },
    telescopes: Object.entries(SITES).map(([id, site]) => ({ id, site, aperture: 1, minAltitude: 25 })),
    requests: times(requests, (at) => ({
      id: `r${at}`,
      target: targetOf(random),
      duration: 300 * (1 + below(12, random)),
      priority: 1 + below(9, random),
    })),
  });
}

export const machineAds = (count: number, random: Random): string =>
  times(count, (at) =>
    [
      `Name = "slot${at}"`,
      `Cpus = ${pick([1, 4, 16], random)}`,
      `Memory = ${1024 * pick([2, 8, 64], random)}`,
      `Mips = ${1000 + below(9000, random)}`,
      'Requirements = TARGET.RequestCpus <= Cpus',
    ].join('\n'),
  ).join('\n\n');

export const jobAds = (count: number, random: Random): string =>
  times(count, (at) =>
    [
      `ClusterId = ${at + 1}\nProcId = 0`,
      `Owner = "user${below(10, random)}"`,
      `RequestCpus = ${pick([1, 2, 8], random)}`,
      `RequestMemory = ${500 * (1 + below(30, random))}`,
      'Requirements = TARGET.Memory >= RequestMemory\nRank = TARGET.Mips',
    ].join('\n'),
  ).join('\n\n');
