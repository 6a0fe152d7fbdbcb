// Scripts written for one system, submitted unchanged to another.
import { afterAll, beforeAll, expect, test } from 'vitest';
import { readScript } from '../../server/translators/read';
import { logOf, outputsOf } from '../support/jobs';
import { scratch, startServer, type TestServer } from '../support/server';
import { runAsResource } from '../support/testbed';

let server: TestServer;
beforeAll(async () => {
  server = await startServer();
  await Promise.all(
    (['slurm', 'sge', 'condor'] as const).map((kind) => server.api.resources.add.mutate({ file: runAsResource(kind) })),
  );
});
afterAll(() => server.stop());

/** Submits the file named `job` and waits for its success. */
async function run(resource: string, files: Record<string, string>, ...flags: string[]): Promise<string> {
  const args = ['submit', 'job', '--resource', resource, '--wait', '--json', ...flags];
  const { status, stdout, stderr } = await server.cli(args, { cwd: scratch(files) });
  expect(status, stderr + stdout).toBe(0);
  return JSON.parse(stdout).id;
}

const GRID_ENGINE_ARRAY = `#!/bin/sh
#$ -S /bin/bash
#$ -N sweep
#$ -cwd
#$ -q only-at-home.q
#$ -l h_rt=0:2:0,h_vmem=100M
#$ -l arch=lx-amd64
#$ -pe smp 2
#$ -t 2-4:2
#$ -o logs/$TASK_ID.out
cd "$SGE_O_WORKDIR"
samples=($(cat samples.txt))
echo "$JOB_NAME $SGE_TASK_ID of $SGE_TASK_FIRST-$SGE_TASK_LAST on $NSLOTS: \${samples[SGE_TASK_ID - 1]}" >result.txt
`;

test.concurrent.for(['slurm', 'condor'])('a Grid Engine array script runs on %s', async (resource) => {
  const id = await run(resource, { job: GRID_ENGINE_ARRAY, 'samples.txt': 'a b c d' }, '--inputs', 'samples.txt');
  expect(await outputsOf(server, id)).toMatchObject({
    '2/result.txt': 'sweep 2 of 2-4 on 2: b\n',
    '4/result.txt': 'sweep 4 of 2-4 on 2: d\n',
  });
});

test.concurrent('a Slurm script runs on Grid Engine', async () => {
  const job = `#!/bin/bash
#SBATCH -J fit -p only-at-home --exclusive
#SBATCH -c 2 --mem=400 -t 2
#SBATCH --array=0
#SBATCH --export=BAND=r
cd "$SLURM_SUBMIT_DIR"
echo "$SLURM_JOB_NAME $SLURM_ARRAY_TASK_ID $SLURM_CPUS_PER_TASK $SLURM_MEM_PER_NODE $BAND, slots $NSLOTS"
`;
  expect(await logOf(server, await run('sge', { job }))).toBe('fit 0 2 400 r, slots 2\n');
});

test.concurrent('a Torque script runs on Slurm', async () => {
  const job = `#PBS -l nodes=1:ppn=2,mem=100mb,walltime=2:00
#PBS -t 7
cd $PBS_O_WORKDIR
echo $PBS_ARRAYID $PBS_NP $(wc -l <$PBS_NODEFILE)
`;
  expect(await logOf(server, await run('slurm', { job }))).toBe('7 2 2\n');
});

test.concurrent('an HTCondor submit file runs on Slurm', async () => {
  const id = await run('slurm', {
    job: `executable = bin/count.sh
arguments = "$(name).txt 'two words'"
environment = "RUN=$(Cluster).$(Process)"
transfer_input_files = data/$(name).txt
transfer_output_files = out$(Process)
request_memory = 100
allowed_job_duration = 120
requirements = OpSys == "LINUX" && HasOnlyAtHome
queue name from names.txt
`,
    'names.txt': 'a\nb\n',
    'bin/count.sh': '#!/bin/sh\necho "$RUN $(cat "$1") $2" >"out${RUN#*.}"\n',
    'data/a.txt': 'first',
    'data/b.txt': 'second',
  });
  expect(await outputsOf(server, id)).toEqual({
    '0/out0': `${id}.0 first two words\n`,
    '1/out1': `${id}.1 second two words\n`,
  });
});

test.concurrent('a script that calls srun matches only Slurm, and starts its ranks there', async () => {
  const job = '#!/bin/bash\n#SBATCH -n 2 --mem=100 -t 2\nsrun printenv SLURM_PROCID | sort\n';
  const matching = async (script: string) => {
    const { rows } = await server.api.jobs.preview.query({ job: readScript(script).job });
    return [...new Set(rows.filter(({ verdict }) => verdict !== 'never').map(({ resource }) => resource))];
  };
  expect(await matching(job.replace('srun ', ''))).toEqual(expect.arrayContaining(['condor', 'sge', 'slurm']));
  expect(await matching(job)).toEqual(['slurm']);
  expect(await logOf(server, await run('slurm', { job }))).toBe('0\n1\n');
});

test.concurrent.for([
  ['slurm', `#SBATCH --mem=100 -t 2 --comment "kept, 'as is'" -o no/such/log -H\nsqueue -h -j $SLURM_JOB_ID -o %k`],
  ['sge', `#$ -l h_rt=120 -ac "note=kept" -soft -l arch=none -o no/such/log -h\nqstat -j $JOB_ID | grep ^context`],
  ['condor', `executable = /bin/sh\narguments = "-c 'grep ^Note $_CONDOR_JOB_AD'"\n+Note = "kept"\nhold = true\nqueue`],
])('%s gets the directives that have no counterpart, but not those that would stall the job', async ([kind, job]) => {
  expect(await logOf(server, await run(kind, { job }))).toContain('kept');
});
