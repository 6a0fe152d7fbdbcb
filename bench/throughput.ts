// Trivial jobs through an agent, beside xargs, which is the limit, and the three schedulers running them directly.
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { startAgent } from '../e2e/support/agent';
import { startServer, type TestServer } from '../e2e/support/server';
import { runAs, SETUP } from '../e2e/support/testbed';
import type { JobFile } from '../server/model/job-file';
import { isFinal } from '../server/model/states';
import { median, type Row } from './report';

export const JOBS: number = Number(process.env.BENCH_JOBS ?? 2000);
/** A scheduler would take minutes over them all, so its rate is taken over those that it ends in this time. */
const PEER_SECONDS = Number(process.env.BENCH_PEER_SECONDS ?? 60);
const CHAIN = 50;
const NAME = `throughput${process.pid}`;

/** Each submits $JOBS jobs that add a line to the file `done`, and cancels what is left of them. */
const SCHEDULERS = {
  Slurm: {
    setup: SETUP.slurm,
    submit: `for left in $(seq $JOBS -1000 1); do
      sbatch -J ${NAME} -o /dev/null --mem 10M --array=1-$((left < 1000 ? left : 1000)) job.sh; done`,
    cancel: `scancel --me -n ${NAME}`,
  },
  'Grid Engine': {
    setup: SETUP.sge,
    submit: `qsub -N ${NAME} -cwd -S /bin/sh -o /dev/null -e /dev/null -t 1-$JOBS job.sh`,
    cancel: `qdel ${NAME}`,
  },
  HTCondor: {
    setup: SETUP.condor,
    submit: `printf 'executable = job.sh\\nshould_transfer_files = NO\\nrequest_memory = 10\\nqueue %s\\n' $JOBS |
      condor_submit -batch-name ${NAME}`,
    cancel: `condor_rm -constraint 'JobBatchName == "${NAME}"'`,
  },
};

/** Jobs a second. It is counted from the first job's end, which leaves out the wait for a scheduling cycle. */
async function rateOf({ setup, submit, cancel }: (typeof SCHEDULERS)['Slurm']): Promise<number> {
  const folder = runAs('griduser', 'mktemp -d "$PWD/throughput-XXXXXX"').trim();
  const inFolder = (script: string): string => runAs('griduser', `${setup}; cd ${folder}; JOBS=${JOBS}; ${script}`);
  const count = (): number => readFileSync(`${folder}/done`).length;
  inFolder(`printf '#!/bin/sh\\necho >>${folder}/done\\n' >job.sh; chmod +x job.sh; : >done; ${submit}`);
  try {
    for (const deadline = Date.now() + 120_000; !count(); await sleep(10)) {
      if (Date.now() > deadline) throw new Error('The scheduler started no job.');
    }
    const startedAt = Date.now();
    while (count() < JOBS && Date.now() - startedAt < PEER_SECONDS * 1000) await sleep(100);
    return count() / ((Date.now() - startedAt) / 1000);
  } finally {
    inFolder(`{ ${cancel}; } >/dev/null 2>&1; cd; rm -rf ${folder}; true`);
  }
}

export const slurmRate = (): Promise<number> => rateOf(SCHEDULERS.Slurm);

function xargsRate(): number {
  const startedAt = performance.now();
  execFileSync('sh', ['-c', `seq ${JOBS} | xargs -P2 -n1 sh -c true`]);
  return JOBS / ((performance.now() - startedAt) / 1000);
}

async function succeeds({ api }: TestServer, id: string): Promise<void> {
  let job = await api.jobs.wait.query({ id });
  while (!isFinal(job.state)) job = await api.jobs.wait.query({ id });
  if (job.state !== 'succeeded') throw new Error(`Job ${id} ended as ${job.state}: ${job.reason}`);
}

const submit = async ({ api }: TestServer, job: JobFile): Promise<string> =>
  (await api.jobs.submit.mutate({ job: { command: ['sh', '-c', 'true'], ...job } })).id;

/** From before the submission until every end is committed. */
export async function agentRate(server: TestServer, resource: string, time?: string): Promise<number> {
  const startedAt = performance.now();
  await succeeds(server, await submit(server, { resource, time, array: `1-${JOBS}` }));
  return JOBS / ((performance.now() - startedAt) / 1000);
}

async function stepMilliseconds(server: TestServer, resource: string): Promise<number> {
  const gate = await submit(server, { resource, command: ['sleep', '3'] });
  let last = gate;
  for (let step = 0; step < CHAIN; step++) last = await submit(server, { resource, after: [last] });
  await succeeds(server, last);
  const [from = 0, to = 0] = await Promise.all(
    [gate, last].map(async (id) => (await server.api.jobs.status.query({ id })).endedAt ?? NaN),
  );
  return (to - from) / CHAIN;
}

export async function run(): Promise<Row[]> {
  const server = await startServer();
  const agent = await startAgent({ by: server, url: server.url, args: ['--cpus', '2'] });
  const [ours, limits] = [[] as number[], [] as number[]];
  for (let round = 0; round < 3; round++) {
    limits.push(xargsRate());
    ours.push(await agentRate(server, agent.name));
  }
  const steps = {
    local: await stepMilliseconds(server, 'local'),
    'an agent': await stepMilliseconds(server, agent.name),
  };
  await agent.stop();
  await server.stop();

  const row = {
    measure: `${JOBS.toLocaleString('en')} trivial jobs through an agent`,
    ours: median(ours),
    unit: 'jobs/s',
  };
  const rows: Row[] = [
    { ...row, peer: { name: 'xargs -P2', value: median(limits) }, target: 'ratio at least 0.1, aim for 0.25' },
  ];
  for (const [name, scheduler] of PEER_SECONDS ? Object.entries(SCHEDULERS) : []) {
    rows.push({ ...row, peer: { name, value: await rateOf(scheduler) }, target: 'ratio at least 5' });
  }
  for (const [place, ours] of Object.entries(steps)) {
    rows.push({ measure: `A step in a chain of trivial jobs on ${place}`, ours, unit: 'ms' });
  }
  return rows;
}
