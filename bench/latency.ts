// From submission to the job's first instruction, through the broker and by hand, taking turns.
import { execFile } from 'node:child_process';
import { chmodSync, readFileSync, statSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import { scratch, startServer } from '../e2e/support/server';
import { runAs, runAsResource, SETUP } from '../e2e/support/testbed';
import { median, type Row } from './report';

const ROUNDS = 11;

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

  async function toStart(submit: () => Promise<unknown>): Promise<number> {
    // Schedulers work in cycles, so no fixed rhythm may favour one side.
    await sleep(300 + Math.random() * 1000);
    const { size } = statSync(`${stamps}/started`);
    const submittedAt = Date.now();
    await submit();
    while (statSync(`${stamps}/started`).size === size) await sleep(20);
    return Number(readFileSync(`${stamps}/started`, 'utf8').slice(size)) - submittedAt;
  }

  const rows: Row[] = [];
  for (const [resource, command] of Object.entries(BY_HAND)) {
    const kind = resource as keyof typeof BY_HAND;
    if (kind !== 'local') await server.api.resources.add.mutate({ file: runAsResource(kind) });
    const times = { hand: [] as number[], API: [] as number[], 'command line': [] as number[] };
    for (let round = 0; round < ROUNDS; round++) {
      times.hand.push(await toStart(() => promisify(execFile)('sh', ['-c', command], { cwd, uid, gid })));
      times.API.push(await toStart(() => server.api.jobs.submit.mutate({ job: { script, resource } })));
      times['command line'].push(
        await toStart(() => server.cli(['submit', 'job.json', '--resource', resource], { cwd })),
      );
    }
    for (const way of ['API', 'command line'] as const) {
      rows.push({
        measure: `Submission to start on ${resource}, by ${way}`,
        ours: median(times[way]),
        peer: { name: 'by hand', value: median(times.hand) },
        unit: 'ms',
        target: 'at most 100 ms more',
      });
    }
  }
  await server.stop();
  return rows;
}
