// A large array on Slurm over ssh, beside native arrays that are all submitted at once, under no limit.
import { chmodSync, readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { scratch, startServer } from '../e2e/support/server';
import { runAs, SETUP, sshResource } from '../e2e/support/testbed';
import { isFinal } from '../server/model/states';
import type { Row } from './report';

const TASKS = Number(process.env.BENCH_TASKS ?? 5000);
const SITE_LIMIT = 1000;
const INTERVAL_SECONDS = 5;

async function byHand(): Promise<number> {
  const folder = runAs('griduser', 'mktemp -d "$PWD/sweep-XXXXXX"').trim();
  const startedAt = Date.now();
  for (let left = TASKS; left > 0; left -= SITE_LIMIT) {
    runAs(
      'griduser',
      `${SETUP.slurm}; cd ${folder}; sbatch -J sweep --array=1-${Math.min(left, SITE_LIMIT)} --wrap 'echo done'`,
    );
  }
  while (runAs('griduser', `${SETUP.slurm}; squeue -h --me -n sweep -o %i`)) await sleep(2000);
  const seconds = (Date.now() - startedAt) / 1000;
  runAs('griduser', `rm -r ${folder}`);
  return seconds;
}

export async function run(): Promise<Row[]> {
  const peer = await byHand();

  // A stand-in on the PATH notes each call, and passes it on.
  const shims = scratch({
    squeue: '#!/bin/sh\necho "$*" >>"$(dirname "$0")/calls"\nexec /usr/bin/squeue "$@"\n',
    calls: '',
  });
  for (const path of ['.', 'squeue', 'calls']) chmodSync(`${shims}/${path}`, 0o777);
  const server = await startServer();
  const setup = `${SETUP.slurm}; PATH=${shims}:$PATH`;
  const file = { ...sshResource('slurm'), setup, maxJobs: SITE_LIMIT, interval: `${INTERVAL_SECONDS}s` };
  await server.api.resources.add.mutate({ file });

  const startedAt = Date.now();
  let array = await server.api.jobs.submit.mutate({
    job: { script: 'echo done', array: `1-${TASKS}`, resource: file.name },
  });
  while (!isFinal(array.state)) array = { ...array, ...(await server.api.jobs.wait.query({ id: array.id })) };
  const seconds = (Date.now() - startedAt) / 1000;
  await server.stop();
  if (array.state !== 'succeeded') throw new Error(`The sweep ended as ${JSON.stringify(array.counts)}`);

  const calls = readFileSync(`${shims}/calls`, 'utf8').trim().split('\n');
  const perInterval = (count: number): number => count / (seconds / INTERVAL_SECONDS);
  const statusCalls = calls.filter((call) => call.includes('JobArrayID')).length;
  const measure = `${TASKS.toLocaleString('en')} tasks on Slurm over ssh, logs stored`;
  return [
    { measure, ours: seconds, peer: { name: 'native arrays', value: peer }, unit: 's', target: 'ratio at most 1.2' },
    { measure: 'Status queries during it', ours: perInterval(statusCalls), unit: 'an interval', target: 'at most 1' },
    { measure: 'Queries of the load during it', ours: perInterval(calls.length - statusCalls), unit: 'an interval' },
  ];
}
