// From submission until the scheduler has the job, and to its first instruction: through the broker and by hand, taking turns.
import { execFile } from 'node:child_process';
import { chmodSync, readFileSync, statSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import { scratch, startServer } from '../e2e/support/server';
import { runAs, runAsResource, SETUP } from '../e2e/support/testbed';
import { median, type Row } from './report';

const ROUNDS = Number(process.env.BENCH_ROUNDS ?? 11);

/** Milliseconds since the submission. The wait for a scheduler's cycle varies widely, and only `start` includes it. */
interface Times {
  acceptance: number;
  start: number;
}

const BY_HAND = {
  local: 'setsid -f sh job.sh',
  slurm: `${SETUP.slurm}; sbatch -o /dev/null job.sh`,
  sge: `${SETUP.sge}; qsub -o /dev/null -j y job.sh`,
  condor: `${SETUP.condor}; condor_submit job.sub`,
  torque: `${SETUP.torque}; qsub -o /dev/null -e /dev/null job.sh`,
};

export async function run(): Promise<Row[]> {
  const server = await startServer();
  const stamps = scratch();
  const script = `#!/bin/sh\ndate +%s%3N >>${stamps}/started\n`;
  const cwd = scratch({
    'job.sh': script,
    'job.sub': 'executable = job.sh\nshould_transfer_files = NO\nqueue\n',
    'job.json': JSON.stringify({ script }),
  });
  for (const path of [stamps, cwd, `${cwd}/job.sh`]) chmodSync(path, 0o777);
  runAs('griduser', `umask 0; : >${stamps}/started`);
  const [uid, gid] = runAs('griduser', 'id -u; id -g').split('\n').map(Number);

  /** `submit` gives a way to learn when the scheduler had the job. */
  async function time(submit: () => Promise<() => Promise<number>>): Promise<Times> {
    // Schedulers work in cycles, so no fixed rhythm may favour one side.
    await sleep(300 + Math.random() * 1000);
    const { size } = statSync(`${stamps}/started`);
    const submittedAt = Date.now();
    const acceptedAt = await submit();
    while (statSync(`${stamps}/started`).size === size) await sleep(20);
    const startedAt = Number(readFileSync(`${stamps}/started`, 'utf8').slice(size));
    return { start: startedAt - submittedAt, acceptance: (await acceptedAt()) - submittedAt };
  }

  const acceptanceOf = (id: string) => async (): Promise<number> => {
    for (;;) {
      const event = (await server.api.events.list.query({ id })).find(({ state }) => state === 'pending');
      if (event) return event.at;
      await sleep(20);
    }
  };

  const rows: Row[] = [];
  for (const [resource, command] of Object.entries(BY_HAND)) {
    const kind = resource as keyof typeof BY_HAND;
    if (kind !== 'local') await server.api.resources.add.mutate({ file: runAsResource(kind) });
    const ways = {
      async hand() {
        await promisify(execFile)('sh', ['-c', command], { cwd, uid, gid });
        const at = Date.now();
        return async () => at;
      },
      API: async () => acceptanceOf((await server.api.jobs.submit.mutate({ job: { script, resource } })).id),
      'command line': async () =>
        acceptanceOf((await server.cli(['submit', 'job.json', '--resource', resource], { cwd })).stdout.trim()),
    };
    const times = { hand: [] as Times[], API: [] as Times[], 'command line': [] as Times[] };
    for (let round = 0; round < ROUNDS; round++) {
      for (const way of ['hand', 'API', 'command line'] as const) times[way].push(await time(ways[way]));
    }
    for (const moment of ['start', 'acceptance'] as const) {
      const typical = (way: keyof typeof times): number => median(times[way].map((each) => each[moment]));
      for (const way of ['API', 'command line'] as const) {
        const peer = { name: 'by hand', value: typical('hand') };
        rows.push({
          measure: `Submission to ${moment} on ${resource}, by ${way}`,
          ours: typical(way),
          peer,
          unit: 'ms',
          target: 'at most 100 ms more',
        });
      }
    }
  }
  await server.stop();
  return rows;
}
